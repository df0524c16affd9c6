"""A span of time cut into round steps that fit across a terminal."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TypeAlias

from reservation_credits.osc.values import MINUTE

DAY_MINUTES = 24 * 60
# Each divides a day, so that midnight always falls between two steps.
ROUND_MINUTES = (1, 2, 5, 10, 15, 20, 30, 60, 120, 180, 240, 360, 480, 720)

Period: TypeAlias = tuple[datetime, datetime, float]  # start, end and what is free


@dataclasses.dataclass(frozen=True)
class Grid:
    """Steps that begin at round times, so the first and the last may be short."""

    start: datetime
    end: datetime
    step_minutes: int

    @classmethod
    def fitting(cls, start: datetime, end: datetime, most_steps: int) -> "Grid":
        """Return the finest grid with no more than `most_steps`."""
        steps = itertools.chain(ROUND_MINUTES, itertools.count(DAY_MINUTES, DAY_MINUTES))
        grids = (cls(start, end, step) for step in steps)
        return next(grid for grid in grids if len(grid) <= most_steps)

    def __len__(self) -> int:
        return -((self._origin - self.end) // (self.step_minutes * MINUTE))

    @property
    def _origin(self) -> datetime:
        into_day = self.start.hour * 60 + self.start.minute
        return self.start - into_day % self.step_minutes * MINUTE

    def steps(self) -> list[tuple[datetime, datetime]]:
        inner = (self._origin + n * self.step_minutes * MINUTE for n in range(1, len(self)))
        return list(itertools.pairwise([self.start, *inner, self.end]))

    def least(self, periods: Sequence[Period]) -> list[float]:
        """Return, for each step, the least that is free in the periods that overlap it."""
        return [
            min(
                (free for since, until, free in periods if since < end and start < until), default=0
            )
            for start, end in self.steps()
        ]

    def even_runs(self) -> Iterator["Grid"]:
        """Yield the grid in parts whose steps are all as long, which is how the API takes them."""
        for length, run in itertools.groupby(self.steps(), lambda step: step[1] - step[0]):
            steps = list(run)
            yield Grid(steps[0][0], steps[-1][1], length // MINUTE)
