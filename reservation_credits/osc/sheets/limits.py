"""How large a sheet may be."""

from collections.abc import Iterable, Iterator

from reservation_credits.osc.sheets.cells import Row
from reservation_credits.osc.sheets.faults import SheetError

MIB = 2**20
LARGEST_FILE = 16 * MIB
LARGEST_UNPACKED = 64 * MIB
MOST_ROWS = 20_000
#: As many as the service takes at once.
MOST_AWARDS = 100_000
MOST_COLUMNS = 100
#: How many rows, not counting empty ones, are searched for the header.
HEADER_WITHIN = 50


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the rows that are not empty, and stop at the first that is over a limit."""
    for count, row in enumerate((row for row in rows if not row.is_empty), 1):
        if count > MOST_ROWS:
            raise SheetError(f"The sheet has more than {MOST_ROWS:,} rows. Import it in parts.")
        if any(cell != "" for cell in row.cells[MOST_COLUMNS:]):
            raise SheetError(f"Row {row.number} has more than {MOST_COLUMNS} columns.")
        yield row
