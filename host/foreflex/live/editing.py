"""Edits from the page. Each gives a change for now, and the arena that later runs begin in."""

from typing import Any

import msgspec
import tomlkit
from msgspec.structs import replace

from foreflex.live.requests import Edit
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.files import convert
from foreflex_sim.arenas.arena import Arena, Change
from foreflex_sim.profile import Profile

# The lists of an arena that a change can replace, and the dock.
LISTS = [name for name in Arena.__struct_fields__ if name in Change.__struct_fields__]
THINGS = [*LISTS, "dock"]
NOTHING = Change(0)


def edited(arena: Arena, layout: Arena, edit: Edit) -> tuple[Change, Arena]:
    """`layout` is the arena as it stands now."""
    if edit.thing not in THINGS:
        raise ForeflexError(unknown("thing", edit.thing, THINGS))
    if edit.thing == "dock":
        if not edit.becomes:
            raise ForeflexError("the dock cannot be removed; move it, or choose another arena")
        fields = {"dock_at_m": edit.becomes.get("at_m")}
    else:
        things = msgspec.to_builtins(list(getattr(layout, edit.thing)))
        at = len(things) if edit.number is None else edit.number
        if edit.number is not None and at >= len(things):
            raise ForeflexError(f"there is no {edit.thing} #{at + 1}; pick another")
        things[at : at + 1] = [edit.becomes] if edit.becomes else []
        fields = {edit.thing: things}
    change = convert({"at_s": 0} | fields, Change, "")
    try:
        return change, replace(layout.after(change), change=arena.change)
    except ValueError as error:
        raise ForeflexError(str(error)) from None


def wires(arena: Arena, profile: Profile) -> dict[str, bool]:
    """The senses whose wires can be crossed, and whether a run begins with them crossed."""
    at_once = [change for change in arena.changes if change.at_s == 0]
    orders = [(), *(change.range_order for change in at_once if change.range_order)]
    crossed = {
        "ranges": list(orders[-1]) != sorted(orders[-1]),
        "beacon": sum(change.swap_receivers for change in at_once) % 2 == 1,
    }
    return {sense: crossed[sense] for sense in crossed if len(profile.readings(sense)) > 1}


def crossed(arena: Arena, profile: Profile, sense: str) -> tuple[Change, Arena]:
    """Put a sense's wires in the opposite order, or back in their own."""
    now = wires(arena, profile)
    if sense not in now:
        raise ForeflexError(unknown("sense", sense, now))
    straight: dict[str, Any] = {"swap_receivers": False}
    change = Change(0, swap_receivers=True)
    if sense == "ranges":
        order = sorted(range(len(profile.readings(sense))), reverse=not now[sense])
        straight, change = {"range_order": None}, Change(0, range_order=tuple(order))
    others = [replace(each, **straight) if each.at_s == 0 else each for each in arena.change]
    kept = [each for each in others if each != NOTHING] + [change] * (not now[sense])
    return change, replace(arena, change=tuple(kept))


def as_file(arena: Arena) -> str:
    return tomlkit.dumps(_table(arena))


def _table(value: Any) -> Any:
    """As TOML holds it, without what is at its default."""
    if isinstance(value, msgspec.Struct):
        pairs = ((field, getattr(value, field.name)) for field in msgspec.structs.fields(value))
        return {field.encode_name: _table(held) for field, held in pairs if held != field.default}
    return [_table(item) for item in value] if isinstance(value, tuple) else value
