"""Raising each alert once, however many workers look, and mailing it."""

from dataclasses import dataclass, field
from typing import Protocol

from reservation_credits.domain import alerts
from reservation_credits.domain.alerts import Alert, Levels
from reservation_credits.domain.spans import Span
from reservation_credits.services.core import Core
from reservation_credits.services.projects import Projects
from reservation_credits.services.store import Records


class Mailer(Protocol):
    def send(self, project_id: str, subject: str, body: str) -> None:
        """Write to those who look after a project. Raises a refusal if it is worth a retry."""


@dataclass(frozen=True, slots=True)
class AlertSetup:
    levels: Levels = field(default_factory=Levels)
    mailer: Mailer | None = None


class Alerts:
    def __init__(self, core: Core, projects: Projects, setup: AlertSetup) -> None:
        self._core = core
        self._projects = projects
        self._levels = setup.levels
        self._mailer = setup.mailer

    def send(self) -> None:
        self._raise()
        if self._mailer:
            self._mail(self._mailer)

    def _raise(self) -> None:
        core, now = self._core, self._core.minute()
        with core.store.read() as records:
            current = records.ledger.grants_during(Span(now, now + 1))
            due = alerts.due(current, self._levels, now, records.alerts.about_unexpired(now))

        def claim(records: Records) -> list[Alert]:
            taken = {alert.id for alert in records.alerts.about_unexpired(now)}
            if new := [alert for alert in due if alert.id not in taken]:
                records.alerts.add(new, mail_due=self._mailer is not None)
            return new

        for alert in core.store.write(claim) if due else ():
            core.notifier.alert_raised(alert)

    def _mail(self, mailer: Mailer) -> None:
        """An alert is claimed before it is mailed, so a crash can lose one but not double it."""
        with self._core.store.read() as records:
            waiting = records.alerts.awaiting_mail(self._core.minute())
        names = self._projects.names({alert.project_id for alert in waiting})
        for alert in waiting:
            if self._set_mail_due(alert, False):
                headline = alert.headline(names.get(alert.project_id, alert.project_id))
                try:
                    mailer.send(alert.project_id, headline, f"{headline}.\n\n{alert.detail()}\n")
                except Exception:
                    self._set_mail_due(alert, True)
                    raise

    def _set_mail_due(self, alert: Alert, is_due: bool) -> bool:
        return self._core.store.write(lambda records: records.alerts.set_mail_due(alert.id, is_due))
