"""Libraries that only some features need."""

import sys
from importlib import import_module
from typing import Any

from foreflex_base.errors import ForeflexError


def require(module: str, extra: str) -> Any:
    """Import `module`, which the optional dependency group `extra` installs."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ForeflexError(
            f"{error.name} is not installed; in the foreflex folder, run: "
            f'{sys.executable} -m pip install -e ".[{extra}]"'
        ) from None
