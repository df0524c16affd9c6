"""The awards in the rows of a sheet."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from reservation_credits.client.committee_models import ImportRow
from reservation_credits.osc.sheets import amounts, dates
from reservation_credits.osc.sheets.cells import Cell, Row, Uncomputed
from reservation_credits.osc.sheets.faults import BadCell, Faults, quoted
from reservation_credits.osc.sheets.header import Header, Vocabulary
from reservation_credits.osc.sheets.units import Measure

_MOST_HOURS = 10**10
_PLACES = 6
_LONGEST_TEXT = 255
_PROJECT_ID = re.compile(r"[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(REF|VALUE|NUM|NULL|SPILL|DIV/0)!)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NO_AMOUNT = ("", "-", "\u2013", "\u2014", "n/a", "none")


@dataclasses.dataclass(frozen=True)
class Award:
    terms: ImportRow
    #: How the amount came from what was written, or "" if it was written in hours.
    conversion: str
    #: The column of each of the API's fields, for messages.
    columns: Mapping[str, str]


@dataclasses.dataclass(frozen=True)
class Choices:
    """What the user has said of a file, to settle what it leaves open."""

    encoding: str = "utf-8"
    worksheet: str | None = None
    date_order: str | None = None
    decimal_mark: str | None = None
    project_domain: str | None = None
    read_as: Sequence[tuple[str, str]] = ()


def has_amount(cell: Cell) -> bool:
    return str(cell).lower() not in _NO_AMOUNT


class AwardReader:
    """Reads one row at a time, in the conventions that all of the rows show."""

    def __init__(
        self, header: Header, rows: Sequence[Row], vocabulary: Vocabulary, choices: Choices
    ) -> None:
        self._header = header
        self._vocabulary = vocabulary
        self._domain = choices.project_domain
        self._dates = dates.convention(
            (row[header.fields[field]] for row in rows for field in ("start", "end")),
            choices.date_order,
        )
        self._amounts = amounts.convention(header.amount_cells(rows), choices.decimal_mark)
        self._labels = {field: header.label(index) for field, index in header.fields.items()}
        self._columns = {
            index: {"unit": header.label(index), "amount": header.label(index)}
            | self._labels
            | {"project_id": self._labels["project"]}
            for index in header.amounts
        }

    def read(self, row: Row, faults: Faults) -> list[Award]:
        """Return the row's awards, and add what is wrong with it to `faults`."""
        project = reference = start = end = None
        with faults.at(row.number, self._labels["project"]):
            project = self._project(row)
        with faults.at(row.number, self._labels.get("reference")):
            reference = _text(row[self._header.fields.get("reference")])
        with faults.at(row.number, self._labels["start"]):
            start = dates.as_start(self._dates.read(self._required(row, "start")))
        with faults.at(row.number, self._labels["end"]):
            end = self._end(row, start)

        awards = []
        for index, measure in self._header.amounts.items():
            if measure and not has_amount(row[index]):
                continue
            columns = self._columns[index]
            with faults.at(row.number, columns["unit"]):
                measure = measure or self._vocabulary.measure(self._required(row, "unit"))
            with faults.at(row.number, columns["amount"]):
                written = self._amounts.read(_filled(row[index]))
                if measure and project and start and end and reference is not None:
                    hours, conversion = _convert(written, measure, start, end)
                    terms = ImportRow(
                        row=row.number,
                        project_id=project,
                        unit=measure.unit,
                        amount=hours,
                        start=start,
                        end=end,
                        reference=reference,
                    )
                    awards.append(Award(terms, conversion, columns))
        return awards

    def _required(self, row: Row, field: str) -> Cell:
        return _filled(row[self._header.fields[field]])

    def _project(self, row: Row) -> str:
        name = _text(self._required(row, "project"))
        domain = _text(row[self._header.fields.get("project-domain")]) or self._domain
        is_whole = "@" in name or _PROJECT_ID.fullmatch(name)
        return name if is_whole or not domain else _text(f"{name}@{domain}")

    def _end(self, row: Row, start: datetime | None) -> datetime:
        cell = self._required(row, "end")
        end = dates.as_end(self._dates.read(cell))
        if start and end <= start:
            raise BadCell(f"{quoted(cell)} is not after the start, {start:%Y-%m-%d %H:%M}.")
        return end


def _computed(cell: Cell) -> Cell:
    if isinstance(cell, Uncomputed):
        raise BadCell(
            "its formula was saved without a result. Open the file in a spreadsheet and save it."
        )
    if _SPREADSHEET_ERROR.fullmatch(str(cell)):
        raise BadCell(f"its formula failed with {cell}.")
    return cell


def _filled(cell: Cell) -> Cell:
    if cell == "":
        raise BadCell("it is empty. Every row needs its own, even under a merged cell.")
    return _computed(cell)


def _text(cell: Cell) -> str:
    if isinstance(cell, datetime):
        raise BadCell("the spreadsheet has made a date of it. Format it as text and retype it.")
    text = str(_computed(cell))
    if len(text) > _LONGEST_TEXT or _CONTROL.search(text):
        raise BadCell(f"{quoted(cell)} is not plain text of up to {_LONGEST_TEXT} characters.")
    return text


def _convert(
    written: Decimal, measure: Measure, start: datetime, end: datetime
) -> tuple[float, str]:
    factor = measure.factor(end - start)
    if written * factor > _MOST_HOURS:
        raise BadCell(f"it comes to more than {_MOST_HOURS:,} hours.")
    hours = round(written * factor, _PLACES)
    # Rounding it to 0 would withdraw the award.
    if written and not hours:
        raise BadCell("it comes to less than a millionth of an hour.")
    conversion = f"{_plain(written)} {measure.name} x {_plain(round(factor, 2))} h"
    return float(hours), "" if measure.hours == 1 else conversion


def _plain(number: Decimal) -> str:
    return f"{number.normalize():,f}"
