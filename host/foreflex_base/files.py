"""Reading the text files that people type: arenas, profiles and settings."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from foreflex_base.errors import ForeflexError, unknown

MAX_TEXT_BYTES = 1_000_000
T = TypeVar("T")
_PLACED = re.compile(r"\A(.*?)(?: - at `\$([\w.\[\]]*)`)?\Z", re.DOTALL)


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table in a file. A key that is not one of its fields is an error."""


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, whatever its line ends, with or without a BOM.

    A no-break space, as text copied from a page has them, counts as a space.
    """
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise ForeflexError(f"{path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise ForeflexError(
            f"{path}: not UTF-8 text; if it is the right file, save it as UTF-8"
        ) from None
    if len(text) > MAX_TEXT_BYTES:
        raise ForeflexError(f"{path}: over the limit of 1 MB; is it the right file?")
    return text.replace("\xa0", " ")


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file, with its keys in lower case."""
    text = read_text(path)
    try:
        document: dict[str, Any] = _lower_keys(tomllib.loads(text), path)
    except (ValueError, RecursionError) as error:
        at = re.search(r"at line (\d+), column \d+\)$", str(error))
        line = f" in {text.split(chr(10))[int(at[1]) - 1].strip()[:60]!a}" if at else ""
        raise ForeflexError(f"{path}: {error!s:.200}{line}; correct the TOML there") from None
    return document


def flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value by its dotted name, whether that is in quotes or spread over tables."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield (prefix + key).strip(), value


def convert(document: Any, kind: type[T], source: object, strict: bool = True) -> T:
    """Check `document` against `kind`. An error names `source`, the key and what is expected.

    Unless `strict`, text may stand for a number.
    """
    try:
        return msgspec.convert(document, kind, strict=strict)
    except msgspec.ValidationError as error:
        cause, at = _PLACED.findall(str(error))[0]
        keys = re.findall(r"\w+", at)
        place = " ".join(f"#{int(key) + 1}" if key.isdigit() else key for key in keys)
        if stray := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
            cause = unknown("key", stray[1], _names_at(kind, keys))
        elif stray := re.fullmatch(r"Invalid enum value '(.*)'", cause, re.DOTALL):
            cause = unknown("value", stray[1], _names_at(kind, keys))
        elif missing := re.fullmatch(r"Object missing required field `(.*)`", cause):
            cause = f"{missing[1]} is missing; add it"
        elif cause.startswith("Expected"):
            for jargon, plain in _PLAIN_WORDS.items():
                cause = cause.replace(jargon, plain)
            cause += "; correct that value"
        raise ForeflexError(": ".join(str(s) for s in (source, place, cause) if s)) from None


_PLAIN_WORDS = {
    "Expected": "expected",
    " | null": "",
    "`float`": "a number",
    "`int`": "a whole number",
    "`str`": "text",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
    "`null`": "nothing",
    "`bool | float | str`": "one value",
}


def _lower_keys(value: Any, path: Path) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item, path) for item in value]
    if not isinstance(value, dict):
        return value
    lowered = {}
    for key, item in value.items():
        if key.lower() in lowered:
            raise ForeflexError(f"{path}: {key!r} is given in two spellings; keep to one")
        lowered[key.lower()] = _lower_keys(item, path)
    return lowered


def _names_at(kind: type, keys: list[str]) -> list[str]:
    """The keys of the table that `keys` lead to, or the words that are allowed there."""
    node: Any = inspect.type_info(kind)
    for key in keys:
        fields = {field.name: field.type for field in getattr(node, "fields", ())}
        node = fields.get(key) or getattr(node, "item_type", node)
        if isinstance(node, inspect.UnionType):
            node = next(t for t in node.types if not isinstance(t, inspect.NoneType))
    return [*getattr(node, "values", ()), *(field.name for field in getattr(node, "fields", ()))]


def shipped_in(folder: Path) -> list[str]:
    """The names of its TOML files."""
    return sorted(path.stem for path in folder.glob("*.toml"))


def find(what: str, name: str | Path, folder: Path, others: tuple[str, ...] = ()) -> Path:
    """The file that `name` means: one of the TOML files shipped in `folder`, or a path."""
    shipped = shipped_in(folder)
    if isinstance(name, str) and name.lower() in shipped:
        return folder / f"{name.lower()}.toml"
    path = Path(name)
    if path.suffix or len(path.parts) > 1 or path.is_file():
        return path
    if Path(f"{name}.toml").is_file():
        raise ForeflexError(f"unknown {what} {str(name)!r}; did you mean '{name}.toml'?")
    raise ForeflexError(unknown(what, str(name), [*shipped, *others]))
