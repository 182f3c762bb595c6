"""Settings as users give them: in a `--config` file, or as NAME=VALUE."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from foreflex_base.errors import ForeflexError
from foreflex_base.files import flattened, read_text, read_toml
from foreflex_base.outputs import check_target, replacing
from foreflex_base.settings import Parameter, to_robot


def read_config(path: str | Path) -> dict[str, Any]:
    """`ico.rate = 0.2`, or `rate = 0.2` under `[ico]`, by full name."""
    settings: dict[str, Any] = {}
    for name, value in flattened(read_toml(Path(path))):
        if name in settings:
            raise ForeflexError(f"{path}: {name} is set twice; remove one")
        settings[name] = value
    return settings


def check_config(path: Path, parameters: Mapping[str, Parameter]) -> None:
    """Refuse a path that cannot be written, or that holds anything but settings."""
    check_target(path)
    if path.exists():
        try:
            to_robot(read_config(path), parameters, path)
        except ForeflexError as error:
            raise ForeflexError(f"{error}, or save under another name") from None


def write_config(
    path: str | Path, settings: Mapping[str, object], forget: Collection[str] = ()
) -> None:
    """Put `settings` in a `--config` file, and take `forget` out. The rest of it stays."""
    import tomlkit

    path = Path(path)
    document = tomlkit.parse(read_text(path) if path.exists() else "")
    left = dict(settings)

    def update(table: Any, prefix: str) -> None:
        for key, value in list(table.items()):
            if isinstance(value, dict):
                update(value, f"{prefix}{key}.")
            elif (name := (prefix + key).lower()) in left:
                table[key] = left.pop(name)
            elif name in forget:
                del table[key]

    update(document, "")
    document.update(left)
    with replacing(path) as scratch:
        scratch.write_text(tomlkit.dumps(document), encoding="utf-8")


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """Of two for one name, the later counts."""
    settings = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ForeflexError(f"{assignment[:60]!r} sets nothing; write NAME=VALUE, as one word")
        settings[name.strip().lower()] = value.strip()
    return settings
