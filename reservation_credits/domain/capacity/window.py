"""What each host has free throughout one span: the scratch pad on which needs are placed."""

import copy
from functools import cached_property

import numpy as np

from reservation_credits.domain.capacity.steps import Ints
from reservation_credits.domain.capacity.timeline import Timeline
from reservation_credits.domain.needs import Need
from reservation_credits.domain.spans import Span


class Window:
    def __init__(self, timeline: Timeline, span: Span) -> None:
        self.timeline = timeline
        self.fleet = timeline.fleet
        self.span = span

    @cached_property
    def real(self) -> Ints:
        return self.timeline.real.lowest(self.span.widened(self.timeline.cleaning))

    @cached_property
    def _seen_inside(self) -> Ints:
        return self._seen_with(margin=0)

    @cached_property
    def _seen_around(self) -> Ints:
        margin = self.timeline.cleaning
        return self._seen_with(margin) if margin else self._seen_inside

    @property
    def seen(self) -> Ints:
        """What stock Blazar's flavor plugin would find."""
        if not self.timeline.cleaning:
            return self._seen_inside
        return np.minimum(self._seen_inside, self._seen_around)

    def room(self, need: Need) -> Ints:
        return self.timeline.real_room(need, self.real, self.fleet.fit(need).suitable)

    def seen_room(self, need: Need) -> Ints:
        return self.timeline.seen_room(need, self.seen, self.fleet.fit(need).seen_suitable)

    def after(self, need: Need, counts: Ints) -> "Window":
        """The window once a need has been given `counts` on each host."""
        window = copy.copy(self)
        window.real = self.real - self.timeline.real_use(need) * counts
        if self.timeline.seen:
            window._seen_around = self._seen_around
            window._seen_inside = self._seen_inside - self.timeline.seen_use(need) * (counts > 0)
        return window

    def _seen_with(self, margin: int) -> Ints:
        assert self.timeline.seen
        return self.timeline.seen.lowest(Span(self.span.start, self.span.end + 1).widened(margin))
