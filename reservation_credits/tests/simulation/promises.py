"""The promises, checked from the database's rows and the model Blazar's own state."""

import json
from collections import Counter

from reservation_credits.domain.amounts import TICKS_PER_MINUTE
from reservation_credits.domain.needs import Kind

_UNSOUND_GRANTS = """
    select id from grants
    where amount - held - charged != (select total(amount) from entries where grant_id = grants.id)
       or held < 0 or (not is_debt and amount < held + charged)
"""
_STRAY_HOLDS = """
    select booking_id from entries where kind in ('hold', 'release')
    group by booking_id, grant_id having sum(amount) != 0
    except select id from bookings where unsettled
"""
_ACCEPTED = """
    select document ->> '$.items' from bookings where status in ('scheduled', 'active')
"""
_PAID = """
    select unit, -sum(amount) from entries
    where booking_id = ? and kind in ('charge', 'refund') group by unit having sum(amount) != 0
"""


class Promises:
    def __init__(self, database, blazar, clock):
        self._query = database.execute
        self._blazar = blazar
        self._clock = clock
        self._hosts = {host.id: host for host in blazar.inventory().hosts}
        self._checked = None

    def check_credit(self):
        assert not (found := self._query(_UNSOUND_GRANTS).fetchall()), f"unsound grants {found}"
        assert not (found := self._query(_STRAY_HOLDS).fetchall()), f"stray holds {found}"

    def check_capacity(self):
        """What has been accepted, here or on behalf of a user at Blazar's door, all fits."""
        accepted = {
            item["reservation_id"]
            for (items,) in self._query(_ACCEPTED)
            for item in json.loads(items)
            if item["status"] in ("scheduled", "active")
        }
        self._check_fit(lambda lease, reservation: reservation.id in accepted)

    def check_at_rest(self):
        """With the faults over, each usable lease is in one booking and has paid its price."""
        self._check_fit(lambda lease, reservation: True)
        assert not self._query("select id from bookings where unsettled").fetchall(), "unsettled"
        assert not self._query("select id from grants where held != 0").fetchall(), "credit held"
        usable = {
            reservation.id: (lease, reservation)
            for lease in self._blazar.stored.values()
            for reservation in lease.reservations
            if lease.status in ("PENDING", "ACTIVE")
        }
        stored = {r.id for lease in self._blazar.stored.values() for r in lease.reservations}
        for booking_id, document in self._query("select id, document from bookings").fetchall():
            items, owed = json.loads(document)["items"], Counter()
            for item in items:
                for tranche in item["price"]:
                    minutes = tranche["span"]["end"] - tranche["span"]["start"]
                    for unit, each in tranche["each_per_minute"].items():
                        owed[unit] += each * tranche["count"] * minutes
                if item["status"] in ("scheduled", "active"):
                    assert item["reservation_id"] in stored, f"{booking_id} pays for nothing"
                    if pair := usable.pop(item["reservation_id"], None):
                        self._check_item(item, *pair)
            assert owed == Counter(dict(self._query(_PAID, [booking_id]))), f"{booking_id} mispaid"
        assert not usable, f"unpaid leases {[lease.id for lease, _ in usable.values()]}"

    def _check_item(self, item, lease, reservation):
        claim = item["claim"]
        assert (claim["span"], claim["hosts"]) == (
            {"start": lease.start, "end": lease.end},
            reservation.hosts,
        ), f"{lease.id} is not mirrored"
        use = Counter()
        for host_id, count in reservation.hosts.items():
            use += self._use(reservation, host_id, count)
        last = [t for t in item["price"] if t["span"]["end"] == lease.end]
        for unit, name in (("cpu-hours", "VCPU"), ("gpu-hours", "CUSTOM_GPU")):
            per_minute = sum(t["count"] * t["each_per_minute"].get(unit, 0) for t in last)
            assert per_minute == use[name] * TICKS_PER_MINUTE, f"{lease.id} has the wrong price"
        paid = {m for t in item["price"] for m in range(t["span"]["start"], t["span"]["end"])}
        assert paid == set(range(lease.start, lease.end)), f"{lease.id} has unpaid minutes"

    def _check_fit(self, counts):
        now = self._clock.now // 60
        uses = [
            (host_id, max(lease.start, now), lease.end, count, reservation)
            for lease in self._blazar.stored.values()
            if lease.end > now and lease.has_events
            for reservation in lease.reservations
            if counts(lease, reservation)
            for host_id, count in reservation.hosts.items()
        ]
        if uses == self._checked:
            return
        self._checked = uses
        for host_id, minute, *_ in uses:
            total = Counter()
            for other_host, start, end, count, reservation in uses:
                if other_host == host_id and start <= minute < end:
                    total.update(self._use(reservation, host_id, count))
            excess = total - Counter(self._hosts[host_id].totals)
            assert not excess, f"{host_id} is over-booked by {excess} at {minute}"

    def _use(self, reservation, host_id, count):
        if reservation.need.kind is Kind.HOST:
            return Counter(self._hosts[host_id].totals)
        return Counter({name: n * count for name, n in reservation.need.resources.items()})
