"""Times, durations and numbers as people type them. The parsers are argparse types."""

import math
import re
from argparse import ArgumentTypeError
from datetime import UTC, datetime, timedelta

MINUTE = timedelta(minutes=1)

_MINUTES_IN = {"w": 7 * 24 * 60, "d": 24 * 60, "h": 60, "m": 1}
_DURATION = re.compile("".join(rf"(?:(?P<{unit}>[0-9]{{1,9}}){unit})?" for unit in _MINUTES_IN))
# Far beyond what the service accepts, and far short of overflowing a date.
_LONGEST_DURATION = 100 * 366 * _MINUTES_IN["d"]


def now() -> datetime:
    return _whole_minute(datetime.now(UTC))


def parse_time(text: str) -> datetime:
    try:
        if text.lower() == "now":
            return now()
        if text.startswith(("+", "-")):
            offset = parse_duration(text[1:]) * MINUTE
            return now() + offset if text[0] == "+" else now() - offset
        time = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
        return _whole_minute(time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC))
    except (ArgumentTypeError, ValueError, OverflowError):
        raise ArgumentTypeError(
            f"{text!r} is not a time; use now, +2h, 2027-04-01 or 2027-04-01T09:00"
        ) from None


def parse_start(text: str) -> datetime | None:
    """Leave `now` to the service, whose clock is the one that counts."""
    return None if text.lower() == "now" else parse_time(text)


def parse_duration(text: str) -> int:
    """Return minutes."""
    match = _DURATION.fullmatch(text.lower())
    if not match or not text:
        raise ArgumentTypeError(f"{text!r} is not a duration; use 90m, 8h, 2d or 1d12h")
    minutes = sum(int(count) * _MINUTES_IN[unit] for unit, count in match.groupdict("0").items())
    if not 0 < minutes <= _LONGEST_DURATION:
        raise ArgumentTypeError(f"{text!r} is not between a minute and 100 years")
    return minutes


def parse_count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def parse_hours(text: str) -> float:
    try:
        hours = float(text)
    except ValueError:
        hours = math.nan
    if not 0 <= hours < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a number of hours, such as 500 or 0.25")
    return hours


def parse_percent(text: str) -> float:
    if not re.fullmatch(r"(100|[0-9]{1,2}(\.[0-9]+)?)%?", text):
        raise ArgumentTypeError(f"{text!r} is not a percentage from 0 to 100")
    return float(text.removesuffix("%"))


def parse_property(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise ArgumentTypeError(f"{text!r} is not of the form key=value")
    return key, value


def parse_resource(text: str) -> tuple[str, int]:
    resource_class, amount = parse_property(text)
    return resource_class, parse_count(amount)


def _whole_minute(time: datetime) -> datetime:
    return time.replace(second=0, microsecond=0)
