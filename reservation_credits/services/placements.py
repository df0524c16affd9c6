"""Answers for the Blazar plugin, which fetches the hosts that were chosen at the hook."""

from dataclasses import replace

from reservation_credits.domain.bookings import Booking, Item, Stage
from reservation_credits.domain.errors import Conflict
from reservation_credits.domain.needs import Kind, Placement
from reservation_credits.services.core import Core
from reservation_credits.services.desk import Desk

_UNKNOWN = "The booking service has given up on that request; make it again."


class Placements:
    def __init__(self, core: Core) -> None:
        self._core = core

    def for_new(self, site: str, lease_id: str, key: str, position: int) -> Placement:
        """The hosts of a new lease's flavor reservation, counted among those of its kind."""
        for booking in self._core.site(site).unsettled:
            if items := _flavors_of(booking, lease_id):
                return _hosts_at(position, items)

        def bind(desk: Desk) -> Placement:
            for booking in desk.site.unsettled:
                change = booking.change
                if change and change.plugin_key == key and change.stage is Stage.SENT:
                    items = tuple(replace(item, lease_id=lease_id) for item in change.items)
                    bound = desk.save(
                        booking, replace(booking, change=replace(change, items=items))
                    )
                    return _hosts_at(position, _flavors_of(bound, lease_id))
            raise Conflict(_UNKNOWN)

        return self._core.at_desk(site, bind)

    def for_changed(self, site: str, lease_id: str, reservation_id: str) -> Placement:
        with self._core.store.read() as records:
            bookings = records.bookings.with_leases(site, [lease_id])
        for booking in bookings:
            wanted = (
                i for i in _flavors_of(booking, lease_id) if i.reservation_id == reservation_id
            )
            if item := next(wanted, None) or booking.item_with(reservation_id):
                return item.claim.hosts
        raise Conflict(_UNKNOWN)


def _hosts_at(position: int, items: list[Item]) -> Placement:
    if position >= len(items):
        raise Conflict(_UNKNOWN)
    return items[position].claim.hosts


def _flavors_of(booking: Booking, lease_id: str) -> list[Item]:
    if not booking.change or booking.change.stage is not Stage.SENT:
        return []
    items = (item for item in booking.change.items if item.lease_id == lease_id)
    return [item for item in items if item.claim.need.kind is Kind.FLAVOR]
