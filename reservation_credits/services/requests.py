"""Requests for capacity as users make them, and what they mean at a site."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reservation_credits.domain.capacity.timeline import Placer
from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.inventory import Flavor, find_flavor
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.domain.offers import Wish
from reservation_credits.domain.site_rules import HORIZON
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute, Span, spoken

# An offer that starts now is still good after its reader has thought for this many minutes.
LATE_START = 5


class UnknownFlavor(InvalidInput):
    def __init__(self, field: str, name: str) -> None:
        super().__init__(field, f"there is no flavor {name!r}")


@dataclass(frozen=True, slots=True)
class Request:
    """Its needs name their flavors, but do not yet say what those are."""

    needs: tuple[Need, ...]
    start: Minute | None = None
    end: Minute | None = None
    duration: int | None = None
    deadline: Minute | None = None
    site: str | None = None

    def wish(self, site: Site, project_id: str, now: Minute) -> Wish:
        flavors = site.flavors_for(project_id)
        needs = tuple(resolved(n, flavors, f"items[{at}]") for at, n in enumerate(self.needs))
        if site.timeline.placer is Placer.BLAZAR and any(n.affinity is not None for n in needs):
            raise InvalidInput("items", "affinity needs this service's plugin in Blazar")
        span = span_from(self.start, self.end, self.duration, now)
        if self.deadline is not None and self.deadline < span.end:
            raise InvalidInput("deadline", f"the booking could end on {spoken(span.end)} at best")
        return Wish(needs, span, self.deadline)


def resolved(need: Need, flavors: Sequence[Flavor], field: str) -> Need:
    if need.kind is not Kind.FLAVOR:
        return need
    if not (flavor := find_flavor(flavors, need.flavor or "")):
        raise UnknownFlavor(f"{field}.flavor", need.flavor or "")
    return Need.of(flavor, need.count, need.affinity)


def span_from(start: Minute | None, end: Minute | None, duration: int | None, now: Minute) -> Span:
    if start is not None and start < now - LATE_START:
        raise InvalidInput("start", f"{spoken(start)} is in the past")
    if (end is None) == (duration is None):
        raise InvalidInput("end", "give either end or duration_minutes")
    start = max(start or now, now)
    return checked(Span(start, start + (duration or 0) if end is None else end), now)


def checked(span: Span, now: Minute) -> Span:
    if span.start >= now + HORIZON:
        raise InvalidInput("start", "a booking must end within 5 years from now")
    if span.end < now or span.start < span.end == now:
        raise InvalidInput("end", f"{spoken(span.end)} is in the past")
    if not span.minutes:
        raise InvalidInput("end", "it must be at least a minute after the start")
    if span.end > now + HORIZON:
        raise InvalidInput("end", "a booking must end within 5 years from now")
    return span


@dataclass(frozen=True, slots=True)
class Amendment:
    """What to change about a booking. None leaves a thing as it is."""

    name: str | None = None
    start: Minute | None = None
    end: Minute | None = None
    duration: int | None = None
    needs: tuple[Need, ...] | None = None

    def span(self, current: Span, now: Minute) -> Span:
        if self.end is not None and self.duration is not None:
            raise InvalidInput("end", "give either end or duration_minutes")
        if self.start in (None, current.start):
            end = current.start + self.duration if self.duration else self.end
            return current if end is None else checked(replace(current, end=end), now)
        duration = self.duration or (current.minutes if self.end is None else None)
        return span_from(self.start, self.end, duration, now)

    def counts(self, current: Sequence[Need]) -> list[int]:
        if self.needs is None:
            return [need.count for need in current]
        if len(self.needs) != len(current) or not all(map(_is_same_thing, self.needs, current)):
            raise InvalidInput("items", "list the booking's own, in order; only counts can change")
        return [need.count for need in self.needs]


def _is_same_thing(asked: Need, current: Need) -> bool:
    if asked.kind is not Kind.HOST:
        return current.kind is not Kind.HOST and asked.flavor in (current.flavor, current.flavor_id)
    unstated = not (asked.conditions or asked.traits or asked.resources)
    same = replace(asked, count=current.count, at_most=current.at_most) == current
    return current.kind is Kind.HOST and (unstated or same)


def fingerprint(*request: object) -> str:
    return hashlib.sha256(repr(request).encode()).hexdigest()
