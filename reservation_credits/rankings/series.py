"""A figure that changes over time, such as a carbon intensity or an energy price."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from reservation_credits.domain.capacity.steps import Ints
from reservation_credits.domain.spans import HOUR, Minute


class Series:
    """A value holds until the next one, and the last for as long as the one before it.

    Outside that time nothing is known, so the mean of the series stands in.
    """

    def __init__(self, values: Mapping[Minute, float]) -> None:
        times = sorted(values)
        last_step = times[-1] - times[-2] if len(times) > 1 else HOUR
        self.edges: Ints = np.array([*times, times[-1] + last_step])
        levels, lengths = np.array([values[time] for time in times]), np.diff(self.edges)
        self._mean = float(np.average(levels, weights=lengths))
        self._excess = np.append(0, np.cumsum((levels - self._mean) * lengths))

    def means(self, starts: Ints, duration: int) -> NDArray[np.float64]:
        """The time-weighted mean from each start, rounded so that equal stretches tie."""
        before, after = (np.interp(starts + n, self.edges, self._excess) for n in (0, duration))
        means: NDArray[np.float64] = self._mean + (after - before) / duration
        return means.round(8)
