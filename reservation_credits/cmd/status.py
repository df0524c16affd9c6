"""reservation-credits-status"""

import time
from collections.abc import Callable
from functools import cached_property

from oslo_config import cfg
from oslo_upgradecheck import upgradecheck
from oslo_upgradecheck.upgradecheck import Code, Result

from reservation_credits import app
from reservation_credits.cmd import launching
from reservation_credits.conf import loading
from reservation_credits.db import schema
from reservation_credits.domain.errors import Refusal
from reservation_credits.services import oversight
from reservation_credits.services.store import SiteRecord
from reservation_credits.services.use_cases import UseCases

_NOTIFICATION_SECONDS = 10


class Checks(upgradecheck.UpgradeCommands):
    def __init__(self, conf: cfg.ConfigOpts) -> None:
        self._conf = conf

    def _schema(self) -> Result:
        if self._schema_is_current:
            return Result(Code.SUCCESS)
        return Result(Code.FAILURE, "Run `reservation-credits-manage db sync`.")

    def _sites(self) -> Result:
        def fault(record: SiteRecord) -> str | None:
            if record.synced_at is None:
                return "It has never been read. Run `reservation-credits-manage site sync`."
            if found := oversight.problems(self._use_cases.core, record.name):
                return f"It has {len(found)} problem(s). See `openstack booking problem list`."
            return None

        return self._each_site(Code.WARNING, fault)

    def _hook(self) -> Result:
        def fault(record: SiteRecord) -> str | None:
            if not self._conf.enforcement.token:
                return "[enforcement] token is not set, so the hook refuses everything."
            if refusal := self._probes[record.name][1]:
                return f"A test lease failed: {refusal}"
            if not self._heard(record.name, lambda record: record.hook_heard_at, 0):
                return (
                    "Blazar does not call the hook. In its [enforcement] section set "
                    "enabled_filters, external_service_base_endpoint and external_service_token."
                )
            return None

        return self._each_site(Code.FAILURE, fault, blazar_only=True)

    def _notifications(self) -> Result:
        def fault(record: SiteRecord) -> str | None:
            if self._probes[record.name][1]:
                return "Not checked, as the test lease failed."
            if self._heard(record.name, lambda r: r.notification_heard_at, _NOTIFICATION_SECONDS):
                return None
            return (
                "Blazar's notifications do not arrive. Set [oslo_messaging_notifications] "
                "driver = messagingv2 in Blazar, and see that a worker is running on its broker."
            )

        return self._each_site(Code.WARNING, fault, blazar_only=True)

    _upgrade_checks = (
        ("Database schema", _schema),
        ("Sites", _sites),
        ("Blazar's enforcement hook", _hook),
        ("Blazar's notifications", _notifications),
    )

    @cached_property
    def _schema_is_current(self) -> bool:
        with launching.plain_errors():
            version = schema.current_version(app.open_store(self._conf).writer)
        return version == schema.latest_version()

    @cached_property
    def _use_cases(self) -> UseCases:
        with launching.plain_errors():
            loading.finish(self._conf)
            use_cases = app.assemble(self._conf)
            use_cases.sites.register()
        return use_cases

    @cached_property
    def _probes(self) -> dict[str, tuple[SiteRecord, Refusal | None]]:
        """Each Blazar site as it was before a test lease was made there, and any refusal of it."""
        probes: dict[str, tuple[SiteRecord, Refusal | None]] = {}
        for setup, record in self._use_cases.sites.all():
            if setup.driver.leases:
                try:
                    setup.driver.leases.probe()
                    probes[setup.name] = record, None
                except Refusal as refusal:
                    probes[setup.name] = record, refusal
        return probes

    def _heard(self, site: str, when: Callable[[SiteRecord], float | None], wait: float) -> bool:
        deadline = time.monotonic() + wait
        while when(self._use_cases.sites.get(site)[1]) == when(self._probes[site][0]):
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.2)
        return True

    def _each_site(
        self, code: Code, fault: Callable[[SiteRecord], str | None], *, blazar_only: bool = False
    ) -> Result:
        if not self._schema_is_current:
            return Result(Code.WARNING, "Not checked until the database is up to date.")
        faults = [
            f"Site {setup.name}: {found}"
            for setup, record in self._use_cases.sites.all()
            if (setup.driver.leases or not blazar_only) and (found := fault(record))
        ]
        return Result(code, "\n".join(faults)) if faults else Result(Code.SUCCESS)


def main() -> object:
    conf = loading.blank()
    with launching.plain_errors():
        return upgradecheck.main(conf, loading.PROJECT, Checks(conf))
