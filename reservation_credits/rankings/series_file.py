"""Reading time series from CSV, as feeds publish it and as spreadsheets save it."""

import csv
import datetime as dt
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reservation_credits.domain.spans import Minute, minute_of
from reservation_credits.rankings.series import Series

MOST_BYTES = 16 * 2**20
DEFAULT_COLUMN = "default"

_DELIMITERS = ";\t|,"  # commas last, since they may be decimal ones
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]+(\d\d?)(:.*))?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(\d{1,12}([.,]\d*)?|[.,]\d+)(e[-+]?0*\d)?", re.IGNORECASE)
_PERHAPS_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def fault(self, problem: str) -> ValueError:
        return ValueError(f"line {self.line}: {problem}")


def read(path: Path) -> dict[str, Series]:
    """Each column's series, by its name in lower case. Raises OSError or ValueError."""
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES >> 20} MiB")
    # What is not UTF-8 does no harm in a title, and is reported in a time or a value.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    delimiter = _delimiter(text)
    rows = list(_rows(text, delimiter))
    first = next((n for n, row in enumerate(rows) if _is_data(row)), None)
    if first is None:
        raise ValueError("no line has a time and a value, such as 2027-04-01T09:00Z,120 in UTF-8")
    header, body = rows[first - 1] if first else _Row(0, []), rows[first:]
    clock = next((n for n, cell in enumerate(body[0].cells) if _DATE.match(cell)), 0)
    columns = _columns(header, body, clock)
    readings = [(row, row.cell(n)) for row in body for n in columns.values() if row.cell(n)]
    _check_numbers(readings, delimiter)
    times = [_time(row, row.cell(clock)) for row in body]
    return {name: _series(body, times, column) for name, column in columns.items()}


def _delimiter(text: str) -> str:
    dated = [line.strip() for line in text.splitlines() if _DATE.search(line)]
    usual = (d for d in _DELIMITERS if 2 * sum(d in line for line in dated) >= len(dated) > 0)
    return next(usual, ",")


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            cells = [" ".join(cell.replace("\N{MINUS SIGN}", "-").split()) for cell in cells]
            if any(cells) and not cells[0].startswith("#"):
                yield _Row(reader.line_num, cells)
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from None


def _is_data(row: _Row) -> bool:
    """Half a reading is enough, so that a first line with a slip is not taken for a title."""
    first, *others = filter(None, row.cells)
    if _NUMBER.fullmatch(first):
        return any(_DATE.match(cell) or _NUMBER.fullmatch(cell) for cell in others)
    return bool(others and _DATE.match(first)) or any(map(_NUMBER.fullmatch, others))


def _columns(header: _Row, body: Sequence[_Row], clock: int) -> dict[str, int]:
    """The columns of values. Those of words, or of the times at which periods end, are left out."""
    first_use = {
        column: row
        for row in reversed(body)
        for column, cell in enumerate(row.cells)
        if any(map(str.isdigit, cell)) and not _YEAR_FIRST.fullmatch(cell)
    }
    used = sorted(first_use.keys() - {clock})
    if not used:
        raise body[0].fault("expected a value beside the time")
    if len(used) == 1:
        # Beside columns that are still empty, it is one site's and not everybody's.
        named = (n for n, name in enumerate(header.cells) if name and n != clock)
        has_siblings = any(not any(row.cell(n) for row in body) for n in named)
        return {header.cell(used[0]).casefold() if has_siblings else DEFAULT_COLUMN: used[0]}
    columns: dict[str, int] = {}
    for column in reversed(used):
        if not (name := header.cell(column).casefold()):
            row = first_use[column]
            raise row.fault(
                f"{row.cell(column)!r} is in a column with no name; name each site's column in a "
                "header, and with decimal commas separate the columns with semicolons"
            )
        if columns.setdefault(name, column) != column:
            raise header.fault(f"two columns are named {name!r}; this line must name the sites")
    return columns


def _check_numbers(readings: Sequence[tuple[_Row, str]], delimiter: str) -> None:
    """Refuse what is not a number, and whatever may have a separator of thousands in it."""
    for row, cell in readings:
        if not _NUMBER.fullmatch(cell):
            raise row.fault(f"{cell!r} is not a plain number, such as 1234.5 or 1234,5")
    points, commas = ([(row, cell) for row, cell in readings if mark in cell] for mark in ".,")
    if points and commas:
        row, cell = min(commas, points, key=len)[0]
        raise row.fault(f"{cell!r} has another decimal mark than other values; use just one")
    marked = commas or (points if delimiter != "," else [])
    # If every value has the mark, the order of offers is the same whatever it means.
    if 0 < len(marked) < len(readings) and all(_PERHAPS_GROUPED.fullmatch(c) for _, c in marked):
        row, cell = marked[0]
        raise row.fault(f"{cell!r} may be thousands or decimals; write it as {cell}0 if decimals")


def _time(row: _Row, cell: str) -> Minute:
    try:
        if not (match := _YEAR_FIRST.fullmatch(cell)):
            raise ValueError(cell)
        year, month, day, hour, rest = match.groups("0")
        rest = rest.upper().replace("UTC", "Z").replace(" ", "") if match[4] else ":00"
        return minute_of(
            dt.datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}")
        )
    except ValueError:
        raise row.fault(
            f"{cell!r} is not a time with the year first, such as 2027-04-01T09:00Z"
        ) from None


def _series(body: Sequence[_Row], times: Sequence[Minute], column: int) -> Series:
    values: dict[Minute, float] = {}
    for row, time in zip(body, times, strict=True):
        if cell := row.cell(column):
            value = float(cell.replace(",", "."))
            if values.setdefault(time, value) != value:
                line = body[times.index(time)].line
                raise row.fault(
                    f"line {line} has another value for this time; local times need an offset"
                )
    return Series(values)
