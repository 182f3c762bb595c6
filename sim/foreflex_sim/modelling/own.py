"""A user's kind of part: loading its two files, and naming the line of any fault in them."""

import ast
import copyreg
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.files import convert, read_text
from foreflex_sim.arenas.arena import SOURCES
from foreflex_sim.modelling.part import Part, Reading
from foreflex_sim.modelling.selftest import Tester
from foreflex_sim.modelling.sensor import Sensor
from foreflex_sim.wiring import Pin

LARGEST = 2**30 - 1  # above which the chip would allocate
_CLASS_KEYS: dict[str, Any] = {
    **dict.fromkeys(("gives", "noises", "varies"), tuple[str, ...]),
    "seeks": str | None,
    "cures": dict[str, str],
    "test_order": int,
}


class Unloaded(Part, frozen=True, kw_only=True):
    """A user's part as a log or a robot tells of it. Files that those name are never run."""

    keys: dict[str, Any]

    def table(self) -> dict[str, Any]:
        return self.keys

    def selftest(self, test: Tester) -> None:
        test.skip(self.kind, "it is your own part; give its profile as --robot")


def require_loaded(parts: Iterable[Part]) -> None:
    for part in parts:
        if isinstance(part, Unloaded):
            raise ForeflexError(
                f"{part.kind} is your own part, which only a profile's file can bring; "
                "give that file as --robot"
            )


@contextmanager
def blaming(parts: Iterable[Part]) -> Iterator[None]:
    """An error that comes from the model file of one of these becomes a line that names it."""
    try:
        yield
    except Exception as error:
        for model in filter(None, (part.model for part in parts)):
            if _lines(error, model):
                raise _fault(error, model) from None
        raise


def _lines(error: BaseException, path: str) -> list[int | None]:
    return [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]


def _fault(error: BaseException, path: str) -> ForeflexError:
    lines, cause = _lines(error, path), f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == path:
        lines, cause = [error.lineno], error.msg
    place = f" line {lines[-1]}" if lines and lines[-1] else ""
    return ForeflexError(f"{Path(path).name}{place}: {' '.join(cause.split()):.200}; correct it")


@cache
def model_in(path: Path, text: str) -> type[Part]:
    module = ModuleType(f"foreflex_own_part_{hash((path, text)):x}")
    sys.modules[module.__name__] = module  # where msgspec looks its annotations up
    try:
        exec(compile(text, str(path), "exec"), vars(module))
        kind = getattr(module, "Model", None)
        if isinstance(kind, type) and issubclass(kind, Part):
            msgspec.inspect.type_info(kind)
            # Another process, such as a worker of `compare`, cannot import the class.
            copyreg.pickle(kind, lambda part: (_remade, (path, text, msgspec.structs.asdict(part))))
            return kind
    except (Exception, SystemExit) as error:
        raise _fault(error, str(path)) from None
    raise ForeflexError(f"{path.name}: it has no model; add `class Model(Part, frozen=True)`")


def _remade(path: Path, text: str, keys: dict[str, Any]) -> Part:
    return model_in(path, text)(**keys)


def driver_text(path: Path) -> str:
    """Checked as far as it can be without a chip."""
    text = read_text(path)
    try:
        compile(text, str(path), "exec")
    except (SyntaxError, ValueError) as error:
        raise _fault(error, str(path)) from None
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom) and " foreflex" in ast.unparse(node):
            raise ForeflexError(
                f"{path.name} line {node.lineno}: a driver cannot import foreflex; keep to "
                "MicroPython's own modules"
            )
    if not any(isinstance(node, ast.ClassDef) and node.name == "Driver" for node in tree.body):
        raise ForeflexError(f"{path.name}: it has no driver; add `class Driver`")
    return text


def checked(part: Part) -> Part:
    """Ask a user's part all that a profile will."""
    model = str(part.model)
    try:
        readings, pins = list(part.readings()), list(part.pins())
        dict(part.settings())
    except Exception as error:
        raise _fault(error, model) from None
    name = Path(model).name
    for method, kind, given in ("readings", Reading, readings), ("pins", Pin, pins):
        if not all(isinstance(each, kind) for each in given):
            raise ForeflexError(f"{name}: {method} must give a list of {kind.__name__}; correct it")
        for number, each in enumerate(given, 1):
            convert(msgspec.structs.asdict(each), kind, f"{name}: {method} #{number}")
    if readings and type(part).sensor is Part.sensor:
        raise ForeflexError(f"{name}: it has readings; add a method sensor(self, scene)")
    for key, kind in _CLASS_KEYS.items():
        convert(getattr(part, key), kind, f"{name}: {key}")
    for key in sorted({*part.noises, *part.varies} - {*part.__struct_fields__}):
        cause = unknown("key", key, part.__struct_fields__)
        raise ForeflexError(f"{name}: noises or varies: {cause}")
    if part.seeks and part.seeks not in SOURCES:
        raise ForeflexError(f"{name}: seeks: {unknown('value', part.seeks, SOURCES)}")
    return part


def guarded(part: Part, sensor: object) -> Callable[[], Sequence[int]]:
    """A user's `sensor.read`, with what it gives checked."""
    count, model = len(part.readings()), str(part.model)
    if not isinstance(sensor, Sensor):
        raise ForeflexError(f"{Path(model).name}: sensor must return a Sensor; correct it")

    def read() -> Sequence[int]:
        try:
            values: Sequence[int] = sensor.read()
        except Exception as error:
            raise _fault(error, model) from None
        if not (
            isinstance(values, list | tuple)
            and len(values) == count
            and all(isinstance(value, int) and abs(value) <= LARGEST for value in values)
        ):
            raise ForeflexError(
                f"{Path(model).name}: its sensor read {values!r:.60}; return a list of {count} "
                f"whole numbers within {LARGEST}"
            )
        return values

    return read
