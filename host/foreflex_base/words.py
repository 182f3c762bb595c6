"""Numbers in sentences."""


def counted(count: int, one: str, several: str = "") -> str:
    """Such as "1 bump" and "2 bumps"."""
    return f"{count} {one if count == 1 else several or one + 's'}"
