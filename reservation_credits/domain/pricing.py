"""The price of a claim. It is fixed when booked; only what is added pays the rates of the day."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from reservation_credits.domain.amounts import Cost
from reservation_credits.domain.inventory import Host
from reservation_credits.domain.needs import Claim, Kind
from reservation_credits.domain.rates import Tariff
from reservation_credits.domain.spans import Minute, Span, split


@dataclass(frozen=True, slots=True)
class Tranche:
    """Identical instances or hosts that were bought together, for a span at one price."""

    shape: str
    count: int
    span: Span
    each_per_minute: Cost


@dataclass(frozen=True, slots=True)
class _Goods:
    flavor: str | None
    resources: Mapping[str, int]
    count: int
    whole_host: bool = False


def price(claim: Claim, hosts: Mapping[str, Host], tariff: Tariff) -> tuple[Tranche, ...]:
    return tuple(
        tranche
        for shape, goods in _goods(claim, hosts).items()
        for tranche in _buy(shape, goods, claim.span, tariff)
    )


def reprice(
    bought: Sequence[Tranche],
    served: Span,
    before: Claim,
    claim: Claim,
    hosts: Mapping[str, Host],
    tariff: Tariff,
) -> tuple[Tranche, ...]:
    """The price of a changed claim. The minutes in `served` have passed and stay as they were."""
    tranches = list(clipped(bought, served.within(claim.span)))
    edges = [edge for t in bought for edge in (t.span.start, t.span.end)]
    rest = claim.span.outside(served) if served.minutes else [claim.span]
    wanted = _goods(claim, hosts)
    # A host keeps the price that it has, even if it was healed or its inventory has changed since.
    kept = dict.fromkeys(claim.hosts.keys() & before.hosts.keys(), 1)
    loyal = _goods(replace(claim, hosts=kept), hosts) if claim.need.kind is Kind.HOST else {}
    for span in (piece for part in rest for piece in split(part, edges)):
        spare = [replace(t, span=span) for t in bought if span.start in t.span]
        alike = {s: _take(spare, goods.count, shape=s) for s, goods in wanted.items()}
        for shape, goods in wanted.items():
            reused = alike[shape]
            if shape in loyal:
                reused += _take(spare, loyal[shape].count - sum(t.count for t in reused))
            tranches += reused
            if lacking := goods.count - sum(t.count for t in reused):
                tranches += _buy(shape, replace(goods, count=lacking), span, tariff)
    return _joined(tranches)


def _take(spare: list[Tranche], count: int, shape: str | None = None) -> list[Tranche]:
    """Remove up to `count` from the spare tranches, the earliest bought first."""
    taken = []
    for n, tranche in enumerate(spare):
        if shape in (None, tranche.shape) and (some := min(count, tranche.count)) > 0:
            taken.append(replace(tranche, count=some))
            spare[n] = replace(tranche, count=tranche.count - some)
            count -= some
    return taken


def clipped(tranches: Iterable[Tranche], span: Span) -> tuple[Tranche, ...]:
    return tuple(replace(t, span=t.span.within(span)) for t in tranches if t.span.overlaps(span))


def total(tranches: Iterable[Tranche]) -> Cost:
    cost: Cost = {}
    for tranche in tranches:
        for unit, each in tranche.each_per_minute.items():
            cost[unit] = cost.get(unit, 0) + each * tranche.count * tranche.span.minutes
    return cost


def _goods(claim: Claim, hosts: Mapping[str, Host]) -> dict[str, _Goods]:
    need = claim.need
    if need.kind is not Kind.HOST:
        goods = _Goods(need.flavor, need.resources, claim.count)
        return {_shape(need.flavor, need.resources): goods} if goods.count else {}
    sizes = Counter(hosts[h].size for h in claim.hosts if h in hosts)
    return {
        _shape(None, dict(size)): _Goods(None, dict(size), n, whole_host=True)
        for size, n in sizes.items()
    }


def _shape(flavor: str | None, resources: Mapping[str, int]) -> str:
    return " ".join([flavor or "", *(f"{name}={n}" for name, n in sorted(resources.items()))])


def _buy(shape: str, goods: _Goods, span: Span, tariff: Tariff) -> Iterator[Tranche]:
    for part in split(span, tariff.changes):
        each = tariff.per_minute(
            goods.flavor, goods.resources, part.start, whole_host=goods.whole_host
        )
        yield Tranche(shape, goods.count, part, each)


def _joined(tranches: Iterable[Tranche]) -> tuple[Tranche, ...]:
    """Merge tranches that continue one another, so that many changes leave a short list."""
    joined: list[Tranche] = []
    ending: dict[tuple[str, int, Minute], int] = {}
    for tranche in tranches:
        at = ending.pop((tranche.shape, tranche.count, tranche.span.start), None)
        if (
            at is not None
            and joined[at].each_per_minute == tranche.each_per_minute
            # What was bought first stays first, since a cut in numbers drops the last.
            and not any(t.span.overlaps(tranche.span) for t in joined[at + 1 :])
        ):
            joined[at] = replace(tranche, span=Span(joined[at].span.start, tranche.span.end))
        else:
            at = len(joined)
            joined.append(tranche)
        ending[tranche.shape, tranche.count, tranche.span.end] = at
    return tuple(joined)
