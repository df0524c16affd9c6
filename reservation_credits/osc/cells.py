"""A field's value as each output format needs it."""

import re
from datetime import datetime
from typing import Any

import msgspec
from cliff.columns import FormattableColumn

from reservation_credits.client.models import BookedItem, Item
from reservation_credits.osc import text

_COST_FIELDS = ("cost", "cost_per_hour")
_FORMULA = re.compile(r"[\t\r]|\s*[-+=@]")
_SHELL_EXPANSION = re.compile(r"[$`\\]")


def cell(
    field: str,
    value: Any,
    formatter: str,
    *,
    places: int = text.AMOUNT_PLACES,
    detail: bool = False,
) -> Any:
    if formatter == "table":
        # Numbers stay numbers, so that cliff aligns them.
        if type(value) in (int, float) and not field.endswith("_minutes"):
            return text.rounded(value, places)
        return ReadableColumn(field, value, places, detail)
    raw = msgspec.to_builtins(value)
    if formatter == "csv" and isinstance(raw, str) and _FORMULA.match(raw):
        return f"'{raw}"
    if formatter == "shell":
        # cliff puts the value in double quotes, and escapes nothing but those.
        return _SHELL_EXPANSION.sub(r"\\\g<0>", str(raw))
    return raw


class ReadableColumn(FormattableColumn[Any]):
    """A table cell, with a line for each element of a list or mapping."""

    def __init__(self, field: str, value: object, places: int, detail: bool) -> None:
        super().__init__(value)
        self._field = field
        self._places = places
        self._detail = detail

    def __lt__(self, other: object) -> bool:
        # What is shown always compares, which unset values and mappings do not.
        return str(self) < str(other)

    def machine_readable(self) -> Any:
        return msgspec.to_builtins(self._value)

    def human_readable(self) -> str:
        return "\n".join(text.printable(line) for line in self._lines(self._value))

    def _lines(self, value: object) -> list[str]:
        match value:
            case None:
                return []
            case datetime():
                return [text.time(value)]
            case int() if self._field.endswith("_minutes"):
                return [text.duration(value)]
            case dict() if self._field in _COST_FIELDS:
                return text.hours(value, self._places) or ["free"]
            case dict():
                return text.pairs(value)
            case list():
                return [line for element in value for line in self._lines(element)]
            case BookedItem() if self._detail:
                return [text.item(value), *_item_details(value)]
            case Item():
                return [text.item(value)]
            case _:
                return [str(value)]


def _item_details(item: BookedItem) -> list[str]:
    details = {
        "reserved_flavor_id": item.reserved_flavor_id,
        "reservation_id": item.reservation_id,
        "host_names": ", ".join(item.host_names or ()),
    }
    return [f"  {name}: {value}" for name, value in details.items() if value]
