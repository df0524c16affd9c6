"""This service's own notifications. A thread sends them, so a dead broker holds up no request."""

import atexit
import logging
import queue
import sys
import threading
from collections.abc import Callable
from typing import Any

import oslo_messaging
from oslo_config import cfg
from oslo_messaging import opts as messaging_options

from reservation_credits.domain.account import Account
from reservation_credits.domain.alerts import Alert
from reservation_credits.domain.amounts import hours
from reservation_credits.domain.bookings import Booking, Status
from reservation_credits.domain.credit_requests import CreditRequest, RequestStatus
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.spans import Span, moment_of

LOG = logging.getLogger(__name__)

_GROUP = "oslo_messaging_notifications"
_BACKLOG = 10_000
_FLUSH_SECONDS = 2
_VERSION = "1.0"


class SilentNotifier:
    def booking_changed(self, before: Booking | None, after: Booking) -> None: ...
    def grant_changed(self, action: str, grant: Grant) -> None: ...
    def balance_changed(self, account: Account) -> None: ...
    def request_changed(self, request: CreditRequest) -> None: ...
    def alert_raised(self, alert: Alert) -> None: ...
    def flush(self) -> None: ...


class BackgroundNotifier:
    def __init__(self, conf: cfg.ConfigOpts) -> None:
        conf.register_opts(dict(messaging_options.list_opts())[_GROUP], _GROUP)
        self._enabled = bool(set(conf[_GROUP].driver) - {"noop"})
        self._backlog: queue.Queue[Callable[[], object]] = queue.Queue(_BACKLOG)
        if self._enabled:
            try:
                transport = oslo_messaging.get_notification_transport(conf)
            except (oslo_messaging.MessagingException, ValueError):
                # The cause would quote the password.
                raise cfg.Error("transport_url is not the URL of a known kind of broker.") from None
            # -1 should mean for ever, but gives up at once if there is no connection yet.
            retry = sys.maxsize if conf[_GROUP].retry < 0 else conf[_GROUP].retry
            self._notifier = oslo_messaging.Notifier(transport, conf.prog, retry=retry)
            threading.Thread(target=self._send_for_ever, name="notifier", daemon=True).start()
            atexit.register(self.flush)

    def booking_changed(self, before: Booking | None, after: Booking) -> None:
        if not self._enabled or after.status is Status.CREATING:
            return
        if before is None or before.status is Status.CREATING:
            action = "failed" if after.status is Status.FAILED else "create"
        elif before.status is not after.status:
            action = after.status.value
        elif (before.name, before.span, before.cost) != (after.name, after.span, after.cost):
            action = "update"
        else:
            action = None
        if action:
            self._send(f"booking.{action}", lambda: _booking(after))
        if after.trouble and after.trouble is not (before and before.trouble):
            self._send("booking.problem", lambda: _booking(after) | {"problem": after.trouble})

    def grant_changed(self, action: str, grant: Grant) -> None:
        self._send(f"grant.{action}", lambda: _grant(grant))

    def balance_changed(self, account: Account) -> None:
        self._send("balance.update", lambda: _balance(account))

    def request_changed(self, request: CreditRequest) -> None:
        action = "create" if request.status is RequestStatus.PENDING else request.status.value
        self._send(f"request.{action}", lambda: _request(request))

    def alert_raised(self, alert: Alert) -> None:
        self._send(f"alert.{alert.kind}", lambda: _alert(alert))

    def flush(self) -> None:
        """Give the backlog a moment to go out before the process ends."""
        if self._enabled and not self._backlog.full():
            done = threading.Event()
            self._backlog.put(done.set)
            done.wait(_FLUSH_SECONDS)

    def _send(self, event: str, payload: Callable[[], dict[str, Any]]) -> None:
        if not self._enabled:
            return
        try:
            self._backlog.put_nowait(
                lambda: self._notifier.info({}, event, {"version": _VERSION, **payload()})
            )
        except queue.Full:
            LOG.warning("Dropped a %s notification, as the broker is not taking them", event)

    def _send_for_ever(self) -> None:
        while True:
            send = self._backlog.get()
            try:
                send()
            except Exception:
                LOG.exception("Could not send a notification")


def _span(span: Span) -> dict[str, str]:
    return {"start": _time(span.start), "end": _time(span.end)}


def _time(minute: int) -> str:
    return f"{moment_of(minute):%Y-%m-%dT%H:%M:%SZ}"


def _booking(booking: Booking) -> dict[str, Any]:
    fields = ("id", "name", "site", "project_id", "user_id", "origin", "status", "status_reason")
    return {
        **{field: str(getattr(booking, field)) for field in fields},
        **_span(booking.span),
        "cost": {unit: hours(amount) for unit, amount in booking.cost.items()},
        "lease_ids": booking.lease_ids,
    }


def _grant(grant: Grant) -> dict[str, Any]:
    fields = {field: getattr(grant, field) for field in ("id", "project_id", "unit", "reference")}
    return {**fields, **_span(grant.span), "amount": hours(grant.amount)}


def _request(request: CreditRequest) -> dict[str, Any]:
    fields = ("id", "project_id", "user_id", "justification", "decided_by", "reason")
    return {
        **{field: getattr(request, field) for field in fields},
        **_span(request.span),
        "amounts": {unit: hours(amount) for unit, amount in request.amounts.items()},
        "granted": {unit: hours(amount) for unit, amount in request.granted.items()},
    }


def _alert(alert: Alert) -> dict[str, Any]:
    return {
        **{field: getattr(alert, field) for field in ("id", "project_id", "unit", "level")},
        "end": _time(alert.end),
        "granted": hours(alert.granted),
        "spent": hours(alert.spent),
    }


def _balance(account: Account) -> dict[str, Any]:
    now = int(account.entries[-1].created_at // 60)
    current = [grant for grant in account.grants.values() if now in grant.span]
    return {
        "project_id": account.project_id,
        "available": {
            unit: hours(sum(grant.available for grant in current if grant.unit == unit))
            for unit in sorted({entry.unit for entry in account.entries})
        },
    }
