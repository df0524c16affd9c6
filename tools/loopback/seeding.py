"""What a new cloud needs once: database schemas, flavors, an image and reservable hosts."""

import os

from tools.loopback import daemons, layout, mariadb, processes
from tools.loopback.rest import Api

_DATABASES = "keystone placement glance neutron nova_api nova nova_cell0 blazar"


def create_schemas() -> None:
    mariadb.execute("".join(f"create database {name};" for name in _DATABASES.split()))

    owner = ["--keystone-user", os.getuid(), "--keystone-group", os.getgid()]
    _manage("keystone-manage", "keystone", "db_sync")
    _manage("keystone-manage", "keystone", "fernet_setup", *owner)
    _manage("keystone-manage", "keystone", "credential_setup", *owner)
    _manage(
        "keystone-manage",
        "keystone",
        "bootstrap",
        f"--bootstrap-password={layout.PASSWORD}",
        f"--bootstrap-region-id={layout.REGION}",
        *(
            f"--bootstrap-{interface}-url={layout.endpoint('keystone')}"
            for interface in ("public", "internal", "admin")
        ),
    )
    _manage("placement-manage", "placement", "db", "sync")
    _manage("glance-manage", "glance-api", "db", "sync")
    _manage("neutron-db-manage", "neutron", "upgrade", "heads")
    _manage("blazar-db-manage", "blazar", "upgrade", "head")

    cell0 = mariadb.url("nova_cell0")
    _manage("nova-manage", "nova", "api_db", "sync")
    _manage("nova-manage", "nova", "cell_v2", "map_cell0", "--database_connection", cell0)
    _manage("nova-manage", "nova", "cell_v2", "create_cell", "--name", "cell1")
    _manage("nova-manage", "nova", "db", "sync")


def create_compute_resources(admin: Api) -> None:
    _manage("nova-manage", "nova", "cell_v2", "discover_hosts")
    for name, flavor in layout.FLAVORS.items():
        size = {"vcpus": flavor.vcpus, "ram": flavor.memory_mb, "disk": flavor.disk_gb}
        admin("POST", "nova", "/flavors", {"flavor": {"id": name, "name": name, **size}})
        admin(
            "POST", "nova", f"/flavors/{name}/os-extra_specs", {"extra_specs": flavor.extra_specs}
        )

    formats = {"disk_format": "raw", "container_format": "bare"}
    image = admin(
        "POST", "glance", "/v2/images", {"name": "blank", "visibility": "public", **formats}
    )
    admin("PUT", "glance", f"/v2/images/{image['id']}/file", bytes(4096))

    admin("POST", "nova", "/os-aggregates", {"aggregate": {"name": "freepool"}})
    for host in layout.HOSTS:
        admin("POST", "blazar", "/os-hosts", {"name": host})


def _manage(program: str, conf: str, *arguments: object) -> None:
    command = [program, "--config-file", layout.ETC / f"{conf}.conf", *arguments]
    processes.Command(command, daemons.OPENSTACK_ENVIRONMENT).run()
