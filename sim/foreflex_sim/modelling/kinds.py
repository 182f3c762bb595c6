"""Finding a kind of part: by its file's name in `foreflex_sim.parts`, or in a user's files."""

import hashlib
import importlib
from pathlib import Path
from typing import Any

from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.files import convert, read_text
from foreflex_fw.core.catalog import class_name
from foreflex_sim.modelling.own import Unloaded, checked, driver_text, model_in
from foreflex_sim.modelling.part import Part

FOLDER = Path(__file__).parent.with_name("parts")


def kind_names() -> list[str]:
    return sorted(path.stem.replace("_", "-") for path in FOLDER.glob("[!_.]*.py"))


def driver_of(kind: str) -> str:
    """Its class in the firmware, as "parts.module.Class". Its model is named likewise."""
    return class_name("parts", kind.replace("-", "_"))


def built_in_kind(kind: str) -> type[Part]:
    module, _, name = driver_of(kind).rpartition(".")
    found: type[Part] = getattr(importlib.import_module(f"foreflex_sim.{module}"), name)
    return found


def kinds_giving(sense: str) -> list[str]:
    return [kind for kind in kind_names() if sense in built_in_kind(kind).gives]


def part_from(table: Any, place: str, folder: Path | None) -> Part:
    """From a [[part]] table. A user's files are sought from `folder`; with none, none is run."""
    if not isinstance(table, dict):
        raise ForeflexError(f"{place}: expected a table; begin each part with a line [[part]]")
    for key in Part.__struct_fields__:
        if not isinstance(table.get(key, ""), str):
            raise ForeflexError(f"{place}: {key}: expected text; put it in quotes")
    if "model" in table:
        table = {"kind": Path(table["model"]).stem} | table
        return (
            _own_part(table, place, folder) if folder else Unloaded(kind=table["kind"], keys=table)
        )
    if "driver" in table:
        raise ForeflexError(f"{place}: model is missing; add the file that goes with the driver")
    if "kind" not in table:
        raise ForeflexError(f"{place}: kind is missing; add one of {', '.join(kind_names())}")
    kind = table["kind"].strip().lower().replace("_", "-")
    if kind not in kind_names():
        raise ForeflexError(f"{place}: {unknown('kind', table['kind'], kind_names())}")
    return convert(table | {"kind": kind}, built_in_kind(kind), f"{place} ({kind})")


def _own_part(table: dict[str, Any], place: str, folder: Path) -> Part:
    paths = {key: (folder / table[key]).resolve() for key in ("model", "driver") if key in table}
    texts = [read_text(paths["model"])]
    if "driver" in paths:
        texts.append(driver_text(paths["driver"]))
    digest = hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
    table = table | {key: str(path) for key, path in paths.items()} | {"digest": digest}
    kind = model_in(paths["model"], texts[0])
    return checked(convert(table, kind, f"{place} ({table['kind']})"))
