"""Whether needs fit from one start until each of many ends, without a fresh read for each."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial

import numpy as np

from reservation_credits.domain.capacity.placing import fits
from reservation_credits.domain.capacity.profile import Profile
from reservation_credits.domain.capacity.steps import Ints
from reservation_credits.domain.capacity.timeline import Timeline
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.needs import Need
from reservation_credits.domain.spans import Minute, Span


class Stretch:
    def __init__(self, timeline: Timeline, needs: Sequence[Need], longest: Span) -> None:
        self._timeline = timeline
        self._needs = needs
        self._longest = longest
        self._whole = Window(timeline, longest)
        self._answers: dict[int, bool] = {}
        self._running = cache(partial(_running_lowest, longest.end + 1 + timeline.cleaning))

    def fits_until(self, end: Minute) -> bool:
        passed = int(self._turning_points.searchsorted(end))
        if passed not in self._answers:
            self._answers[passed] = fits(self.until(end), self._needs)
        return self._answers[passed]

    def until(self, end: Minute) -> Window:
        # The longest is tried first, and if that fits there is nothing to share a read with.
        if end == self._longest.end:
            return self._whole
        return _Shortened(self._timeline, Span(self._longest.start, end), self._running)

    @cached_property
    def _turning_points(self) -> Ints:
        """The ends beyond which the window meets another segment."""
        timeline, start = self._timeline, self._longest.start
        points = [
            self._running(timeline.real, start - timeline.cleaning).starts - timeline.cleaning
        ]
        if timeline.seen:
            margins = {0, timeline.cleaning}
            points += [self._running(timeline.seen, start - m).starts - m - 1 for m in margins]
        return np.sort(np.concatenate(points))


def _running_lowest(end: Minute, profile: Profile, start: Minute) -> Profile:
    return profile.running_lowest(Span(start, end))


class _Shortened(Window):
    def __init__(
        self, timeline: Timeline, span: Span, running: Callable[[Profile, Minute], Profile]
    ) -> None:
        super().__init__(timeline, span)
        self._running = running

    def _lowest(self, profile: Profile, span: Span) -> Ints:
        return self._running(profile, span.start).at(span.end - 1)
