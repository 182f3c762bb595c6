"""The time in which the robot or a run is built. Only then does a chip hold the code for that."""

import sys

from foreflex_fw.portable import LINKED, Any

BUILDERS, BOOT_BUILDERS = "boards.builders", "boards.boot_builders"  # the linker writes these
_MODULES = "foreflex_fw." + BUILDERS, "foreflex_fw." + BOOT_BUILDERS
AT_BOOT = True
LENT: "list[tuple[Any, str]]" = []  # linked modules list here each method that only builds


class Building:
    """Linked classes have their constructors only inside `with Building()`, which may be nested."""

    def __init__(self, at_boot: bool = False) -> None:
        self.modules = _MODULES if at_boot else _MODULES[:1]

    def __enter__(self) -> None:
        self.is_outermost = LINKED and _MODULES[0] not in sys.modules
        if self.is_outermost:
            for name in self.modules:
                __import__(name)

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        if not self.is_outermost:
            return
        while LENT:
            kind, name = LENT.pop()
            setattr(kind, name, None)  # a class's table holds on to what is deleted from it
            delattr(kind, name)
        # What was loaded for a run lives on through its objects, and is loaded anew for the next.
        for name in list(sys.modules):
            path = name.split(".")
            if name in _MODULES or (len(path) == 3 and path[1] not in ("boards", "own")):
                del sys.modules[name]
                delattr(sys.modules[".".join(path[:2])], path[2])
