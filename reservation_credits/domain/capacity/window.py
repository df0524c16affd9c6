"""What each host has free throughout one span: the scratch pad on which needs are placed."""

from functools import cached_property

import numpy as np

from reservation_credits.domain.capacity.fleet import Fit
from reservation_credits.domain.capacity.profile import Profile
from reservation_credits.domain.capacity.steps import Ints
from reservation_credits.domain.capacity.timeline import Timeline
from reservation_credits.domain.needs import Need
from reservation_credits.domain.spans import Span


class Window:
    """Reads each thing once, and only if asked. Callers must not change the rooms they get."""

    def __init__(self, timeline: Timeline, span: Span) -> None:
        self.timeline = timeline
        self.fleet = timeline.fleet
        self.span = span
        self._rooms: dict[tuple[Fit, bool | None], Ints] = {}
        self._seen_rooms: dict[Fit, Ints] = {}

    @cached_property
    def real(self) -> Ints:
        return self._lowest(self.timeline.real, self.span.widened(self.timeline.cleaning))

    @cached_property
    def _seen_inside(self) -> Ints:
        return self._seen_with(margin=0)

    @cached_property
    def _seen_around(self) -> Ints:
        return self._seen_with(self.timeline.cleaning)

    @cached_property
    def seen(self) -> Ints:
        """What stock Blazar's flavor plugin would find."""
        if not self.timeline.cleaning:
            return self._seen_inside
        return np.minimum(self._seen_inside, self._seen_around)

    def room(self, need: Need) -> Ints:
        fit = self.fleet.fit(need)
        if (key := (fit, need.affinity)) not in self._rooms:
            self._rooms[key] = self.timeline.real_room(need, self.real, fit.suitable)
        return self._rooms[key]

    def seen_room(self, need: Need) -> Ints:
        if (fit := self.fleet.fit(need)) not in self._seen_rooms:
            self._seen_rooms[fit] = self.timeline.seen_room(need, self.seen, fit.seen_suitable)
        return self._seen_rooms[fit]

    def after(self, need: Need, counts: Ints) -> "Window":
        """The window once a need has been given `counts` on each host."""
        return _After(self, need, counts.copy())

    def _seen_with(self, margin: int) -> Ints:
        assert self.timeline.seen
        reach = Span(self.span.start, self.span.end + 1).widened(margin)
        return self._lowest(self.timeline.seen, reach)

    def _lowest(self, profile: Profile, span: Span) -> Ints:
        return profile.lowest(span)


class _After(Window):
    def __init__(self, before: Window, need: Need, counts: Ints) -> None:
        super().__init__(before.timeline, before.span)
        self._before = before
        self._need = need
        self._counts = counts

    @cached_property
    def real(self) -> Ints:
        return self._before.real - self.timeline.real_use(self._need) * self._counts

    @cached_property
    def _seen_inside(self) -> Ints:
        used = self.timeline.seen_use(self._need) * np.sign(self._counts)
        return self._before._seen_inside - used

    @cached_property
    def _seen_around(self) -> Ints:
        return self._before._seen_around
