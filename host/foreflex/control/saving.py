"""Keeping weights and settings, in a file or on the robot, at no cost to what is there."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from foreflex.control.client import Client
from foreflex.control.config import read_config, write_config
from foreflex.control.run import ASKED_ENDS
from foreflex.link.connection import LinkError
from foreflex.records.result import Result
from foreflex.records.setup import Setup
from foreflex.records.weights import Weights
from foreflex_base.errors import ForeflexError
from foreflex_base.outputs import beside, tell
from foreflex_base.settings import to_robot
from foreflex_fw.core.weights import role

LEARNING_OFF = "Learning is off, by --freeze or `foreflex weights freeze`."
RECOVERY = "`foreflex pull` fetches them"


def keep_learning(
    robot: Client, setup: Setup, result: Result, place: str | Path, raised: BaseException | None
) -> str | None:
    """Save the weights of a run that is over, and say so. Returns where they went, if anywhere.

    A run that failed or learned nothing replaces nothing. One that was interrupted replaces only
    the weights that it went on from. `raised` is whatever cut it short on this side.
    """
    if result.weights is None:
        tell(f"Nothing was saved to {place}, as the robot's weights could not be fetched.")
        return None
    there = weights_at(robot, place)
    went_on = there is not None and _went_on(setup, there)
    excused = raised is None or (isinstance(raised, KeyboardInterrupt) and went_on)
    cut_short = result.ended not in ASKED_ENDS or not excused
    if place == "robot":
        record = robot.call("keep_learning", cut_short=cut_short)["record"]
        saved = record and ("robot" if record == "weights" else "robot, unfinished")
    elif there and not _has_learned(robot):
        saved = None
    elif there and cut_short:
        path = Path(place)
        saved = str(beside(path.with_stem(f"{path.stem}-unfinished"), result.weights.as_file()))
    elif there and went_on and setup.blocks_left:
        _with_other_blocks(result.weights, there, setup).save(place)
        tell(f"{place} keeps its {', '.join(setup.blocks_left)}.")
        saved = str(place)
    else:
        result.weights.save(place)
        saved = str(place)
    for line in _account(setup, result.weights, there, str(place), saved):
        tell(line)
    return saved


def save_settings(robot: Client, place: str, names: Collection[str]) -> dict[str, tuple[Any, Any]]:
    """Save the present values of `names`, to a file or to "robot". With no names, save all that
    are off their defaults but a freeze, and drop saved ones that are back at their defaults.

    Returns what each of these was saved as before and is now, with None for not saved.
    """
    now, known = robot.settings(), robot.parameters
    if place == "robot":
        before: Mapping[str, Any] = robot.stored_settings()
    else:
        before = read_config(place) if Path(place).exists() else {}
    at_default = [name for name in now if now[name] == known[name].default]
    forget = [] if names else [name for name in at_default if name in before]
    names = names or [name for name in now if name not in (*at_default, "learn.frozen")]
    kept = {name: now[name] for name in names}
    if place == "robot":
        robot.call("set", values=to_robot(kept, known), save=True, forget=forget)
    else:
        write_config(place, kept, forget)
    return {name: (before.get(name), kept.get(name)) for name in sorted([*kept, *forget])}


def stored_line(weights: Weights, replaced: Weights | None) -> str:
    line = f"Stored the weights of {weights.label} on the robot."
    if replaced and replaced != weights:
        _, lost = weights.shared_with(replaced.blocks)
        with_lost = f", with {', '.join(lost)}" if lost else ""
        line += f" They replace those of {replaced.label}{with_lost}; {RECOVERY}."
    return line


def tell_blocks(setup: Setup, source: str | Path) -> None:
    """Say which blocks a run took from `source`, unless the two have just the same."""
    fresh = [name for name, _ in setup.weights.layout if name not in setup.blocks_taken]
    if fresh or setup.blocks_left:
        line = f"Took {', '.join(setup.blocks_taken)} from {source}."
        line += f" Not learned yet: {', '.join(fresh)}." if fresh else ""
        tell(line + (f" Not used: {', '.join(setup.blocks_left)}." if setup.blocks_left else ""))


def _went_on(setup: Setup, there: Weights) -> bool:
    """Whether the run began with all of these weights that it could use."""
    began, held = setup.weights.by_role, there.by_role
    if not setup.blocks_taken:
        return there.data == setup.weights.data
    offered = {role(name) for name in (*setup.blocks_taken, *setup.blocks_left)}
    return held.keys() == offered and all(began.get(name, w) == w for name, w in held.items())


def _with_other_blocks(learned: Weights, there: Weights, setup: Setup) -> Weights:
    """They stay those of the file's task and rule, unless the run has added a block."""
    _, left = learned.shared_with(there.blocks)
    blocks = {name: there.blocks[name] for name in left} | learned.blocks
    return replace(
        there if len(setup.blocks_taken) == len(learned.blocks) else learned, blocks=blocks
    )


def weights_at(robot: Client, place: str | Path) -> Weights | None:
    """None also if they cannot be read: whether that stops a save is for the save to say."""
    with suppress(ForeflexError):
        return robot.stored_weights() if place == "robot" else Weights.load(place)
    return None


def _has_learned(robot: Client) -> bool:
    with suppress(LinkError):
        return bool(robot.call("weights")["learned"])
    return True  # a cable pulled just now must not cost the weights


def _account(
    setup: Setup, weights: Weights, there: Weights | None, place: str, saved: str | None
) -> Iterator[str]:
    holder = "the robot" if place == "robot" else place
    if saved == "robot":
        yield stored_line(weights, there)
    elif there and saved != place:
        cause = "was cut short" if saved else "learned nothing"
        yield f"The run {cause}, so {holder} keeps its weights of {there.label}."
        if saved:
            where = f"stored beside them; {RECOVERY}" if place == "robot" else f"in {saved}"
            yield f"The run's own (crc32 {weights.crc32}) are {where}."
    elif there and not _went_on(setup, there) and (lost := weights.shared_with(there.blocks)[1]):
        yield f"{holder} no longer holds {', '.join(lost)}; the copy of the old file does."
    if setup.settings["learn.frozen"]:
        yield LEARNING_OFF
