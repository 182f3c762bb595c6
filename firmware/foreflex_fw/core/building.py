"""The time in which the robot or a run is built. Only then does a chip hold the code for that."""

import sys

from foreflex_fw.portable import LINKED, Any

BUILDERS = "boards.builders"  # the linker writes this module
_MODULE = "foreflex_fw." + BUILDERS


class Building:
    """Inside `with Building()`, linked classes have their constructors. It may be nested."""

    def __enter__(self) -> None:
        self.methods: Any = None
        if LINKED and _MODULE not in sys.modules:
            self.methods = __import__(_MODULE, None, None, ("METHODS",)).METHODS
            for kind, name, method in self.methods:
                setattr(kind, name, method)

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        if self.methods:
            while self.methods:
                kind, name, _ = self.methods.pop()
                setattr(kind, name, None)  # a class's table holds on to what is deleted from it
                delattr(kind, name)
            del sys.modules[_MODULE]
            delattr(sys.modules["foreflex_fw.boards"], "builders")
