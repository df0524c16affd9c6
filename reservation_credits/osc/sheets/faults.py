"""What is wrong with a sheet, and where."""

import contextlib
from collections.abc import Iterator

from osc_lib.exceptions import CommandError

from reservation_credits.osc import text
from reservation_credits.osc.sheets.cells import Cell

MOST_SHOWN = 20
_LONGEST_QUOTE = 60


class SheetError(CommandError):
    """The file cannot be imported."""

    def __init__(self, *lines: str) -> None:
        super().__init__("\n".join(text.printable(line) for line in lines))


class BadCell(Exception):
    """A cell cannot be read. The message says why, and its catcher knows where."""


def quoted(cell: Cell) -> str:
    shown = str(cell)
    return f"'{shown[:_LONGEST_QUOTE]}...'" if len(shown) > _LONGEST_QUOTE else f"'{shown}'"


def located(row: int, column: str | None, message: str) -> str:
    return f"Row {row}, column {column}: {message}" if column else f"Row {row}: {message}"


def abridged(lines: list[str]) -> list[str]:
    hidden = len(lines) - MOST_SHOWN
    return [*lines[:MOST_SHOWN], f"... and {hidden:,} more."] if hidden > 0 else lines


class Faults:
    """Gathers faults, so that a sheet can be mended in one go."""

    def __init__(self) -> None:
        self._lines: list[str] = []

    def add(self, row: int, column: str | None, message: str) -> None:
        self._lines.append(located(row, column, message))

    @contextlib.contextmanager
    def at(self, row: int, column: str | None) -> Iterator[None]:
        try:
            yield
        except BadCell as fault:
            self.add(row, column, str(fault))

    def raise_any(self) -> None:
        if self._lines:
            raise SheetError(*abridged(self._lines), "Nothing was imported.")
