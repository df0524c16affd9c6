"""One transaction on one site, in which a booking and its payment change together."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from reservation_credits.domain.account import Account, held_by_grant
from reservation_credits.domain.bookings import Booking, Origin, Status
from reservation_credits.domain.buyer import Buyer
from reservation_credits.domain.errors import SiteUnavailable
from reservation_credits.domain.ledger import Entry, Grant
from reservation_credits.domain.mirror import Mirror
from reservation_credits.domain.needs import Claim
from reservation_credits.domain.pricing import Tranche
from reservation_credits.domain.rates import FREE
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute
from reservation_credits.services.allowances import allowances
from reservation_credits.services.store import Records, SiteRecord

_REASONS = {
    Status.ENDED: "Ended early",
    Status.CANCELLED: "Cancelled",
    Status.FAILED: "Failed",
}


class Desk:
    def __init__(
        self,
        records: Records,
        record: SiteRecord,
        site: Site,
        now: float,
        exempt_projects: Collection[str],
        *,
        has_leases: bool,
    ) -> None:
        self.records = records
        self.record = record
        self.site = site
        self.now = now
        self.minute = int(now // 60)
        self.generation = record.generation + 1
        self.has_leases = has_leases
        self.saved: list[tuple[Booking | None, Booking]] = []
        self.accounts: list[Account] = []
        self._exempt_projects = exempt_projects
        self._in_timeline = 0  # how many of those saved
        self._grants: dict[str, dict[str, Grant]] = {}  # by project, as they now stand
        self._grants_since: dict[str, Minute] = {}

    def require_enabled(self) -> None:
        if not self.record.enabled:
            raise SiteUnavailable(f"Site {self.site.name} is disabled and takes no bookings.")

    def disregard(self, claims: Sequence[Claim]) -> None:
        self.site = replace(self.site, timeline=self.site.timeline.changed(removed=claims))

    def catch_up(self) -> None:
        """Put what has been saved at this desk into the site's timeline."""
        if changes := self.saved[self._in_timeline :]:
            added = [claim for _, after in changes for claim in after.claims]
            removed = [claim for before, _ in changes if before for claim in before.claims]
            self.site = replace(self.site, timeline=self.site.timeline.changed(added, removed))
            self._in_timeline = len(self.saved)

    def booking(self, booking_id: str) -> Booking | None:
        saved = (after for _, after in reversed(self.saved) if after.id == booking_id)
        return next(saved, None) or self.records.bookings.get(booking_id)

    def buyer(self, project_id: str, user_id: str, booking: Booking | None = None) -> Buyer:
        """The project as it would stand if the booking's hold were released."""
        past = self._past(booking)
        held = held_by_grant(past)
        grants = [
            replace(grant, held=grant.held - held[grant.id]) if grant.id in held else grant
            for grant in self._grants_of(project_id, booking)
        ]
        left = allowances(self.records, grants, user_id, booking, self.saved)
        return Buyer(project_id, grants, project_id in self._exempt_projects, past, left)

    def mirror(self, project_id: str, origin: Origin | None = None) -> Mirror:
        free = project_id in self._exempt_projects or origin is Origin.MAINTENANCE
        return Mirror(self.site.hosts, FREE if free else self.site.tariff.lenient, self.now)

    def hold(self, before: Booking | None, booking: Booking) -> Booking:
        """Save a booking with a change on its way, and hold what that would cost."""
        assert booking.change
        price = _price_of_change(booking)
        held = _price_of_change(before) if before and before.change else []
        if price != held and _costs([*price, *held]):
            account = self._account(booking, booking.change.actor, price)
            account.hold(booking.id, price, self._past(before), "Awaiting the cloud")
            self._record(account)
        return self.save(before, booking)

    def settle(
        self, before: Booking | None, booking: Booking, actor: str, *, may_owe: bool = False
    ) -> Booking:
        """Save a booking, release its hold, and charge or refund whatever its price has moved."""
        price = booking.price
        paid = before.price if before else []
        held = _price_of_change(before) if before and before.change else []
        if (before and before.change) or (price != paid and _costs([*price, *paid])):
            first = before is None or not before.status.is_running
            reason = _REASONS.get(booking.status, "Booked" if first else "Changed")
            account = self._account(booking, actor, [*price, *paid, *held])
            account.pay(booking.id, price, self._past(before), reason, may_owe=may_owe)
            self._record(account)
        return self.save(before, booking)

    def save(self, before: Booking | None, booking: Booking) -> Booking:
        if booking == before:
            self.records.bookings.postpone(
                booking, booking.next_due(self.now, has_leases=self.has_leases)
            )
            return booking
        stamped = replace(booking, updated_at=self.now, generation=self.generation)
        stamped = replace(stamped, due=stamped.next_due(self.now, has_leases=self.has_leases))
        self.saved.append((before, stamped))
        return stamped

    def close(self) -> None:
        """Write everything. A desk pays for any one booking only once."""
        if self.accounts:
            grants = {g.id: g for account in self.accounts for g in account.changed_grants}
            entries = [entry for account in self.accounts for entry in account.entries]
            self.records.ledger.record([*grants.values()], entries)
        if self.saved:
            self.records.bookings.save(self.saved)
            self.records.sites.advance(self.record)

    def _past(self, booking: Booking | None) -> list[Entry]:
        return self.records.ledger.entries_of_bookings([booking.id]) if booking else []

    def _grants_of(
        self, project_id: str, booking: Booking | None, price: Iterable[Tranche] = ()
    ) -> list[Grant]:
        """Lock the grants that have not expired, and any that did since the booking began."""
        starts = [booking.span.start] if booking else []
        since = min([self.minute, *starts, *(tranche.span.start for tranche in price)])
        if self._grants_since.get(project_id, since + 1) > since:
            stored = self.records.ledger.grants_of(project_id, since, lock=True)
            known = self._grants.get(project_id, {})
            self._grants[project_id] = {grant.id: grant for grant in stored} | known
            self._grants_since[project_id] = since
        return [*self._grants[project_id].values()]

    def _account(self, booking: Booking, actor: str, price: Iterable[Tranche]) -> Account:
        grants = self._grants_of(booking.project_id, booking, price)
        return Account(
            booking.project_id, grants, actor, self.now, user_id=booking.user_id, site=booking.site
        )

    def _record(self, account: Account) -> None:
        if account.entries:
            self.accounts.append(account)
            self._grants[account.project_id] = dict(account.grants)


def _price_of_change(booking: Booking) -> list[Tranche]:
    assert booking.change
    return [tranche for item in booking.change.items for tranche in item.price]


def _costs(price: Iterable[Tranche]) -> bool:
    return any(tranche.each_per_minute for tranche in price)
