"""Finding the header of a table, and what its columns mean."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping

from openpyxl.utils import get_column_letter

from reservation_credits.osc.sheets.cells import Cell, Row, key
from reservation_credits.osc.sheets.faults import BadCell, Faults, SheetError, quoted
from reservation_credits.osc.sheets.units import Measure, Units

IGNORE = "ignore"

_HEADINGS = {
    "project": ("project name", "project id", "project code", "tenant"),
    "project-domain": (),
    "unit": ("units", "credit unit", "resource"),
    "amount": ("quantity", "awarded", "granted", "amount awarded", "amount granted"),
    "start": ("start date", "starts", "start time", "from", "valid from", "begin"),
    "end": ("end date", "ends", "end time", "to", "until", "valid to", "valid until", "expires"),
    "reference": ("ref", "ref no", "award reference", "award id", "award number", "award no"),
}
_FIELDS = {key(name): field for field, names in _HEADINGS.items() for name in (field, *names)}
_HINT = re.compile(r"\((?:utc|optional|required|inclusive|[-/.dmy]{6,10})\)", re.IGNORECASE)


@dataclasses.dataclass(frozen=True)
class Header:
    row: Row
    #: The column of each field.
    fields: Mapping[str, int]
    #: The columns of amounts, each with its measure unless a column of units gives that.
    amounts: Mapping[int, Measure | None]

    @property
    def used(self) -> set[int]:
        return {*self.fields.values(), *self.amounts}

    def label(self, index: int) -> str:
        return _label(self.row, index)

    def amount_cells(self, rows: Iterable[Row]) -> Iterator[Cell]:
        return (row[index] for row in rows for index in self.amounts)

    def ignored(self) -> list[str]:
        used = self.used
        return [self.label(n) for n, cell in enumerate(self.row.cells) if cell and n not in used]


def _label(row: Row, index: int) -> str:
    return f"{get_column_letter(index + 1)} ({row[index]})"


class Vocabulary:
    """The words of headings and units, including those that --read-as explains."""

    def __init__(self, units: Units, read_as: Iterable[tuple[str, str]]) -> None:
        self._units = units
        self._read_as = {key(written): meaning for written, meaning in read_as}
        for meaning in self._read_as.values():
            if not (meaning == IGNORE or key(meaning) in _FIELDS or units.find(meaning)):
                raise SheetError(
                    f"--read-as takes a unit, {', '.join(_HEADINGS)} or {IGNORE} after the "
                    f"equals sign, not {quoted(meaning)}."
                )

    def measure(self, cell: Cell) -> Measure:
        return self._units.read(self._read_as.get(key(cell), cell))

    def likeness(self, row: Row) -> int:
        """Count the fields that a row names."""
        return len({_field(meaning) for meaning in self._meanings(row)} - {None})

    def header(self, row: Row) -> Header:
        faults = Faults()
        meanings = self._meanings(row)
        fields = _fields(row, meanings, faults)
        amounts: dict[int, Measure | None]
        if "unit" in fields and "amount" in fields:
            amounts = {fields["amount"]: None}
        else:
            amounts = {**self._unit_columns(row, meanings, faults)}
        needed = ["project", "start", "end"]
        if not amounts or "amount" in fields:
            needed += ["unit", "amount"]
        for field in needed:
            if field not in fields:
                faults.add(
                    row.number,
                    None,
                    f"no column is headed '{field}'. If one has another name for it, "
                    f"give --read-as 'HEADING={field}'."
                    + (" A column of amounts can be read as its unit." if field == "unit" else ""),
                )
        faults.raise_any()
        return Header(row, fields, amounts)

    def _meanings(self, row: Row) -> list[str]:
        return [
            self._read_as.get(key(f"column {get_column_letter(index + 1)}"))
            or self._read_as.get(key(cell))
            or _HINT.sub("", str(cell))
            for index, cell in enumerate(row.cells)
        ]

    def _unit_columns(self, row: Row, meanings: list[str], faults: Faults) -> dict[int, Measure]:
        columns = {}
        for index, meaning in enumerate(meanings):
            if self._units.find(meaning) or self._units.resembles_one(meaning):
                try:
                    columns[index] = self._units.read(meaning)
                except BadCell as fault:
                    advice = f"To leave it out, give --read-as {quoted(f'{meaning}={IGNORE}')}."
                    faults.add(row.number, _label(row, index), f"{fault} {advice}")
        return columns


def _field(heading: str) -> str | None:
    return _FIELDS.get(key(heading))


def _fields(row: Row, meanings: list[str], faults: Faults) -> dict[str, int]:
    fields = {}
    for field in _HEADINGS:
        named = [index for index, meaning in enumerate(meanings) if _field(meaning) == field]
        # What --read-as names outranks the field's own name, which outranks its synonyms.
        explained = [index for index in named if meanings[index] == field != row[index]]
        exact = [index for index in named if key(meanings[index]) == key(field)]
        if named := explained or exact or named:
            fields[field] = named[0]
        for index in named[1:]:
            faults.add(
                row.number,
                _label(row, index),
                f"column {_label(row, named[0])} gives the {field} too. Leave one out, as with "
                f"--read-as 'column {get_column_letter(index + 1)}={IGNORE}'.",
            )
    return fields
