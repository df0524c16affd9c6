"""Bounds on the starts at which several needs fit together. None rules out a real slot."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations, starmap

import numpy as np

from reservation_credits.domain.capacity.profile import Lows
from reservation_credits.domain.capacity.steps import Ints, Mask, Minutes, Steps, in_order
from reservation_credits.domain.capacity.supply import Supply, real_lows, seen_lows
from reservation_credits.domain.capacity.timeline import ANY_CLAIM, MOST_ON_A_HOST, Timeline
from reservation_credits.domain.capacity.window import Window
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.domain.spans import Span


class Rivals:
    """Needs that compete for hosts, each known by its position."""

    def __init__(self, timeline: Timeline, needs: Sequence[Need], duration: int) -> None:
        self.timeline = timeline
        self.needs = needs
        self.supplies = Supply.of_each(timeline, needs, duration)
        self._duration = duration
        self._left: dict[tuple[int, int], Ints] = {}
        self.vacant = Window(timeline.emptied(), Span(1, 2))

    def each_alone(self) -> Iterator[Minutes]:
        for need, supply in zip(self.needs, self.supplies, strict=True):
            yield supply.steps.at_least(need.count)

    def by_displacement(self) -> Iterator[Minutes]:
        """What one need takes is lost to the supply of another."""
        pairs = permutations((n for n, need in enumerate(self.needs) if need.affinity is None), 2)
        return filter(None, starmap(self._displacement, pairs))

    def by_class(self) -> Iterator[Minutes]:
        """Together the needs want no more of any class than is free. This takes a pass a class."""
        timeline, fleet = self.timeline, self.timeline.fleet
        for name in fleet.classes:
            users = [n for n in self.needs if n.kind is not Kind.HOST and name in n.resources]
            if len(users) < 2:
                continue
            grain = math.gcd(*(need.resources[name] for need in users))
            wanted = sum(need.resources[name] * need.count for need in users) // grain
            hosts = np.any([fleet.fit(need).suitable for need in users], axis=0)
            unit = Need(Kind.FLAVOR, 1, {name: grain})
            room = timeline.real_room(unit, timeline.real.free, hosts[timeline.real.host_of])
            if room.max() < MOST_ON_A_HOST:
                yield real_lows(timeline, room, self._duration).total().at_least(wanted)

    @cached_property
    def hosts(self) -> Mask:
        """Those on which any of the needs could be placed."""
        hosts: Mask = np.any([self._room(self.vacant, need) for need in self.needs], axis=0)
        return hosts

    @cached_property
    def idle(self) -> Lows:
        """1 where stock Blazar finds no reservation on one of those hosts."""
        seen = self.timeline.seen
        assert seen
        idle = (seen.free[ANY_CLAIM] == 0) & self.hosts[seen.host_of]
        return seen_lows(self.timeline, idle.astype(np.int64), self._duration)

    def left_by(self, taker: int, loser: int) -> Ints:
        """The most room that one need can find on each host once another has any part of it."""
        if (taker, loser) not in self._left:
            touched = self.vacant.after(self.needs[taker], np.ones(len(self.timeline.fleet), int))
            self._left[taker, loser] = self._room(touched, self.needs[loser])
        return self._left[taker, loser]

    def _room(self, window: Window, need: Need) -> Ints:
        if self.timeline.seen and need.kind is not Kind.HOST:
            return window.seen_room(need)
        return window.room(need)

    def _displacement(self, taker: int, loser: int) -> Minutes | None:
        timeline, takes, loses = self.timeline, self.needs[taker], self.needs[loser]
        # Blazar does not count one lease of a booking against the cleaning time of the next.
        adds_up = not (timeline.seen and timeline.cleaning)
        if self.supplies[taker] is self.supplies[loser] and adds_up:
            return self.supplies[loser].total.at_least(takes.count + loses.count)
        if loses.kind is Kind.HOST:
            return None
        if takes.kind is Kind.HOST:
            return self._beside_whole_hosts(taker, loser)
        if not timeline.seen:
            return self._on_shared_hosts(taker, loser)
        if self.left_by(taker, loser).any() or self.left_by(loser, taker).any():
            return None
        return self._on_other_hosts(taker, loser)

    def _on_shared_hosts(self, taker: int, loser: int) -> Minutes:
        """Each instance takes its share of whichever class limits the loser in a segment."""
        takes, loses, fleet = self.needs[taker], self.needs[loser], self.timeline.fleet
        usable = np.flatnonzero(self.supplies[taker].room > 0)
        room, amounts = self.supplies[loser].room[usable], dict(fleet.fit(takes).amounts)
        lost = np.zeros_like(room)
        for row, amount in fleet.fit(loses).amounts:
            if share := amounts.get(row, 0) // amount:
                limits = self.timeline.real.free[row, usable] // amount == room
                np.maximum(lost, limits * share, out=lost)
        least = int(lost.min(initial=MOST_ON_A_HOST)) * takes.count
        return self.supplies[loser].total.at_least(loses.count + least)

    def _on_other_hosts(self, taker: int, loser: int) -> Minutes:
        """The taker's hosts are lost whole, at no better a rate than some segment offers."""
        taken, lost = self.supplies[taker].room, self.supplies[loser].room
        usable = np.flatnonzero(taken > 0)
        rate = (lost[usable] / taken[usable]).min(initial=MOST_ON_A_HOST)
        least = math.floor(rate * self.needs[taker].count)
        return self.supplies[loser].total.at_least(self.needs[loser].count + least)

    def _beside_whole_hosts(self, taker: int, loser: int) -> Minutes | None:
        """At best, whole hosts come first from those that instances cannot use in full."""
        takes, loses = self.needs[taker], self.needs[loser]
        whole, instances = self.supplies[taker], self.supplies[loser]
        room = np.minimum(self._room(self.vacant, loses), instances.enough)
        contested = (room > 0) & self.timeline.fleet.fit(takes).suitable
        # An idle host that is closed for maintenance still has room as far as Blazar can see.
        if not contested.any() or (self.timeline.seen and self.timeline.has_maintenance):
            return None
        idle = (self.idle if self.timeline.seen else whole.by_host).on(contested).total()
        times = in_order(whole.total.times, instances.total.times, idle.times)
        taken = np.maximum(takes.count - whole.total.at(times) + idle.at(times), 0)
        left = instances.total.at(times) - taken * room[contested].min()
        return Steps(times, left).at_least(loses.count)
