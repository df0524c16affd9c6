"""A random, partly booked world, beside a plain account of the same."""

from reservation_credits.domain.inventory import Inventory
from reservation_credits.domain.needs import Kind
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.tests.unit.properties import plain_credit, samples
from reservation_credits.tests.unit.properties.plain_cloud import PlainCloud
from reservation_credits.tests.world import BOB, T0, FixedSite, World

# Later starts only repeat what these show, since the allowed ends come every two hours.
_LAST_NEW_START = samples.CALM + 140


class Situation:
    """Alice pays for what she books. Bob, who is exempt, has booked before her."""

    def __init__(self, rng, sites=("home",), rankings=None):
        self.rules = {name: samples.rules(rng) for name in sites}
        self.clouds = {
            name: PlainCloud(samples.hosts(rng), rng.choice((0, 0, 7)), T0) for name in sites
        }
        earlier = World(*self._setups({}), exempt=[BOB.project_id])
        for name in sites:
            self._fill(rng, earlier, name)
        self.world = World(*self._setups(self.rules), store=earlier.store, rankings=rankings)
        prices = self.world.use_cases.prices
        for _ in range(rng.choice((0, 1, 3))):
            prices.add_rate("admin", samples.rate(rng))
        self.tariff = plain_credit.PlainTariff(prices.rates(None))
        self.grants = list(self._grants(rng))

    def allows(self, site, start, end):
        rules = self.rules[site]
        ends = [time.hour * 60 + time.minute for time in rules.end_times]
        return (
            T0 <= start <= T0 + (rules.max_lead or start)
            and end - start <= (rules.max_duration or end)
            and (not ends or end % (24 * 60) in ends)
        )

    def is_open(self, site, needs, start, end):
        return self.allows(site, start, end) and self.clouds[site].fits(needs, start, end)

    def open_starts(self, site, needs, minutes, first):
        starts = range(first, max(first + 120, _LAST_NEW_START))
        return (t for t in starts if self.is_open(site, needs, t, t + minutes))

    def bill_of(self, site, claims):
        hosts, span = self.clouds[site].hosts, claims[0].span
        goods = [
            good
            for claim in claims
            for good in plain_credit.goods(claim.need, [h for h in hosts if h.id in claim.hosts])
        ]
        return self.tariff.bill(goods, span.start, span.end)

    def can_pay(self, site, needs, start, end):
        """For needs that fit and have a plain price. Whole hosts are the smallest free ones."""
        cloud, goods = self.clouds[site], []
        for need in needs:
            hosts = cloud.hosts if need.kind is Kind.HOST else ()
            free = [host for host in hosts if cloud.room(host, need, start, end)]
            free.sort(key=lambda host: sum(host.totals.values()))
            goods += plain_credit.goods(need, free[: need.count])
        return not plain_credit.shortfall(self.tariff.bill(goods, start, end), self.grants)

    def _setups(self, rules):
        for name, cloud in self.clouds.items():
            driver = FixedSite(Inventory(cloud.hosts, samples.FLAVORS))
            yield SiteSetup(
                name, driver, rules=rules.get(name, SiteRules()), cleaning=cloud.cleaning
            )

    def _fill(self, rng, world, site):
        cloud = self.clouds[site]
        for _ in range(rng.randint(3, 14)):
            need, span = samples.need(rng), samples.span(rng)
            if cloud.fits([need], span.start, span.end):
                booking = world.book(
                    need, start=span.start, minutes=span.minutes, caller=BOB, site=site
                )
                cloud.add(booking.items[0].claim)
        if rng.random() < 0.3:
            host, span = rng.choice(cloud.hosts), samples.span(rng)
            world.use_cases.maintenance.add(site, [host.id], span, "")
            cloud.close(host.id, span)

    def _grants(self, rng):
        for unit, usual in zip(samples.UNITS, (12, 2), strict=True):
            if rng.random() < 0.5:
                yield self.world.grant(usual * rng.choice((0.5, 1, 50, 50)), unit, T0, samples.CALM)
            for _ in range(rng.randint(0, 3)):
                valid = samples.span(rng, within=250, longest=240)
                yield self.world.grant(usual * rng.randint(1, 12) / 4, unit, valid.start, valid.end)


def has_plain_price(needs):
    """Beside other items, which whole hosts are given is a matter of choice, and so the price."""
    return len(needs) == 1 or all(need.kind is Kind.FLAVOR for need in needs)
