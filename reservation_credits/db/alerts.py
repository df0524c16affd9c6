"""The alerts that have been raised, and which of them are still to be mailed."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from reservation_credits.db.queries import Queries
from reservation_credits.db.tables import alerts
from reservation_credits.domain.alerts import Alert, AlertKind
from reservation_credits.domain.spans import Minute

_PLAIN = ("id", "project_id", "unit", "level")


class SqlAlerts(Queries):
    def about_unexpired(self, now: Minute) -> list[Alert]:
        return self._where(alerts.c.end_minute > now)

    def awaiting_mail(self, now: Minute) -> list[Alert]:
        return self._where(alerts.c.end_minute > now, alerts.c.mail_due)

    def add(self, new: Sequence[Alert], *, mail_due: bool) -> None:
        rows = [
            {key: getattr(alert, key) for key in _PLAIN}
            | {"kind": alert.kind.value, "end_minute": alert.end, "mail_due": mail_due}
            | {"granted": str(alert.granted), "spent": str(alert.spent)}
            for alert in new
        ]
        self._run(alerts.insert().inline(), rows)

    def set_mail_due(self, alert_id: str, is_due: bool) -> bool:
        unset = alerts.update().where(alerts.c.id == alert_id, alerts.c.mail_due != is_due)
        return bool(self._run(unset.values(mail_due=is_due)).rowcount)

    def _where(self, *conditions: sa.ColumnElement[bool]) -> list[Alert]:
        query = sa.select(alerts).where(*conditions).order_by(alerts.c.seq)
        return [_alert(row) for row in self._run(query)]


def _alert(row: Any) -> Alert:
    plain = {key: getattr(row, key) for key in _PLAIN}
    return Alert(
        kind=AlertKind(row.kind),
        end=row.end_minute,
        granted=int(row.granted),
        spent=int(row.spent),
        **plain,
    )
