"""Values as people read them."""

import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime

from reservation_credits.client import Item

# Decimal places. Rates have up to six, and rounding them would misstate a price.
AMOUNT_PLACES = 2
RATE_PLACES = 6

# Controls, surrogates and line breaks, and the marks that reorder what follows them.
_UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_UNSAFE_DIRECTIONS = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey rather than show."""
    if text.isprintable():
        return text
    return "".join(
        character.encode("unicode_escape").decode()
        if unicodedata.category(character) in _UNSAFE_CATEGORIES
        or unicodedata.bidirectional(character) in _UNSAFE_DIRECTIONS
        else character
        for character in text
    )


def rounded(number: float, places: int = AMOUNT_PLACES) -> float:
    number = round(number, places)
    return int(number) if number == int(number) else number


def time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def duration(minutes: int) -> str:
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    parts = ((days, "d"), (hours, "h"), (minutes, "m"))
    return "".join(f"{count}{unit}" for count, unit in parts if count) or "0m"


def hours(by_unit: Mapping[str, float], places: int = AMOUNT_PLACES) -> list[str]:
    return [f"{rounded(amount, places):,} {unit}" for unit, amount in sorted(by_unit.items())]


def pairs(mapping: Mapping[str, object]) -> list[str]:
    return [f"{key}={value}" for key, value in mapping.items()]


def item(wanted: Item) -> str:
    if wanted.flavor is not None:
        return f"{wanted.count or 1} x {wanted.flavor}"
    conditions = [*(wanted.traits or ())]
    conditions += [f"{name}>={least}" for name, least in (wanted.resources or {}).items()]
    conditions += ["".join(each).replace("==", "=", 1) for each in wanted.comparisons()]
    # A lease made straight in Blazar can have instances of no flavor.
    count, noun = (wanted.hosts, "host") if wanted.hosts else (wanted.count, "instance")
    size = f"{count} {noun}{'' if count == 1 else 's'}"
    return f"{size} ({', '.join(conditions)})" if conditions else size
