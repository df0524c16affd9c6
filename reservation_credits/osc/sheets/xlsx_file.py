"""Tables in an XLSX workbook."""

import contextlib
import functools
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

import openpyxl

from reservation_credits.osc.sheets import limits
from reservation_credits.osc.sheets.cells import Cell, Row, Uncomputed, key, tidy
from reservation_credits.osc.sheets.faults import SheetError, quoted
from reservation_credits.osc.sheets.tables import Table

SIGNATURE = b"PK\x03\x04"

_LAST_ROW = 2**20
_ZERO_PADDED = re.compile("00+")


def tables(content: bytes, worksheet: str | None) -> list[Table]:
    """Return the worksheet of that name, or else all that are visible."""
    with _reading():
        book = _Workbook(content)
    names = [sheet.title for sheet in book.results.worksheets if sheet.sheet_state == "visible"]
    if worksheet is not None:
        every = [sheet.title for sheet in book.results.worksheets]
        alike = [name for name in every if key(name) == key(worksheet)]
        names = [worksheet] if worksheet in every else alike
        if not names:
            raise SheetError(
                f"No worksheet is called {quoted(worksheet)}. "
                f"Give --sheet one of {', '.join(map(quoted, every))}."
            )
    return [Table(functools.partial(book.rows, name), worksheet=name) for name in names]


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        # openpyxl warns of each feature that it would lose in saving, and nothing is saved.
        with warnings.catch_warnings(action="ignore"):
            yield
    except SheetError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file causes
        raise SheetError(
            f"The file is not a readable XLSX workbook ({error}). Save it again as XLSX or CSV."
        ) from error


class _Workbook:
    """openpyxl gives either formulas or their results, and only both show that one is missing."""

    def __init__(self, content: bytes) -> None:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > limits.LARGEST_UNPACKED:
            raise SheetError(
                f"The workbook unpacks to more than {limits.LARGEST_UNPACKED // limits.MIB} MiB. "
                "Save the worksheet of awards on its own."
            )
        self.results, self._formulas = (
            openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
            for data_only in (True, False)
        )

    def rows(self, name: str) -> Iterator[Row]:
        # The size that a worksheet declares is often wrong, so it is overridden.
        area = (1, _LAST_ROW, 1, limits.MOST_COLUMNS + 1)
        both = zip(
            self.results[name].iter_rows(*area),
            self._formulas[name].iter_rows(*area, values_only=True),
            strict=True,
        )
        with _reading():
            for number, (cells, formulas) in enumerate(both, 1):
                if formulas.count(None) < len(formulas):
                    pairs = zip(cells, formulas, strict=True)
                    yield Row(number, ["" if raw is None else _value(cell) for cell, raw in pairs])


def _value(cell: Any) -> Cell:
    match cell.value:
        case None:
            # A formula whose result is empty text is marked as text.
            return "" if cell.data_type == "str" else Uncomputed()
        case datetime():
            return cell.value
        case int() | float() if not isinstance(cell.value, bool):
            # Spreadsheets keep 15 digits. Any further ones are the noise of binary fractions.
            number = Decimal(f"{cell.value:.15g}")
            if cell.number_format.endswith("%"):
                return f"{number * 100}%"
            if _ZERO_PADDED.fullmatch(cell.number_format):
                return str(number).zfill(len(cell.number_format))
            return number
        case _:
            return tidy(str(cell.value))
