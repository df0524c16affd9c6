"""Names as people type them."""


def folded(name: str) -> str:
    """The same for every spelling that differs only in letter case or stray spaces."""
    return " ".join(name.split()).casefold()
