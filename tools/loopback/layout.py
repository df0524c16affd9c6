"""What the cloud consists of: its directories, ports, accounts, hosts and flavors."""

import dataclasses
import os
from pathlib import Path

HOME = Path(os.environ.get("CLOUD_HOME") or Path.home() / ".cache/loopback-cloud").absolute()
VENV = HOME / "venv"
STATE = HOME / "state"
ETC = STATE / "etc"
LOG = STATE / "log"
RUN = STATE / "run"
CLOUDS_YAML = STATE / "clouds.yaml"

SERVICE = "reservation-credits"
SERVICE_CONF = ETC / f"{SERVICE}.conf"
SERVICE_DATABASE = "reservation_credits"
BLAZAR_CONF = ETC / "blazar.conf"

ADDRESS = "127.0.0.1"
REGION = "RegionOne"
PASSWORD = "loopback"  # of every account, and also every fixed token
PORTS = {
    "keystone": 25000,
    "placement": 25001,
    "glance": 25002,
    "neutron": 25003,
    "nova": 25004,
    "blazar": 25005,
    "mariadb": 25006,
    "rabbitmq": 25007,
    "memcached": 25008,
    "epmd": 25009,
    "erlang": 25010,
    SERVICE: 25011,
    "postgresql": 25012,
}
TRANSPORT_URL = f"rabbit://guest:guest@{ADDRESS}:{PORTS['rabbitmq']}/"
MEMCACHED = f"{ADDRESS}:{PORTS['memcached']}"

SERVICE_TYPES = {
    "placement": "placement",
    "glance": "image",
    "neutron": "network",
    "nova": "compute",
    "blazar": "reservation",
    SERVICE: SERVICE,
}
_VERSION_PATHS = {"keystone": "/v3", "nova": "/v2.1", "blazar": "/v1"}


def url(service: str) -> str:
    return f"http://{ADDRESS}:{PORTS[service]}"


def endpoint(service: str) -> str:
    """The service's URL in the catalog."""
    return url(service) + _VERSION_PATHS.get(service, "")


@dataclasses.dataclass(frozen=True)
class Account:
    user: str
    project: str
    role: str


# By their names in clouds.yaml.
ACCOUNTS = {
    "admin": Account("admin", "admin", "admin"),
    "service": Account("credits", "service", "admin"),
    "allocator": Account("carol", "committee", "allocator"),
    "manager": Account("mona", "astro", "manager"),
    "alice": Account("alice", "astro", "member"),
    "reader": Account("rita", "astro", "reader"),
    "bob": Account("bob", "bio", "member"),
}


@dataclasses.dataclass(frozen=True)
class Size:
    vcpus: int
    memory_mb: int
    disk_gb: int
    gpus: int = 0

    @property
    def resources(self) -> dict[str, int]:
        basics = {"VCPU": self.vcpus, "MEMORY_MB": self.memory_mb, "DISK_GB": self.disk_gb}
        return basics | ({"CUSTOM_GPU": self.gpus} if self.gpus else {})


@dataclasses.dataclass(frozen=True)
class Flavor(Size):
    preemptible: bool = False

    @property
    def extra_specs(self) -> dict[str, str]:
        specs = {"resources:CUSTOM_GPU": str(self.gpus)} if self.gpus else {}
        return specs | ({"blazar:preemptible": "true"} if self.preemptible else {})


HOSTS = {
    "cpu-a": Size(32, 131072, 1000),
    "cpu-b": Size(32, 131072, 1000),
    "gpu-a": Size(32, 262144, 1000, gpus=4),
}
# A flavor's id is its name.
FLAVORS = {
    "small": Flavor(2, 8192, 20),
    "large": Flavor(16, 65536, 100),
    "gpu1": Flavor(8, 65536, 100, gpus=1),
    "preemptible": Flavor(2, 8192, 20, preemptible=True),
}
