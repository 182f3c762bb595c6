"""The one kind of error that users are meant to see."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

MOST_GUESSES = 12
MOST_LISTED = 20


class ForeflexError(Exception):
    """Something the user can put right. The message is one line: place, cause and cure."""

    def __str__(self) -> str:
        """Control characters are spelt out. TOML makes them of a path such as "maps\\new.png"."""
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in super().__str__())


def unknown(what: str, name: str, known: Iterable[str], listed_by: str = "") -> str:
    """Say that `name` is not among `known`, and what was probably meant.

    With no good guess it lists them all or, if they are many, names the command `listed_by`.
    """
    names, typed = sorted(known), name.lower()
    guesses = [each for each in names if typed in (each, *re.split(r"[._-]", each))]
    guesses = guesses or get_close_matches(typed, names, n=1, cutoff=0.7)
    if 0 < len(guesses) <= MOST_GUESSES:
        cure = f"did you mean {' or '.join(map(repr, guesses))}?"
    elif listed_by and len(names) > MOST_LISTED:
        cure = f"`{listed_by}` lists them"
    else:
        cure = f"choose from {', '.join(names)}"
    return f"unknown {what} {name[:60]!r}; {cure}"
