"""Units as committees write them, and what they come to in the service's units."""

import dataclasses
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal

from reservation_credits.osc.sheets.cells import Cell, key, words
from reservation_credits.osc.sheets.faults import BadCell, quoted

_HOURS_IN = {"hours": 1, "days": 24, "weeks": 7 * 24, "months": 730, "years": 365 * 24}
_PERIODS = (
    {spelling: period for period in _HOURS_IN for spelling in (period, period[:-1])}
    | dict.fromkeys(("h", "hr", "hrs"), "hours")
    | dict.fromkeys(("y", "yr", "yrs"), "years")
)
_SYNONYMS = {"cpu": ("core", "cpucore", "vcpu"), "gpu": ("vgpu",)}
_FILLERS = {"amount", "award", "awarded", "granted", "allocated", "allocation", "approved", "in"}
_NOT_AWARDED = {"requested", "asked", "used", "previous", "last", "total", "duration"}


@dataclasses.dataclass(frozen=True)
class Measure:
    unit: str
    #: What one comes to, or None for so many of a resource throughout the award.
    hours: int | None = 1
    #: What to call it, where it has to be converted.
    name: str = ""

    def factor(self, period: timedelta) -> Decimal:
        return Decimal(self.hours or Decimal(period // timedelta(minutes=1)) / 60)


class Units:
    """Every spelling of the service's units."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = sorted(names)
        own = {key(name[:-6]): name for name in self._names if name.endswith("-hours")}
        synonyms = {
            synonym: own[resource]
            for resource in own.keys() & _SYNONYMS.keys()
            for synonym in _SYNONYMS[resource]
        }
        # A unit that an operator has named outranks a synonym.
        self._resources = synonyms | own
        self._measures: dict[str, Measure] = {}
        for resource, unit in self._resources.items():
            for spelling in (f"{resource}s", f"sustained{resource}s", f"{resource}ssustained"):
                self._measures[spelling] = Measure(unit, None, f"{resource}s")
            for spelling, period in _PERIODS.items():
                measure = Measure(unit, _HOURS_IN[period], f"{resource}-{period}")
                self._measures[resource + spelling] = measure
                self._measures[f"{resource}s{spelling}"] = measure
        self._measures |= {key(name): Measure(name) for name in self._names}

    def find(self, cell: Cell) -> Measure | None:
        if cell in self._names:
            return Measure(str(cell))
        named = _significant(cell)
        if len(named) > 1 and named[0] in self._resources:
            # As in "CPU (core-years)", where the rest must be a measure of the same thing.
            rest = self._measures.get("".join(named[1:]))
            if rest and rest.unit == self._resources[named[0]]:
                return rest
        return self._measures.get(key(cell)) or self._measures.get("".join(named))

    def resembles_one(self, heading: Cell) -> bool:
        """Tell whether a column would lose awards if it were taken for a remark."""
        named = _significant(heading)
        is_time = len(named) > 1 and not {"h", "hrs", "hour", "years"}.isdisjoint(named)
        is_compound = any(word.endswith(("cpuh", "gpuh", "hours")) for word in named)
        is_resource = "".join(named) in self._resources
        return (is_time or is_compound or is_resource) and _NOT_AWARDED.isdisjoint(named)

    def read(self, cell: Cell) -> Measure:
        if measure := self.find(cell):
            return measure
        option = f"--read-as {quoted(f'{cell}=UNIT')}"
        resource = "".join(_significant(cell))
        if unit := self._resources.get(resource):
            raise BadCell(
                f"{quoted(cell)} is ambiguous. Give {option}, where UNIT is {unit} for hours "
                f"or {resource}s for so many throughout the award."
            )
        raise BadCell(
            f"{quoted(cell)} is not a known unit. Give {option}, "
            f"where UNIT is one of {', '.join(self._names)}."
        )


def _significant(cell: Cell) -> list[str]:
    return [word for word in words(cell) if word not in _FILLERS]
