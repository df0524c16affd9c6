"""Bring the whole cloud up, and take it down."""

import shutil
import signal
import sys

from tools.loopback import (
    blazar,
    configuration,
    daemons,
    identity,
    installation,
    layout,
    mariadb,
    postgresql,
    processes,
    rabbitmq,
    seeding,
    service,
)
from tools.loopback.errors import CloudError
from tools.loopback.rest import Api

# Written once the control plane is seeded. State without it is from an `up` that was cut short.
_SEEDED = layout.STATE / "ready"


def up(*, plugin: bool = False) -> None:
    """Create and start whatever is missing, then deploy this checkout."""
    installation.require_servers()
    is_new = not _SEEDED.exists()
    if is_new:
        destroy()
        for directory in (layout.ETC, layout.LOG, layout.RUN):
            directory.mkdir(parents=True)
    if not installation.is_current():
        _say("installing OpenStack")
        installation.install()
    if is_new:
        configuration.write_services()
        mariadb.initialize()
    configuration.write_clouds_yaml()

    _start_servers()
    if is_new:
        _say("creating the databases")
        seeding.create_schemas()
    _say("starting OpenStack")
    _start_openstack()
    if is_new:
        seeding.create_compute_resources(Api())
        _SEEDED.touch()

    _say(f"deploying {layout.SERVICE}")
    installation.install_plugin()
    service.deploy(plugin=plugin)
    _say("up")


def revive() -> None:
    """Start again every process that has been stopped since `up`."""
    stopped = [name for name, pid in processes.statuses().items() if not pid]
    for name in daemons.NAMES:
        if name in stopped:
            daemons.start(name)
    if stopped:
        blazar.wait_for_manager()


def down() -> None:
    """Stop every process. Only the databases have anything to save."""
    databases = {"mariadb": signal.SIGTERM, "postgresql": signal.SIGINT}
    daemons.stop(*(name for name in reversed(daemons.NAMES) if name not in databases))
    for name, request in databases.items():
        processes.shut_down(name, request)


def destroy() -> None:
    """Stop every process and delete all data. The virtualenv stays."""
    down()
    postgresql.remove_data()
    shutil.rmtree(layout.STATE, ignore_errors=True)


def require_created() -> None:
    if not _SEEDED.exists():
        raise CloudError(f"there is no cloud in {layout.HOME}; first run: tools/cloud up")


def _start_servers() -> None:
    daemons.start("mariadb", "memcached", "epmd")
    daemons.start("rabbitmq")
    rabbitmq.cap_unread_notifications()
    if postgresql.is_installed():
        postgresql.initialize()
        daemons.start("postgresql")
    else:
        _say("going on without PostgreSQL, which is not installed")


def _start_openstack() -> None:
    daemons.start("keystone")
    identity.seed(Api())
    daemons.start("placement", "glance", "neutron", "nova", "blazar")
    daemons.start("nova-conductor", "nova-scheduler", "blazar-manager", *layout.HOSTS)
    admin = Api()  # only now does a token carry the whole catalog
    admin("GET", "neutron", "/v2.0/networks")  # Neutron fails if its first query is a port list
    processes.wait_until(lambda: _hosts_report_inventory(admin), "the compute hosts")
    blazar.wait_for_manager()


def _hosts_report_inventory(admin: Api) -> bool:
    for name, size in layout.HOSTS.items():
        processes.require_running(name)
        found = admin("GET", "placement", f"/resource_providers?name={name}")["resource_providers"]
        if not found:
            return False
        reported = admin("GET", "placement", f"/resource_providers/{found[0]['uuid']}/inventories")
        if not size.resources.keys() <= reported["inventories"].keys():
            return False
    return True


def _say(message: str) -> None:
    print(f"[cloud] {message}", file=sys.stderr, flush=True)
