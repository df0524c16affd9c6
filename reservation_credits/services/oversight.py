"""What admins see of the hosts, and of anything that is wrong on them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from reservation_credits.domain.bookings import Booking, Status, Trouble
from reservation_credits.domain.capacity.overbooking import overbooked_segments
from reservation_credits.domain.capacity.timeline import Placer
from reservation_credits.domain.needs import Claim
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import DAY, Span
from reservation_credits.services.core import Core

_REMEMBERED = 30 * DAY  # after its booking has ended
_TROUBLES = {
    Trouble.UNCHECKED: "A lease was made without passing the hook, and has been charged.",
    Trouble.DEGRADED: "Blazar reports an error in a lease, or that it has lost hosts.",
    Trouble.STUCK: "Blazar never finished working on a lease; it needs mending by hand.",
}


@dataclass(frozen=True, slots=True)
class Problem:
    kind: str
    site: str
    detail: str
    span: Span
    booking_ids: list[str]
    host: str | None = None


def problems(core: Core, site_name: str) -> list[Problem]:
    with core.store.read() as records:
        site = core.site(site_name, records)
        live = records.bookings.claiming(site_name)
        troubled = records.bookings.troubled(site_name)
    return [
        *_host_problems(site, live, core.minute()),
        *(
            Problem(b.trouble, site_name, _TROUBLES[b.trouble], b.span, [b.id])
            for b in troubled
            if b.trouble
            and (b.claims or b.status is Status.ENDED)
            and b.span.end > core.minute() - _REMEMBERED
        ),
    ]


def _host_problems(site: Site, live: list[Booking], now: int) -> Iterator[Problem]:
    by_host: dict[str, list[tuple[str, Claim]]] = defaultdict(list)
    for booking in live:
        for claim in booking.firm_claims:
            for host_id in claim.hosts:
                by_host[host_id].append((booking.id, claim))

    pending = [claim for booking in site.unsettled for claim in booking.pending_claims]
    for host_id, span, classes in overbooked_segments(site.timeline.changed(removed=pending), now):
        ids = sorted({id_ for id_, claim in by_host[host_id] if claim.span.overlaps(span)})
        detail = f"The bookings need more {' and '.join(classes)} than there is."
        yield Problem("overbooked", site.name, detail, span, ids, site.hosts[host_id].name)

    for each in site.hosts.values() if site.timeline.placer is Placer.BLAZAR else ():
        if moved := sorted(name for name, resource in each.resources.items() if resource.drift):
            detail = f"Blazar's copy of its {' and '.join(moved)} is out of date; enrol it again."
            yield Problem("drifted", site.name, detail, Span(now, now + 1), [], each.name)

    for host_id, claims in by_host.items():
        host = site.hosts.get(host_id)
        if host is None or not host.reservable:
            detail = f"The host {'has failed' if host else 'has left'}, but still has bookings."
            span = Span(now, max(claim.span.end for _, claim in claims))
            ids = sorted({id_ for id_, _ in claims})
            yield Problem("host_lost", site.name, detail, span, ids, host.name if host else host_id)
