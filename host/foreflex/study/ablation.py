"""A learner's controls: itself with one thing taken away, and all that does not learn."""

from foreflex.control.settings_read import unread
from foreflex.control.simulation import simulate
from foreflex.records.setup import Setup
from foreflex.study.design import Design
from foreflex_base.errors import ForeflexError
from foreflex_base.settings import Value

Changes = tuple[tuple[str, Value], ...]

MIRRORED: Changes = (("learn.wiring", "mirrored"),)
# By the words that they have in a table. Each is tried only where the learner reads it.
TAKEN_AWAY: dict[Changes, str] = {
    (("learn.frozen", True),): "frozen at birth",
    (("sides.turn_gain", 0), ("sides.bump_gain", 0)): "no sides",
    (("places.enabled", False),): "no map",
    MIRRORED: "mirrored",
}


def words_for(changes: Changes) -> str:
    return TAKEN_AWAY.get(changes) or ", ".join(
        f"{name.rpartition('.')[2]} {value}" for name, value in changes
    )


def ablations(design: Design, learner: str) -> list[tuple[str, Changes]]:
    """Rules with their changes, the unchanged learner first."""
    roles = design.task.rules
    if roles.get(learner, "learner") != "learner":
        raise ForeflexError(f"{learner} does not learn here; give --ablate a learning rule")
    found: list[tuple[str, Changes]] = [(learner, ())]
    found += [
        (learner, changes)
        for changes in TAKEN_AWAY
        if _makes_a_difference(design, learner, changes)
    ]
    for rule in sorted(rule for rule, role in roles.items() if role == "baseline"):
        if (action := f"{rule}.action") in design.parameters:
            agent = next(name for name, role in roles.items() if role == "agent")
            found += [(rule, ((action, n),)) for n in range(_prepared(design, agent).actions)]
        else:
            found.append((rule, ()))
        # Weights set by hand, on a body that it is told of, make a hand-wired robot.
        if f"{rule}.weight" in design.parameters and _makes_a_difference(design, rule, MIRRORED):
            found.append((rule, MIRRORED))
    return found


def _makes_a_difference(design: Design, rule: str, changes: Changes) -> bool:
    settings = _prepared(design, rule).settings
    if all(settings[name] == value for name, value in changes):
        return False
    changed = dict(changes)
    return not changed.keys() <= unread(design.task_given, rule, _given(design, rule) | changed)


def _given(design: Design, rule: str) -> dict[str, Value]:
    return design.job(rule, design.arenas[0], 1, 1, {}, 0).settings


def _prepared(design: Design, rule: str) -> Setup:
    with simulate(design.arenas[0], design.profile, rule=rule, task=design.task_given) as robot:
        return robot.prepare(design.task_given, rule, settings=_given(design, rule))
