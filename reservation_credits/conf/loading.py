"""A fresh configuration, with nothing global about it."""

from collections.abc import Sequence
from importlib import metadata

from keystoneauth1 import loading
from oslo_config import cfg
from oslo_db import options as database_options
from oslo_log import log
from oslo_policy import opts as policy_options

from reservation_credits.conf import options

PROJECT = "reservation-credits"


def blank() -> cfg.ConfigOpts:
    conf = cfg.ConfigOpts()
    conf.register_opts(options.DEFAULT)
    for group, opts in options.GROUPS.items():
        conf.register_opts(opts, group)
    loading.register_auth_conf_options(conf, options.SERVICE_AUTH)
    loading.register_session_conf_options(conf, options.SERVICE_AUTH)
    conf.set_default("timeout", 30, options.SERVICE_AUTH)
    database_options.set_defaults(
        conf, connection=f"sqlite:////var/lib/{PROJECT}/{PROJECT}.sqlite", max_pool_size=10
    )
    policy_options.set_defaults(conf)
    log.register_options(conf)
    return conf


def load(
    arguments: Sequence[str], cli_options: Sequence[cfg.Opt] = (), config_dir: str | None = None
) -> cfg.ConfigOpts:
    conf = blank()
    conf.register_cli_opts(cli_options)
    conf(
        list(arguments),
        project=PROJECT,
        version=metadata.version(PROJECT),
        default_config_files=[f"{config_dir}/{PROJECT}.conf"] if config_dir else None,
    )
    finish(conf)
    return conf


def finish(conf: cfg.ConfigOpts) -> None:
    """Once the files are read, add a section for each site, and check every value."""
    _check(conf, "DEFAULT", options.DEFAULT)
    register_sites(conf)
    groups = options.GROUPS | {options.site_group(name): options.SITE for name in conf.sites}
    for group, opts in (*groups.items(), *database_options.list_opts()):
        _check(conf, group, opts)


def _check(conf: cfg.ConfigOpts, group: str, opts: Sequence[cfg.Opt]) -> None:
    """oslo.config finds a bad value only on its first use, which may be in a request."""
    for opt in opts:
        try:
            (conf if group == "DEFAULT" else conf[group])[opt.dest]
        except (cfg.Error, ValueError) as error:
            # The cause would quote a part of the secret.
            cause = "write each $ in it as $$" if opt.secret else error
            raise cfg.Error(f"[{group}] {opt.name}: {cause}") from None


def register_sites(conf: cfg.ConfigOpts) -> None:
    for name in conf.sites:
        conf.register_opts(options.SITE, options.site_group(name))


def start_logging(conf: cfg.ConfigOpts) -> None:
    # At debug level these two would write out the tokens in Blazar's notifications.
    quiet = ["oslo.messaging=WARN", "oslo_messaging=WARN", "alembic=WARN", "openstack=WARN"]
    log.set_defaults(default_log_levels=[*log.get_default_log_levels(), *quiet])
    log.setup(conf, PROJECT)
