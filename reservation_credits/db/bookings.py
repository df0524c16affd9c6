"""Bookings, and the leases that they have had."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import msgspec
import sqlalchemy as sa

from reservation_credits.db.queries import Queries, Select, in_chunks, matching
from reservation_credits.db.tables import bookings, leases
from reservation_credits.domain.bookings import Booking, Status
from reservation_credits.domain.needs import Claim
from reservation_credits.domain.spans import Span
from reservation_credits.services.store import Footprint, Page

_encode = msgspec.json.Encoder().encode
_decode_booking = msgspec.json.Decoder(Booking).decode
_decode_claims = msgspec.json.Decoder(list[Claim]).decode

_BOOKINGS = sa.select(bookings.c.document)
_ONE = _BOOKINGS.where(bookings.c.id == sa.bindparam("id"))
_MANY = _BOOKINGS.where(bookings.c.id.in_(sa.bindparam("ids")))
_AT_SITE = bookings.c.site == sa.bindparam("site")
# Whatever has claims, or may soon have, is due at some time.
_LIVE = sa.and_(_AT_SITE, bookings.c.due.is_not(None))
_DUE = (
    _BOOKINGS.where(_AT_SITE, bookings.c.due <= sa.bindparam("now"))
    .order_by(bookings.c.due)
    .limit(sa.bindparam("most"))
)
_WITH_LEASES = _BOOKINGS.join(leases).where(_AT_SITE, leases.c.lease_id.in_(sa.bindparam("ids")))
_FOOTPRINTS = sa.select(
    bookings.c.id,
    bookings.c.generation,
    bookings.c.claims,
    sa.case((bookings.c.unsettled, bookings.c.document)),
)
_ALL_FOOTPRINTS = _FOOTPRINTS.where(_LIVE)
_NEW_FOOTPRINTS = _FOOTPRINTS.where(_AT_SITE, bookings.c.generation > sa.bindparam("after"))
_INSERT = bookings.insert().inline()
_UPDATE = bookings.update().where(bookings.c.id == sa.bindparam("booking_id"))
_POSTPONE = _UPDATE.where(bookings.c.generation == sa.bindparam("seen"))


class SqlBookings(Queries):
    def get(self, booking_id: str) -> Booking | None:
        return next(iter(self._read(_ONE, id=booking_id)), None)

    def get_many(self, booking_ids: Collection[str]) -> list[Booking]:
        return [b for ids in in_chunks(booking_ids) for b in self._read(_MANY, ids=ids)]

    def find(
        self,
        page: Page | None = None,
        *,
        statuses: Collection[Status] = (),
        lease_id: str | None = None,
        **columns: str | bool | None,
    ) -> list[Booking]:
        query = matching(_BOOKINGS, bookings, **columns)
        if statuses:
            query = query.where(bookings.c.status.in_([status.value for status in statuses]))
        if lease_id is not None:
            query = query.join(leases).where(leases.c.lease_id == lease_id)
        return self._read(self._paged(query, bookings, page))

    def claiming(self, site: str, span: Span | None = None) -> list[Booking]:
        query = _BOOKINGS.where(_LIVE)
        if span:
            query = query.where(
                bookings.c.start_minute < span.end, bookings.c.end_minute > span.start
            )
        return self._read(query, site=site)

    def troubled(self, site: str) -> list[Booking]:
        query = _BOOKINGS.where(_AT_SITE, bookings.c.trouble.is_not(None))
        return self._read(query.order_by(bookings.c.seq), site=site)

    def due(self, site: str, now: float, limit: int) -> list[Booking]:
        return self._read(_DUE, site=site, now=now, most=limit)

    def with_leases(self, site: str, lease_ids: Collection[str]) -> list[Booking]:
        chunks = (self._read(_WITH_LEASES, site=site, ids=ids) for ids in in_chunks(lease_ids))
        return list({booking.id: booking for chunk in chunks for booking in chunk}.values())

    def lease_ids_of(self, booking_id: str) -> set[str]:
        query = sa.select(leases.c.lease_id).where(leases.c.booking_id == booking_id)
        return set(self._run(query).scalars())

    def known_lease_ids(self, site: str) -> set[str]:
        query = sa.select(leases.c.lease_id).join(bookings).where(_AT_SITE)
        return set(self._run(query, {"site": site}).scalars())

    def footprints(self, site: str, after_generation: int | None) -> Iterator[Footprint]:
        query = _ALL_FOOTPRINTS if after_generation is None else _NEW_FOOTPRINTS
        rows = self._run(query, {"site": site, "after": after_generation})
        for booking_id, generation, claims, document in rows:
            yield Footprint(
                booking_id,
                generation,
                _decode_claims(claims) if claims else (),
                _decode_booking(document) if document else None,
            )

    def save(self, changes: Sequence[tuple[Booking | None, Booking]]) -> None:
        new, changed, links = [], [], []
        for before, booking in changes:
            lease_ids = _lease_ids(booking)
            if before is None:
                new.append(_row(booking) | {"id": booking.id})
            else:
                changed.append(_row(booking) | {"booking_id": booking.id})
                if lease_ids := lease_ids - _lease_ids(before):
                    lease_ids -= self.lease_ids_of(booking.id)
            links += [{"lease_id": id_, "booking_id": booking.id} for id_ in lease_ids]
        for statement, rows in ((_INSERT, new), (_UPDATE, changed), (leases.insert(), links)):
            if rows:
                self._run(statement, rows)

    def postpone(self, booking: Booking, due: float | None) -> None:
        self._run(_POSTPONE, {"booking_id": booking.id, "seen": booking.generation, "due": due})

    def _read(self, query: Select, **parameters: object) -> list[Booking]:
        return [_decode_booking(document) for (document,) in self._run(query, parameters)]


def _lease_ids(booking: Booking) -> set[str]:
    pending = booking.change.items if booking.change else ()
    return {i.lease_id for i in (*booking.items, *pending, *booking.leftovers) if i.lease_id}


def _row(booking: Booking) -> dict[str, Any]:
    claims = booking.claims
    return {
        "site": booking.site,
        "project_id": booking.project_id,
        "user_id": booking.user_id,
        "name": booking.name,
        "origin": booking.origin.value,
        "status": booking.status.value,
        "start_minute": booking.span.start,
        "end_minute": booking.span.end,
        "trouble": booking.trouble and booking.trouble.value,
        "due": booking.due,
        "generation": booking.generation,
        "unsettled": booking.is_unsettled,
        "claims": _encode(claims).decode() if claims else None,
        "document": _encode(booking).decode(),
    }
