"""Random things that users and allocators do, with a plain record of what each should cost."""

import contextlib
import math
from collections import Counter
from dataclasses import replace

from reservation_credits.domain.amounts import ticks
from reservation_credits.domain.errors import Conflict, InvalidInput, NotAsAsked
from reservation_credits.domain.inventory import Inventory
from reservation_credits.services.credit import GrantTerms
from reservation_credits.services.requests import Amendment
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.tests.unit.properties import plain_credit, samples
from reservation_credits.tests.world import ALICE, BOB, T0, FixedSite, World


class History:
    def __init__(self, rng):
        self._rng = rng
        self.hosts = samples.hosts(rng, 3, 5)
        driver = FixedSite(Inventory(self.hosts, samples.FLAVORS))
        self._setup = SiteSetup("home", driver, cleaning=rng.choice((0, 0, 5)))
        self.world = World(self._setup)
        self._cases = self.world.use_cases
        self._tariff = plain_credit.PlainTariff(self._cases.prices.rates(None))
        self._grants = [
            self.world.grant(rng.choice((20, 200)), unit, T0, T0 + 900, caller.project_id)
            for unit in samples.UNITS
            for caller in (ALICE, BOB)
        ]
        self.bookings = {}
        self._bought = {}  # by booking, item and minute: each good and its price, oldest first

    @property
    def now(self):
        return int(self.world.clock.time() // 60)

    def another_process(self):
        return World(self._setup, store=self.world.store, clock=self.world.clock)

    def bill(self, booking_id):
        bill = Counter()
        for item in self._bought[booking_id]:
            for minute, goods in item.items():
                for _, price in goods:
                    bill.update({(unit, minute): amount for unit, amount in price.items()})
        return bill

    def step(self):
        acts = {
            self._grant: 2,
            self._change_grant: 2,
            self._revoke: 1,
            self._set_rate: 3,
            self._book: 6,
            self._change: 10,
            self._cancel: 1,
            self._wait: 3,
        }
        with contextlib.suppress(NotAsAsked, Conflict, InvalidInput):
            self._rng.choices(list(acts), acts.values())[0]()

    def _grant(self):
        rng, valid = self._rng, samples.span(self._rng, self.now - 20, 100, 300)
        unit, project = rng.choice(samples.UNITS), rng.choice((ALICE, BOB)).project_id
        amount = rng.randint(1, 3000) / 100
        self._grants.append(self.world.grant(amount, unit, valid.start, valid.end, project))

    def _change_grant(self):
        rng, valid = self._rng, samples.span(self._rng, self.now - 50, 100, 600)
        terms = (ticks(rng.randint(0, 60)), valid.start, valid.end)
        terms = GrantTerms(*(rng.choice((term, None)) for term in terms))
        self._cases.credit.set_terms("carol", rng.choice(self._grants), terms)

    def _revoke(self):
        self._cases.credit.revoke("carol", self._rng.choice(self._grants))

    def _set_rate(self):
        self._cases.prices.add_rate("admin", samples.rate(self._rng, self.now - 200))
        self._tariff = plain_credit.PlainTariff(self._cases.prices.rates(None))

    def _book(self):
        rng, span = self._rng, samples.span(self._rng, self.now, 60, 60)
        needs = [samples.need(rng, most=3) for _ in range(rng.choice((1, 1, 2)))]
        caller = rng.choice((ALICE, BOB))
        booking = self.world.book(*needs, start=span.start, minutes=span.minutes, caller=caller)
        self._bought[booking.id] = [{} for _ in needs]
        self._note(booking, needs, span.start, span.end)

    def _change(self):
        if not (booking := self._any_booking()):
            return
        rng, start, end = self._rng, booking.span.start, booking.span.end
        needs = [item.claim.need for item in booking.items]
        if rng.random() < 0.4:
            start = max(self.now, start + rng.randint(-30, 30))
        if rng.random() < 0.5:
            end += rng.randint(-20, 40)
        if rng.random() < 0.6:
            needs = [replace(need, count=rng.randint(1, need.count + 1)) for need in needs]
        amendment = Amendment(start=start, end=end, needs=tuple(needs))
        self._note(self._cases.bookings.change(ALICE, booking, amendment), needs, start, end)

    def _cancel(self):
        if booking := self._any_booking():
            self.bookings[booking.id] = self._cases.bookings.cancel(ALICE, booking)
            begun = math.ceil(self.world.clock.time() / 60)
            self._bought[booking.id] = [
                {minute: goods for minute, goods in item.items() if minute < begun}
                for item in self._bought[booking.id]
            ]

    def _wait(self):
        # Users must get the same answers whether or not the worker has kept up.
        wait = self._rng.choice((self.world.wait, lambda m: self.world.clock.sleep(m * 60)))
        wait(self._rng.choice((0.5, 1, 10, 25)))

    def _any_booking(self):
        live = [b for b in self.bookings.values() if b.claims and b.span.end >= self.now]
        return self._rng.choice(live) if live else None

    def _note(self, booking, needs, start, end):
        """Time that has passed stays as it was, and what a booking keeps, keeps its price."""
        self.bookings[booking.id] = booking
        for n, (item, need) in enumerate(zip(booking.items, needs, strict=True)):
            goods = plain_credit.goods(need, [h for h in self.hosts if h.id in item.claim.hosts])
            before, after = self._bought[booking.id][n], {}
            for minute in range(start, end):
                had = before.get(minute, [])
                after[minute] = had if minute < self.now else self._priced(goods, had, minute)
            self._bought[booking.id][n] = after

    def _priced(self, goods, had, minute):
        priced = []
        for good, count in Counter(goods).items():
            kept = [each for each in had if each[0] == good][:count]
            priced += kept + [(good, self._tariff.of_one(good, minute))] * (count - len(kept))
        return priced
