"""Every long-running process of the cloud: how it starts, and when it is ready."""

import dataclasses
import getpass
import socket
from collections.abc import Callable
from functools import partial

from tools import checkout
from tools.loopback import layout, mariadb, postgresql, processes, rabbitmq, rest
from tools.loopback.processes import Command

_WSGI_MODULES = {
    "keystone": "keystone.wsgi.api",
    "placement": "placement.wsgi.api",
    "glance": "glance.wsgi.api",
    "neutron": "neutron.wsgi.api",
    "nova": "nova.wsgi.osapi_compute",
    "blazar": "blazar.wsgi.api",
}
OPENSTACK_ENVIRONMENT = {
    **{f"OS_{name.upper()}_CONFIG_DIR": layout.ETC for name in _WSGI_MODULES},
    "OS_NEUTRON_CONFIG_FILES": "neutron.conf",
    "OS_NOVA_CONFIG_FILES": "nova-paste.ini;nova.conf",
    "OS_NOVA_DISABLE_EVENTLET_PATCHING": "true",
}


@dataclasses.dataclass(frozen=True)
class _Daemon:
    command: Callable[[], Command]
    # Those without a port cannot tell: they are ready once their API gets an answer from them.
    is_ready: Callable[[], bool] = lambda: True


def start(*names: str) -> None:
    """Start those that are not running, together, and wait until all are ready."""
    for name in names:
        if not processes.running(name):
            processes.spawn(name, _DAEMONS[name].command())
    for name in names:
        processes.wait_until(partial(_is_ready, name), name)


def stop(*names: str) -> None:
    """Kill them without warning."""
    for name in names:
        processes.kill(name)


def restart(*names: str) -> None:
    stop(*names)
    start(*names)


def _is_ready(name: str) -> bool:
    processes.require_running(name)
    return _DAEMONS[name].is_ready()


def _listens(name: str) -> bool:
    with socket.create_connection((layout.ADDRESS, layout.PORTS[name]), timeout=2):
        return True


def _answers(service: str) -> bool:
    return rest.request("GET", layout.url(service), timeout=120).status < 500


def _memcached() -> Command:
    port = layout.PORTS["memcached"]
    return Command(["memcached", "-u", getpass.getuser(), "-l", layout.ADDRESS, "-p", port])


def _wsgi(service: str) -> Command:
    # The services parse sys.argv themselves, so gunicorn's options travel in the environment.
    launch = (
        "import sys; from gunicorn.app.wsgiapp import WSGIApplication; "
        "app = WSGIApplication(); del sys.argv[1:]; app.run()"
    )
    bind = f"{layout.ADDRESS}:{layout.PORTS[service]}"
    # Keystone's middleware keeps the current token on itself, so threads would mix up their users.
    concurrency = "--workers 2" if service == "keystone" else "--threads 16"
    options = f"--bind {bind} {concurrency} --timeout 600 --access-logfile -"
    return Command(
        ["python", "-c", launch, f"{_WSGI_MODULES[service]}:application"],
        OPENSTACK_ENVIRONMENT | {"GUNICORN_CMD_ARGS": options},
    )


def _backend(program: str, conf: str) -> Command:
    return Command([program, "--config-file", layout.ETC / conf], OPENSTACK_ENVIRONMENT)


def _compute(host: str) -> Command:
    size = layout.HOSTS[host]
    launch = (
        "from nova.cmd import compute; from nova.virt.fake import FakeDriver as D; "
        f"D.vcpus, D.memory_mb, D.local_gb = {size.vcpus}, {size.memory_mb}, {size.disk_gb}; "
        "compute.main()"
    )
    confs = [f"--config-file={layout.ETC / name}.conf" for name in ("nova", host)]
    return Command(["python", "-c", launch, *confs], OPENSTACK_ENVIRONMENT)


def _ours(program: str) -> Command:
    path = checkout.BIN / f"{layout.SERVICE}-{program}"
    return Command([path, "--config-file", layout.SERVICE_CONF])


# Each needs only those before it.
_DAEMONS = {
    "mariadb": _Daemon(mariadb.server, partial(_listens, "mariadb")),
    "postgresql": _Daemon(postgresql.server, postgresql.accepts_connections),
    "memcached": _Daemon(_memcached, partial(_listens, "memcached")),
    "epmd": _Daemon(rabbitmq.port_mapper, partial(_listens, "epmd")),
    "rabbitmq": _Daemon(rabbitmq.server, partial(_listens, "rabbitmq")),
    **{name: _Daemon(partial(_wsgi, name), partial(_answers, name)) for name in _WSGI_MODULES},
    "nova-conductor": _Daemon(partial(_backend, "nova-conductor", "nova.conf")),
    "nova-scheduler": _Daemon(partial(_backend, "nova-scheduler", "nova.conf")),
    "blazar-manager": _Daemon(partial(_backend, "blazar-manager", "blazar.conf")),
    **{host: _Daemon(partial(_compute, host)) for host in layout.HOSTS},
    "credits-api": _Daemon(partial(_ours, "api"), partial(_answers, layout.SERVICE)),
    "credits-worker": _Daemon(partial(_ours, "worker")),
}
NAMES = tuple(_DAEMONS)
