"""Where the configuration becomes a running set of use cases."""

import datetime as dt
import functools
import time
import zoneinfo
from collections.abc import Callable, Iterable
from pathlib import Path

from keystoneauth1.session import Session
from oslo_config import cfg
from stevedore import extension

from reservation_credits.conf import options
from reservation_credits.db.engines import create_engine
from reservation_credits.db.store import SqlStore
from reservation_credits.domain.alerts import Levels
from reservation_credits.domain.amounts import ticks
from reservation_credits.domain.capacity.timeline import Placer
from reservation_credits.domain.offers import Ranking
from reservation_credits.domain.site_rules import SiteRules
from reservation_credits.mailer import SmtpMailer
from reservation_credits.notifier import BackgroundNotifier
from reservation_credits.services.alerts import AlertSetup
from reservation_credits.services.cloud import Directory, SiteDriver
from reservation_credits.services.core import Core, Limits
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.services.use_cases import UseCases
from reservation_credits.sites.blazar.site import BlazarSite
from reservation_credits.sites.keystone import KeystoneDirectory, OpenDirectory, service_session
from reservation_credits.sites.standalone import StandaloneSite


class BadConfiguration(Exception):
    pass


def open_store(conf: cfg.ConfigOpts) -> SqlStore:
    reader, writer = (create_engine(conf.database, autocommit=each) for each in (True, False))
    return SqlStore(reader, writer)


def assemble(conf: cfg.ConfigOpts) -> UseCases:
    @functools.cache
    def session() -> Session:
        auth = conf[options.SERVICE_AUTH]
        if not (auth.auth_type or auth.auth_section):
            raise BadConfiguration(f"[{options.SERVICE_AUTH}] needs the service's credentials.")
        return service_session(conf, options.SERVICE_AUTH)

    if not conf.sites:
        raise BadConfiguration("[DEFAULT] sites must name at least one site.")
    directory: Directory = OpenDirectory()
    if conf.api.auth_strategy == "keystone":
        directory = KeystoneDirectory(session(), conf[options.SERVICE_AUTH].interface)
    gate = conf.enforcement
    core = Core(
        open_store(conf),
        [_site(conf, name, session) for name in conf.sites],
        time,
        BackgroundNotifier(conf),
        Limits(
            gate.gate_wait, gate.lease_timeout, gate.grace, gate.hook_waiters, conf.api.threads // 2
        ),
        conf.credit.exempt_projects,
    )
    seedcorn = {unit: ticks(hours) for unit, hours in conf.credit.seedcorn.items()}
    alerts = alert_setup(conf, directory)
    return UseCases(core, directory, _rankings(conf), conf.offers.ranking, seedcorn, alerts)


def alert_setup(conf: cfg.ConfigOpts, directory: Directory) -> AlertSetup:
    alerts = conf.alerts
    if alerts.smtp_host and not alerts.mail_from:
        raise BadConfiguration("[alerts] smtp_host needs mail_from.")
    mailer = SmtpMailer(alerts, directory) if alerts.smtp_host else None
    return AlertSetup(Levels(alerts.spent_percent, alerts.expiry_days), mailer)


def site_rules(conf: cfg.ConfigOpts, name: str) -> SiteRules:
    site = conf[options.site_group(name)]
    try:
        zoneinfo.ZoneInfo(site.time_zone)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise BadConfiguration(f"Site {name} has an unknown time_zone.") from None
    end_times = times_of_day(site.allowed_end_times)
    return SiteRules(site.max_duration_minutes, site.max_lead_minutes, end_times, site.time_zone)


def times_of_day(texts: Iterable[str]) -> tuple[dt.time, ...]:
    return tuple(sorted(dt.time.fromisoformat(text.zfill(5)) for text in texts))


def _site(conf: cfg.ConfigOpts, name: str, session: Callable[[], Session]) -> SiteSetup:
    site, rules = conf[options.site_group(name)], site_rules(conf, name)
    driver: SiteDriver
    if site.driver == "standalone":
        driver, placer = StandaloneSite(_beside_config(conf, site.inventory_file)), Placer.SERVICE
    elif conf.api.auth_strategy == "demo":
        raise BadConfiguration(f"Site {name} uses Blazar, which needs auth_strategy = keystone.")
    else:
        interface, timeout = conf[options.SERVICE_AUTH].interface, conf.enforcement.lease_timeout
        placer = Placer(site.placement)
        where = session(), site.region_name, interface
        driver = BlazarSite(*where, site.pci_aliases, timeout, has_plugin=placer is Placer.PLUGIN)
    return SiteSetup(name, driver, placer, rules, site.cleaning_time, site.region_name)


def _rankings(conf: cfg.ConfigOpts) -> dict[str, Ranking]:
    intensity_file = conf.offers.intensity_file
    settings = (
        {"intensity_file": str(_beside_config(conf, intensity_file))} if intensity_file else {}
    )
    plugins: extension.ExtensionManager[Ranking] = extension.ExtensionManager(
        "reservation_credits.rankings", invoke_on_load=True, invoke_args=(settings,)
    )
    rankings = {each.name: each.obj for each in plugins if each.obj and each.obj.is_usable}
    if conf.offers.ranking not in rankings:
        raise BadConfiguration(f"[offers] ranking must be one of {', '.join(sorted(rankings))}.")
    return rankings


def _beside_config(conf: cfg.ConfigOpts, name: str) -> Path:
    return Path(conf.find_file(name) or name)
