"""What each of a report's runs was, and what tells them apart."""

import zlib
from collections.abc import Mapping, Sequence

import msgspec

from foreflex.logs.reader import Log
from foreflex.records.setup import Setup
from foreflex.report.html import Table
from foreflex_base.files import shipped_in
from foreflex_base.settings import built_in
from foreflex_base.words import counted
from foreflex_fw.core.context import FROZEN
from foreflex_sim.arenas.layouts import ARENAS, DRAWN, load_arena

MOST_CHANGES_LISTED = 20
LONGEST_LABEL = 48

Facts = dict[str, str]


def labels(logs: Sequence[Log]) -> list[str]:
    """All in which they differ or, where that is too long, enough of it to tell them apart."""
    if len(logs) == 1:
        return [logs[0].setup.rule]
    traits = [_traits(log) for log in logs]
    every = [[each.get(name, "") for each in traits] for name in _differing(traits)]
    enough: list[list[str]] = []
    for words in every:
        if len(set(zip(*enough, words, strict=True))) > max(1, len(set(zip(*enough, strict=True)))):
            enough.append(words)
    for chosen in every, enough:
        names = [", ".join(filter(None, words)) for words in zip(*chosen, strict=True)]
        names = [name.lstrip("_") for name in names]  # matplotlib hides a label that starts so
        if len(set(names) - {""}) == len(logs) and max(map(len, names)) <= LONGEST_LABEL:
            return names
    return [
        f"run {number}: {name[:LONGEST_LABEL]}".removesuffix(": ")
        for number, name in enumerate(names or [""] * len(logs), 1)
    ]


def tables(logs: Mapping[str, Log]) -> list[Table]:
    settings = [_as_text(log.setup) for log in logs.values()]
    unequal = [name for name in _differing(settings) if name != FROZEN.name]
    made = [
        _made(log) | {name: own.get(name, "") for name in unequal}
        for log, own in zip(logs.values(), settings, strict=True)
    ]
    named = {
        label: {"log": log.path.name} | facts
        for (label, log), facts in zip(logs.items(), made, strict=True)
    }
    unusual = dict.fromkeys(name for log in logs.values() for name in _unusual(log.setup))
    return [
        Table("What was run", named, _differing(made)),
        Table("Results", {label: _outcome(log) for label, log in logs.items()}),
        Table(
            "Settings that are not at the firmware's defaults, the robot's own included",
            {
                label: {name: own.get(name, "") for name in unusual}
                for label, own in zip(logs, settings, strict=True)
            },
            folded=True,
        ),
    ]


def _made(log: Log) -> Facts:
    setup = log.setup
    robot = f"{setup.robot.get('profile')} on {setup.robot.get('runtime')}"
    facts = {
        "task": setup.task,
        "rule": setup.rule,
        "seed": str(setup.seed),
        "robot": robot + (f" (profile {_fingerprint(setup.profile)})" if setup.profile else ""),
        "firmware": str(setup.firmware),
        "arena": _arena(setup) if setup.arena else "not known: the robot was on a port",
        "first weights": _first_weights(setup),
        "learning": "frozen" if setup.settings.get(FROZEN.name) else "allowed",
    }
    changes = [(change.tick / setup.rate_hz, str(change)) for change in log.changes]
    if setup.arena:
        changes += [(c.at_s, c.in_words()) for c in setup.arena.change]
    if changes := sorted(change for change in changes if change[0] <= log.result.robot_s):
        listed = [f"{words} at {at_s:g} s" for at_s, words in changes[:MOST_CHANGES_LISTED]]
        more = len(changes) - len(listed)
        facts["changes"] = "; ".join(listed) + (f"; and {more} more" if more else "")
    return facts


def _traits(log: Log) -> Facts:
    """As `_made`, in the few words of a legend."""
    setup = log.setup
    loaded = _first_weights(setup) != "zero"
    arena = setup.arena and (_arena_name(setup) or f"arena {_fingerprint(setup.arena)}")
    return {
        "task": setup.task,
        "rule": setup.rule,
        "robot": str(setup.robot.get("profile")),
        "arena": arena or "on a port",
        "weights": f"from weights {setup.weights.crc32[:4]}" if loaded else "from zero",
        FROZEN.name: "frozen" if setup.settings.get(FROZEN.name) else "learning",
        "seed": f"seed {setup.seed}",
        **{name: f"{name}={text}" for name, text in _as_text(setup).items() if name != FROZEN.name},
        "changes": counted(len(log.changes), "change"),
        "runtime": str(setup.robot.get("runtime")),
    }


def _outcome(log: Log) -> Facts:
    facts = log.result.summary()
    if "loop_s" in log.columns and log["loop_s"].any():
        facts["tick time"] = (
            f"{1000 * log['loop_s'].mean():.3g} ms on average, "
            f"{1000 * log['loop_s'].max():.3g} ms at worst; "
            + counted(round(log["overruns"][-1]), "late tick")
        )
    return facts


def _first_weights(setup: Setup) -> str:
    if setup.blocks_taken:
        return f"loaded (crc32 {setup.weights.crc32})"
    return f"not zero (crc32 {setup.weights.crc32})" if any(setup.weights.data) else "zero"


def _arena(setup: Setup) -> str:
    arena = setup.arena
    assert arena
    things = {"obstacle": arena.obstacles, "lamp": arena.lamp, "line": arena.line}
    words = ["{:g} by {:g} m".format(*arena.size_m)]
    words += [counted(len(found), noun) for noun, found in things.items() if found]
    words += ["a dock"] * bool(arena.dock) + ["a picture as its floor"] * bool(arena.floor.picture)
    return f"{_arena_name(setup) or 'own'}: {', '.join(words)} (layout {_fingerprint(arena)})"


def _arena_name(setup: Setup) -> str | None:
    """A log holds its arena and not the name, so a shipped one is known by its looks."""
    names = *DRAWN, *shipped_in(ARENAS)
    return next((name for name in names if load_arena(name, setup.seed) == setup.arena), None)


def _fingerprint(thing: object) -> str:
    return f"#{zlib.crc32(msgspec.json.encode(thing, order='sorted')):08x}"[:5]


def _as_text(setup: Setup) -> Facts:
    return {name: str(value) for name, value in setup.settings.items()}


def _unusual(setup: Setup) -> list[str]:
    defaults = {name: parameter.default for name, parameter in built_in().items()}
    return [name for name, value in setup.settings.items() if value != defaults.get(name)]


def _differing(facts: Sequence[Facts]) -> list[str]:
    names = dict.fromkeys(name for each in facts for name in each)
    return [name for name in names if len({each.get(name) for each in facts}) > 1]
