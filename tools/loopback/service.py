"""Deploy this checkout's reservation-credits in the cloud."""

from tools import checkout
from tools.loopback import blazar, configuration, daemons, ini, layout, mariadb, processes, rest

DAEMONS = ("credits-api", "credits-worker")
_FLAVOR_PLUGINS = {False: "flavor.instance.plugin", True: "credits.flavor.instance.plugin"}


def deploy(*, plugin: bool = False) -> None:
    """Restart the service on this checkout's code and the standard configuration."""
    checkout.install(["cli", "mysql", "postgresql"])
    daemons.stop(*DAEMONS)
    database_url = mariadb.create_database(layout.SERVICE_DATABASE)
    ini.write(layout.SERVICE_CONF, _configuration(database_url))
    ini.update(layout.SERVICE_CONF, _placement(plugin))
    manage("db", "sync")
    sync()
    restart()
    # Last, because Blazar refuses every lease while its hook is down.
    is_new = ini.update(
        layout.BLAZAR_CONF,
        {
            "enforcement": {
                "enabled_filters": "ExternalServiceFilter",
                "external_service_base_endpoint": f"{layout.url(layout.SERVICE)}/v1/enforcement/",
                "external_service_token": layout.PASSWORD,
            },
            "oslo_messaging_notifications": {"driver": "messagingv2"},
            **_plugins(plugin),
        },
    )
    if is_new or plugin:  # the plugin runs this checkout's code too
        blazar.restart()


def use_plugin(plugin: bool) -> None:
    """Switch between stock Blazar and the plugin, and leave everything else as it is."""
    if ini.update(layout.SERVICE_CONF, _placement(plugin)):
        restart()
    blazar.configure(_plugins(plugin))


def configure(changes: ini.Sections) -> None:
    """Set options until the next deployment, and restart."""
    ini.update(layout.SERVICE_CONF, changes)
    restart()


def restart() -> None:
    daemons.restart(*DAEMONS)
    healthcheck = f"{layout.url(layout.SERVICE)}/healthcheck"
    processes.wait_until(lambda: rest.request("GET", healthcheck).status == 200, healthcheck, 60)
    processes.require_running("credits-worker")


def sync() -> str:
    """Reconcile with the cloud now."""
    return manage("site", "sync")


def manage(*arguments: str) -> str:
    """Run reservation-credits-manage, which must succeed, and return what it prints."""
    program = checkout.BIN / f"{layout.SERVICE}-manage"
    return processes.run(program, "--config-file", layout.SERVICE_CONF, *arguments)


def _placement(plugin: bool) -> ini.Sections:
    return {f"site:{layout.REGION}": {"placement": "plugin" if plugin else "blazar"}}


def _plugins(plugin: bool) -> ini.Sections:
    plugins = f"physical.host.plugin,virtual.instance.plugin,{_FLAVOR_PLUGINS[plugin]}"
    return {"manager": {"plugins": plugins}}


def _configuration(database_url: str) -> ini.Sections:
    user = layout.ACCOUNTS["service"].user
    return {
        "DEFAULT": {"sites": layout.REGION, "transport_url": layout.TRANSPORT_URL},
        f"site:{layout.REGION}": {"driver": "blazar", "region_name": layout.REGION},
        "database": {"connection": database_url},
        "api": {"host": layout.ADDRESS, "port": layout.PORTS[layout.SERVICE], "workers": 2},
        "keystone_authtoken": {
            **configuration.keystone_authtoken(user),
            "service_type": layout.SERVICE,
        },
        "service_auth": configuration.service_auth(user),
        "enforcement": {"token": layout.PASSWORD},
        "azimuth": {"token": layout.PASSWORD},
        "oslo_messaging_notifications": {
            "driver": "messagingv2",
            "topics": "reservation_credits_notifications",
        },
    }
