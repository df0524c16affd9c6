"""When a project can pay, where credit is tight and the price depends on the time or the hosts."""

import unittest

from reservation_credits.domain.amounts import ticks
from reservation_credits.domain.buyer import Buyer
from reservation_credits.domain.capacity.fleet import Fleet
from reservation_credits.domain.capacity.timeline import Timeline
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.needs import Claim, Kind, Need
from reservation_credits.domain.offers import Wish
from reservation_credits.domain.rates import Rate, Tariff
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import ALWAYS, Span
from reservation_credits.domain.verdict import Judge
from reservation_credits.tests.unit.properties import plain_credit, samples
from reservation_credits.tests.unit.properties.plain_cloud import PlainCloud
from reservation_credits.tests.unit.properties.seeded import seeded
from reservation_credits.tests.world import T0, flavor, host

PER_CORE = Rate("cpu-hours", ticks(1 / 60), ALWAYS, "VCPU")
STARTS = range(T0, T0 + 100)


def grants(rng, hours):
    """Adjoining ones, each too small for the whole booking, leave just a few starts between."""
    edges = sorted(rng.sample(range(T0, T0 + 130), 2))
    spans = Span(T0, edges[0]), Span(*edges), Span(rng.choice(edges), T0 + 130)
    amounts = (ticks(hours * rng.uniform(0.4, 1.1)) for _ in spans)
    return [
        Grant(str(n), "astro", "cpu-hours", span, next(amounts)) for n, span in enumerate(spans)
    ]


def site(timeline, rates):
    return Site("home", True, 1, SiteRules(), timeline, (), Tariff(rates))


class AffordingTest(unittest.TestCase):
    @seeded(60)
    def test_every_start_that_the_project_can_pay_for_is_found_and_no_other(self, rng):
        need, minutes = Need.of(flavor("core", VCPU=1), 1), rng.randint(1, 30)
        valid = samples.span(rng, within=100, longest=40)
        rates = [PER_CORE, Rate("cpu-hours", rng.choice((0, 300_000, 2_000_000)), valid, "VCPU")]
        buyer, tariff = Buyer("astro", grants(rng, minutes / 60)), plain_credit.PlainTariff(rates)
        bills = {t: tariff.bill(plain_credit.goods(need, ()), t, t + minutes) for t in STARTS}
        found = buyer.affordable_starts(
            site(Timeline.of(Fleet(())), rates),
            [Claim(need, Span(T0, T0 + minutes), {"a": 1})],
            Span(STARTS.start, STARTS.stop),
        )
        self.assertEqual(
            [t for t in STARTS if not plain_credit.shortfall(bills[t], buyer.grants)],
            [t for span in found for t in range(span.start, span.end)],
        )

    @seeded(60)
    def test_whole_hosts_of_unlike_sizes_are_found_whenever_they_can_be_paid_for(self, rng):
        hosts = [host(f"h{n}", VCPU=rng.choice((2, 3, 5))) for n in range(5)]
        need, minutes = Need(Kind.HOST, rng.randint(1, 3)), rng.randint(1, 20)
        cloud, tariff = PlainCloud(hosts, 0, T0), plain_credit.PlainTariff([PER_CORE])
        claims = [
            Claim(Need(Kind.HOST, 1), samples.span(rng, since, 20, 40), {each.id: 1})
            for each in hosts
            for since in (T0, T0 + 60)
        ]
        for claim in claims:
            cloud.add(claim)
        buyer = Buyer("astro", grants(rng, 4 * need.count * minutes / 60))

        def can_pay(start):
            free = [each for each in hosts if cloud.room(each, need, start, start + minutes)]
            given = sorted(free, key=lambda each: each.totals["VCPU"])[: need.count]
            bill = tariff.bill(plain_credit.goods(need, given), start, start + minutes)
            return len(given) == need.count and not plain_credit.shortfall(bill, buyer.grants)

        there = site(Timeline.of(Fleet(hosts)).changed(claims), [PER_CORE])
        judge = Judge(there, buyer, Wish((need,), Span(T0, T0 + minutes)), T0)
        starts = list(filter(can_pay, STARTS)) or [None]
        for search, start in (
            (judge.earliest_affordable, starts[0]),
            (judge.latest_affordable, starts[-1]),
        ):
            slot = search(STARTS[0], STARTS[-1])
            self.assertEqual(start, slot and slot[0].span.start)
