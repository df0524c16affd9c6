"""Awards beside what the hosts can supply, as they are and after a cut."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reservation_credits.domain import shares
from reservation_credits.domain.amounts import Cost, Ticks
from reservation_credits.domain.awards import Award, Terms
from reservation_credits.domain.inventory import Host, MaintenanceWindow
from reservation_credits.domain.reporting import even_share
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute, Span, split, stack


@dataclass(frozen=True, slots=True)
class Cut:
    percent: float = 0
    floor: Ticks = 0

    def applied_to(self, award: Award) -> Ticks:
        """An award is not cut below the floor, nor below what is already spent of it."""
        amount = award.terms.amount
        reduced = amount * round((100 - self.percent) * 10**4) // 10**6
        return min(amount, max(reduced, self.floor, award.committed))


@dataclass(frozen=True, slots=True)
class Period:
    unit: str
    span: Span
    supply: Ticks
    granted: Ticks
    after_cut: Ticks


@dataclass(frozen=True, slots=True)
class Comparison:
    periods: list[Period]
    awards: list[tuple[Terms, Ticks]]  # each with its amount after the cut


def compare(
    awards: Iterable[Award], cut: Cut, supplies: dict[Span, Counter[str]], unit: str | None
) -> Comparison:
    """A grant counts in each period by its share of the grant's time."""
    before: dict[str, Counter[Span]] = defaultdict(Counter)
    after: dict[str, Counter[Span]] = defaultdict(Counter)
    listed = []
    for award in awards:
        terms, reduced = award.terms, cut.applied_to(award)
        if unit not in (None, terms.unit) or not any(map(terms.span.overlaps, supplies)):
            continue
        if terms.amount > 0 and not award.is_revoked:
            listed.append((terms, reduced))
        for grant in award.grants:
            loss = grant.awarded * (terms.amount - reduced) // max(1, terms.amount)
            before[terms.unit][grant.span] += grant.amount
            after[terms.unit][grant.span] += max(0, grant.amount - loss)
    units = {*before, *(name for supply in supplies.values() for name in supply)}
    periods = [
        Period(
            name, span, supply[name], even_share(before[name], span), even_share(after[name], span)
        )
        for name in ([unit] if unit else sorted(units))
        for span, supply in supplies.items()
    ]
    return Comparison(periods, listed)


def of_site(site: Site, windows: Sequence[MaintenanceWindow], span: Span) -> Counter[str]:
    """What the site would charge if its hosts were full whenever they are in service."""
    closed: dict[str, list[tuple[Span, int]]] = defaultdict(list)
    for window in windows:
        for host_id in window.host_ids:
            closed[host_id].append((window.span, 1))
    kinds: dict[object, list[Host]] = defaultdict(list)
    for host in site.hosts.values():
        if host.reservable:
            kinds[shares.kind_of(host)].append(host)
    supply: Counter[str] = Counter()
    for hosts in kinds.values():
        outages = [outage for host in hosts for outage, _ in stack(closed.get(host.id, ()))]
        for part in split(span, site.tariff.changes):
            minutes = len(hosts) * part.minutes - sum(o.within(part).minutes for o in outages)
            for unit, each in _when_full(site, hosts[0], part.start).items():
                supply[unit] += each * minutes
    return supply


def _when_full(site: Site, host: Host, at: Minute) -> Cost:
    """In each unit, the better of selling its classes and filling it with one flavor."""
    tariff = site.tariff.lenient
    capacity = {name: resource.capacity for name, resource in host.resources.items()}
    best = Counter(tariff.per_minute(None, capacity, at, whole_host=True))
    for flavor in site.flavors:
        if share := shares.largest_share(host, flavor.resources, flavor.traits):
            price = tariff.per_minute(flavor.name, flavor.resources, at)
            best |= Counter({unit: each * int(1 / share) for unit, each in price.items()})
    return best
