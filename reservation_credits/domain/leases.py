"""A lease as its site reports it."""

import enum
from dataclasses import dataclass

from reservation_credits.domain.needs import Need, Placement
from reservation_credits.domain.spans import Span


class Phase(enum.StrEnum):
    CREATING = "creating"
    WAITING = "waiting"
    RUNNING = "running"
    OVER = "over"
    DEAD = "dead"  # it never started, and never will


@dataclass(frozen=True, slots=True)
class Reservation:
    id: str
    need: Need
    hosts: Placement
    never_started: bool = False  # though the rest of its lease may have


@dataclass(frozen=True, slots=True)
class Lease:
    id: str
    name: str
    project_id: str
    user_id: str
    span: Span  # from when it really starts, which its owner can make earlier than its date
    reservations: tuple[Reservation, ...]  # only those of hosts and instances
    phase: Phase = Phase.WAITING
    changing: bool = False  # Blazar is in the middle of something, so the rest may be half done
    stuck: bool = False  # it has been in the middle of something for too long
    degraded: bool = False
    has_extras: bool = False  # it also reserves other things, such as floating IPs
    created_at: float | None = None
    ended_at: float | None = None

    @property
    def has_started(self) -> bool:
        return self.phase in (Phase.RUNNING, Phase.OVER)

    @property
    def has_all_hosts(self) -> bool:
        return all(sum(r.hosts.values()) >= r.need.count for r in self.reservations)

    def has(self, reservation_id: str | None) -> bool:
        return any(reservation.id == reservation_id for reservation in self.reservations)
