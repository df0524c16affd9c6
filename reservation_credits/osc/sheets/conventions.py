"""Settling how a file writes its numbers or dates, from the cells that leave no doubt."""

from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

from reservation_credits.osc.sheets.cells import Cell
from reservation_credits.osc.sheets.faults import BadCell, quoted

Value = TypeVar("Value")


class Convention(Generic[Value]):
    """Reads cells in the one way that suits them all, or that an option names.

    :param readings: Gives a cell's value under each choice of the option that can read it.
    :param expected: What a cell should be, for the message when it has no reading.
    """

    def __init__(
        self,
        cells: Iterable[Cell],
        readings: Callable[[Cell], Mapping[str, Value]],
        *,
        option: str,
        chosen: str | None,
        expected: str,
    ) -> None:
        self._readings = {cell: readings(cell) for cell in dict.fromkeys(cells)}
        self._option = option
        self._chosen = chosen
        self._expected = expected
        evidence = [set(each) for each in self._readings.values() if each] or [set()]
        self._possible = {chosen} if chosen else set.intersection(*evidence)

    @property
    def is_mixed(self) -> bool:
        return not self._possible

    def candidates(self, cell: Cell) -> Mapping[str, Value]:
        readings = self._readings[cell]
        # A file that mixes conventions settles nothing, but its plain cells are still plain.
        return {way: readings[way] for way in readings if way in self._possible} or readings

    def is_ambiguous(self, cell: Cell) -> bool:
        return len(set(self.candidates(cell).values())) > 1

    def read(self, cell: Cell) -> Value:
        candidates = self.candidates(cell)
        if not candidates:
            raise BadCell(f"{quoted(cell)} is not {self._expected}.")
        if self._chosen and self._chosen not in candidates:
            raise BadCell(f"{quoted(cell)} does not agree with {self._option} {self._chosen}.")
        if self.is_ambiguous(cell):
            choices = (f"{self._option} {way} for {value}" for way, value in candidates.items())
            raise BadCell(f"{quoted(cell)} is ambiguous. Give {' or '.join(choices)}.")
        return next(iter(candidates.values()))
