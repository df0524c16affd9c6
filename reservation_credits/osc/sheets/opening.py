"""From a file to the header and rows of its one table of awards."""

import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path

from reservation_credits.osc.sheets import csv_file, limits, xlsx_file
from reservation_credits.osc.sheets.cells import Row
from reservation_credits.osc.sheets.faults import SheetError, quoted
from reservation_credits.osc.sheets.header import Header, Vocabulary
from reservation_credits.osc.sheets.tables import Table

#: A whole header names at least three fields. One that names two is told what it lacks.
_WHOLE, _PARTIAL = 3, 2


@dataclasses.dataclass(frozen=True)
class Sheet:
    table: Table
    header: Header

    def rows(self) -> Iterator[Row]:
        return limits.filled_rows(
            row for row in self.table.rows() if row.number > self.header.row.number
        )


def open_sheet(path: Path, vocabulary: Vocabulary, encoding: str, worksheet: str | None) -> Sheet:
    found, failures = [], []
    for table in _tables(path, encoding, worksheet):
        try:
            for row in itertools.islice(limits.filled_rows(table.rows()), limits.HEADER_WITHIN):
                if (likeness := vocabulary.likeness(row)) >= _PARTIAL:
                    found.append((likeness, table, row))
        except SheetError as failure:
            # A wrong delimiter or worksheet may well fail. The right one fails again when read.
            failures.append(failure)
    if not found:
        raise next(iter(failures), None) or SheetError(
            f"None of the first {limits.HEADER_WITHIN} rows is a header. It names the columns "
            "project, start and end, and either unit and amount or each unit. "
            "--read-as 'HEADING=project' and the like explain other headings."
        )
    whole = [table.worksheet for likeness, table, _ in found if likeness >= _WHOLE]
    if len(names := [quoted(name) for name in dict.fromkeys(whole) if name]) > 1:
        raise SheetError(f"The worksheets {', '.join(names)} hold awards. Choose with --sheet.")
    # The first whole header, since a later one would hide the rows above it.
    _, table, row = max(found, key=lambda each: min(each[0], _WHOLE))
    return Sheet(table, vocabulary.header(row))


def _tables(path: Path, encoding: str, worksheet: str | None) -> list[Table]:
    try:
        with path.open("rb") as file:
            content = file.read(limits.LARGEST_FILE + 1)
    except OSError as error:
        raise SheetError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limits.LARGEST_FILE:
        raise SheetError(f"The file is larger than {limits.LARGEST_FILE // limits.MIB} MiB.")
    if content.startswith(xlsx_file.SIGNATURE):
        return xlsx_file.tables(content, worksheet)
    if worksheet is not None:
        raise SheetError("--sheet is for XLSX workbooks, and this file is not one.")
    return csv_file.tables(content, encoding)
