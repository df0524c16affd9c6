"""Calls on sites, and on their hosts, maintenance windows and problems."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from reservation_credits.client.models import Host, MaintenanceWindow, Problem, Site
from reservation_credits.client.transport import Manager, path_of


class Sites(Manager):
    _PATH = "/v1/sites"

    def list(self) -> Sequence[Site]:
        return self._transport.get(self._PATH, "sites", list[Site])

    def get(self, name: str) -> Site:
        return self._transport.get(path_of(self._PATH, name), "site", Site)

    def update(self, name: str, *, enabled: bool) -> Site:
        return self._transport.update(path_of(self._PATH, name), "site", Site, enabled=enabled)


class Hosts(Manager):
    def list(
        self, *, site: str | None = None, start: datetime | None = None, end: datetime | None = None
    ) -> Sequence[Host]:
        return self._transport.get(
            "/v1/hosts", "hosts", list[Host], site=site, start=start, end=end
        )


class MaintenanceWindows(Manager):
    _PATH = "/v1/maintenance-windows"

    def create(
        self,
        hosts: Sequence[str],
        *,
        start: datetime,
        end: datetime,
        site: str | None = None,
        reason: str | None = None,
    ) -> MaintenanceWindow:
        return self._transport.create(
            self._PATH,
            "maintenance_window",
            MaintenanceWindow,
            site=site,
            hosts=hosts,
            start=start,
            end=end,
            reason=reason,
        )

    def list(self, *, site: str | None = None) -> Iterator[MaintenanceWindow]:
        return self._transport.pages(
            self._PATH, "maintenance_windows", MaintenanceWindow, site=site
        )

    def get(self, id: str) -> MaintenanceWindow:
        return self._transport.get(path_of(self._PATH, id), "maintenance_window", MaintenanceWindow)

    def delete(self, id: str) -> None:
        self._transport.delete(path_of(self._PATH, id))


class Problems(Manager):
    def list(self, *, site: str | None = None) -> Sequence[Problem]:
        return self._transport.get("/v1/problems", "problems", list[Problem], site=site)
