"""The short form of a profile: [ranges], [beacon] and [pins] stand for the usual parts."""

from functools import cache
from typing import Any

import msgspec

from foreflex_base.errors import ForeflexError
from foreflex_base.files import Section, convert
from foreflex_sim.modelling.kinds import built_in_kind
from foreflex_sim.wiring import Wiring

# Each kind, the table that holds its other keys, and its keys in [pins].
USUAL = (
    ("h-bridge", "", ("motor_left", "motor_right", "motor_enable")),
    ("encoders", "", ("encoder_left", "encoder_right")),
    ("vl53l4cd", "ranges", ("i2c", "range_xshut")),
    ("bumpers", "", ("bumpers",)),
    ("beacon-receivers", "beacon", ("beacon",)),
    ("dock-sensor", "", ("floor", "floor_dark_v", "charger")),
    ("battery-divider", "", ("battery", "battery_divider")),
    ("push-button", "", ("button",)),
)
REQUIRED = "motor_left motor_right i2c range_xshut battery battery_divider button"
ABSENT_IF_UNWIRED = "encoders", "bumpers"


def with_parts(document: dict[str, Any], source: object) -> dict[str, Any]:
    """The same profile with each part in a table of its own. Parts that it lists stay."""
    listed = document.get("part", [])
    if "ranges" not in document and "part" in document:
        return document
    if not document.keys() & {"ranges", "beacon"}:
        raise ForeflexError(f"{source}: it lists no parts; add a table [[part]] for each one")
    document = {key: value for key, value in document.items() if value is not None}
    tables: dict[str, Any] = {
        key: document.pop(key) for key in ("ranges", "beacon", "pins") if key in document
    }
    convert(tables, _tables(), source)
    pins = dict(tables.get("pins", {}))
    parts = []
    for kind, table, keys in USUAL:
        wired = {key: value for key in keys if (value := pins.pop(key, None)) is not None}
        if wired or "pins" not in tables or kind not in ABSENT_IF_UNWIRED:
            parts.append({"kind": kind, **tables.get(table, {}), **wired})
    for table in listed if isinstance(listed, list) else ():
        if isinstance(table, dict) and table.get("kind") in (part["kind"] for part in parts):
            raise ForeflexError(
                f"{source}: [ranges] stands for the usual parts, yet {table['kind']} is listed "
                "too; move the keys of [ranges] into the range sensors' [[part]]"
            )
    document["part"] = parts + listed if isinstance(listed, list) else listed
    return document | ({"pins": pins} if "pins" in tables else {})


@cache
def _tables() -> type:
    """The three tables as one type, so that an error names the key where it was typed."""
    fields: dict[str, list[Any]] = {"ranges": [], "beacon": [], "pins": []}
    fields["pins"] += [(f.name, f.type, f.default) for f in msgspec.structs.fields(Wiring)]
    for kind, table, keys in USUAL:
        for field in msgspec.structs.fields(built_in_kind(kind)):
            default = msgspec.NODEFAULT if field.name in REQUIRED.split() else field.default
            if field.name in keys:
                fields["pins"].append((field.name, field.type, default))
            elif table and field.name not in ("kind", "driver", "model", "digest"):
                fields[table].append((field.name, field.type, default))

    def section(name: str, its_fields: list[Any]) -> Any:
        return msgspec.defstruct(name, its_fields, bases=(Section,), frozen=True, kw_only=True)

    ranges, beacon, pins = (section(name, each) for name, each in fields.items())
    tables = [("ranges", ranges), ("beacon", beacon | None, None), ("pins", pins | None, None)]
    whole: type = section("Tables", tables)
    return whole
