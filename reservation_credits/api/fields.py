"""The kinds of value that requests hold, with their limits."""

import datetime as dt
import re
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta

from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.site_rules import HORIZON
from reservation_credits.domain.spans import FOREVER, minute_of

LARGEST_BODY = 2**20
MOST_ITEMS = 32

_PATTERNS = {
    "text without control characters": r"^[^\x00-\x1f\x7f-\x9f]*$(?!\n)",
    "1 to 64 letters, digits, `-`, `_` or `.`": r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$(?!\n)",
    "1 to 64 small letters, digits or `-`": r"^[a-z0-9][a-z0-9-]{0,63}$(?!\n)",
    "capitals, digits and `_`, such as CUSTOM_GPU": r"^[A-Z][A-Z0-9_]{0,254}$(?!\n)",
    "a trait such as CUSTOM_A100 or !CUSTOM_A100": r"^!?[A-Z][A-Z0-9_]{0,254}$(?!\n)",
    "some text, without control characters": r"^(?=\s*\S)[^\x00-\x08\x0b-\x1f\x7f-\x9f]*$",
}
_TEXT, _ID, _UNIT, _CLASS, _TRAIT, _PROSE = _PATTERNS.values()

Text = Annotated[str, Meta(max_length=255, pattern=_TEXT)]
Name = Annotated[str, Meta(min_length=1, max_length=255, pattern=_TEXT)]
Prose = Annotated[str, Meta(max_length=4000, pattern=_PROSE)]
Id = Annotated[str, Meta(pattern=_ID)]
UnitName = Annotated[str, Meta(pattern=_UNIT)]
ResourceClass = Annotated[str, Meta(pattern=_CLASS)]
Trait = Annotated[str, Meta(pattern=_TRAIT)]
Count = Annotated[int, Meta(ge=1, le=100_000)]
Quantity = Annotated[int, Meta(ge=1, lt=2**31)]
Duration = Annotated[int, Meta(ge=1, le=HORIZON)]
Hours = Annotated[float, Meta(ge=0, le=10**10)]
SomeHours = Annotated[float, Meta(ge=0.000001, le=10**10)]

# In a query string, the plus of an offset that was not escaped arrives as a space.
_LOST_PLUS = re.compile(r"(?<=:\d\d) (?=\d\d(:?\d\d)?$)")


class Time(int):
    """An ISO 8601 time, as its minute."""


class Schema(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Paged(Schema, kw_only=True):
    LARGEST_PAGE: ClassVar[int] = 1000

    limit: Quantity = 1000
    marker: Name | None = None


def decode(kind: type, value: Any) -> Time:
    """msgspec's hook for the types that it does not know."""
    try:
        minute = minute_of(dt.datetime.fromisoformat(_LOST_PLUS.sub("+", value.strip().upper())))
    except (AttributeError, ValueError):
        raise ValueError("Expected an ISO 8601 time such as 2027-04-01T09:00:00Z") from None
    if not 0 <= minute <= FOREVER:
        raise ValueError("Expected a time from 1970 to 9999")
    return Time(minute)


def minute(time: Time | None) -> int | None:
    return None if time is None else int(time)


def invalid(error: msgspec.ValidationError) -> InvalidInput:
    problem, _, place = (
        str(error).rpartition(" - at ") if " - at " in str(error) else (error, "", "")
    )
    problem = str(problem)[:300].replace("Object ", "it ").replace("it missing", "it is missing")
    for meaning, pattern in _PATTERNS.items():
        problem = problem.replace(f"`str` matching regex {pattern!r}", meaning)
    field = place.replace("`", "").replace("$.", "").replace("$", "") or "request"
    return InvalidInput(field, problem[0].lower() + problem[1:])
