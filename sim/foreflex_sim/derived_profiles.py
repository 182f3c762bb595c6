"""A profile that names a shipped one as its `base`, and says only how it differs."""

from pathlib import Path
from typing import Any

from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.files import read_toml, shipped_in


def with_base(document: dict[str, Any], source: object, shipped: Path) -> dict[str, Any]:
    """Tables merge key by key, and parts by their kind. `without` lists kinds to leave out."""
    if "base" not in document:
        return document
    own = dict(document)
    name, without, parts = own.pop("base"), own.pop("without", []), own.pop("part", [])
    names = shipped_in(shipped)
    if not isinstance(name, str) or (name := name.strip().lower()) not in names:
        raise ForeflexError(f"{source}: {unknown('base', str(name), names)}")
    base = with_base(read_toml(shipped / f"{name}.toml"), name, shipped)
    if isinstance(own.get("pins"), dict) and "controller" in own["pins"]:
        del base["pins"]  # another controller has its own light and radio
    by_kind = {part["kind"]: part for part in base["part"]}
    for kind in without if isinstance(without, list) else [without]:
        if _kind(kind) not in by_kind:
            raise ForeflexError(f"{source}: without: {unknown('kind', str(kind), by_kind)}")
        del by_kind[_kind(kind)]
    if not isinstance(parts, list):
        return _merged(base, own | {"part": parts})  # which is then refused
    added = []
    for part in parts:
        if isinstance(part, dict) and (kind := _kind(part.get("kind"))) in by_kind:
            by_kind[kind] = by_kind[kind] | part
        else:
            added.append(part)
    return _merged(base, own | {"part": [*by_kind.values(), *added]})


def _kind(typed: object) -> str:
    return str(typed).strip().lower().replace("_", "-")


def _merged(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    both = (
        key for key in above if isinstance(above[key], dict) and isinstance(below.get(key), dict)
    )
    return below | above | {key: _merged(below[key], above[key]) for key in both}
