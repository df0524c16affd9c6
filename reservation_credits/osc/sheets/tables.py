"""The ways in which a file can be read as a table."""

import dataclasses
from collections.abc import Callable, Iterator

from reservation_credits.osc.sheets.cells import Row


@dataclasses.dataclass(frozen=True)
class Table:
    """One worksheet of a workbook, or a text file cut at one delimiter."""

    rows: Callable[[], Iterator[Row]]
    worksheet: str | None = None
    delimiter: str | None = None
