"""Tables in delimited text."""

import csv
import functools
import io
import re
from collections.abc import Iterator

from reservation_credits.osc.sheets.cells import Row, tidy
from reservation_credits.osc.sheets.faults import SheetError, located
from reservation_credits.osc.sheets.limits import MOST_COLUMNS
from reservation_credits.osc.sheets.tables import Table

_DELIMITERS = ",;\t|"
_SPACES_AFTER_QUOTE = re.compile(rf'(?<=")[ \xa0]+(?=[{_DELIMITERS}\r\n]|\Z)')


def tables(content: bytes, encoding: str) -> list[Table]:
    """Return a table for each delimiter. The right one is that in which a header is found."""
    try:
        text = content.decode(encoding)
    except LookupError:
        raise SheetError(f"--encoding {encoding} is not a known text encoding.") from None
    except UnicodeError:
        raise SheetError(
            f"The file is neither XLSX nor text in {encoding}. Save it as XLSX or as CSV UTF-8, "
            "or name its encoding, such as --encoding cp1252 or --encoding utf-16."
        ) from None
    text = _SPACES_AFTER_QUOTE.sub("", text.removeprefix("\ufeff"))
    return [Table(functools.partial(_rows, text, each), delimiter=each) for each in _DELIMITERS]


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    # Unless it is strict, the reader lets a stray quote swallow the rows below it.
    records = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, record in enumerate(records, 1):
            if any(record):
                # What is past the limit is only checked for being empty, which must be quick.
                yield Row(number, [*map(tidy, record[:MOST_COLUMNS]), *record[MOST_COLUMNS:]])
    except csv.Error as error:
        message = f"this is not valid CSV ({error}). Check its quotation marks."
        raise SheetError(located(number + 1, None, message)) from None
