"""A site whose hosts and flavors come from a file, and for which this service is the authority."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
import yaml

from reservation_credits.domain.errors import SiteUnavailable
from reservation_credits.domain.inventory import Flavor, Host, Inventory, Resource

MOST_HOSTS = 100_000
MOST_BYTES = 32 * 2**20

Name = Annotated[str, msgspec.Meta(pattern=r"^[^\x00-\x1f]{1,200}\Z")]
Symbol = Annotated[str, msgspec.Meta(pattern=r"^\s*[A-Za-z][A-Za-z0-9_]{0,254}\s*\Z")]
Trait = Annotated[str, msgspec.Meta(pattern=r"^\s*!?[A-Za-z][A-Za-z0-9_]{0,254}\s*\Z")]
Quantity = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class BadInventory(SiteUnavailable):
    pass


class _Stock(msgspec.Struct, forbid_unknown_fields=True):
    total: Quantity
    reserved: Quantity = 0
    allocation_ratio: Annotated[float, msgspec.Meta(gt=0, le=1000)] = 1
    max_unit: Quantity | None = None


class _Hosts(msgspec.Struct, forbid_unknown_fields=True):
    name: Name
    resources: Annotated[dict[Symbol, Quantity | _Stock], msgspec.Meta(min_length=1)]
    count: Annotated[int, msgspec.Meta(ge=0, le=MOST_HOSTS)] | None = None
    traits: list[Symbol] | None = None
    properties: dict[Name, Name] | None = None


class _Flavor(msgspec.Struct, forbid_unknown_fields=True):
    name: Name
    resources: dict[Symbol, Quantity]
    id: Name | None = None
    traits: list[Trait] | None = None
    projects: list[Name] | None = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    hosts: list[_Hosts]
    flavors: list[_Flavor] | None = None


class _Loader(yaml.CSafeLoader):
    """Leaves scalars as text for the schema to convert, so `010` is not 8 nor `no` false."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [r for r in resolvers if r[0].endswith((":merge", ":null"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        if key := _repeated(str(key.value).upper() for key, _ in node.value):
            raise ValueError(f"{key} is given twice near line {node.start_mark.line + 1}")
        return super().construct_mapping(node, deep)


class StandaloneSite:
    name = "standalone"
    leases = None

    def __init__(self, path: Path) -> None:
        self._path = path

    def inventory(self) -> Inventory:
        try:
            if self._path.stat().st_size > MOST_BYTES:
                raise ValueError(f"it is larger than {MOST_BYTES >> 20} MiB")
            document = yaml.load(self._path.read_bytes(), _Loader)
            return _inventory(msgspec.convert(document, _File, strict=False))
        except (OSError, ValueError, yaml.YAMLError) as error:
            cause = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
            raise BadInventory(f"Cannot read inventory file {self._path}: {cause}") from error


def _inventory(file: _File) -> Inventory:
    if sum(1 if group.count is None else group.count for group in file.hosts) > MOST_HOSTS:
        raise ValueError(f"it has more than {MOST_HOSTS:,} hosts")
    hosts = tuple(host for group in file.hosts for host in _hosts(group))
    flavors = tuple(map(_flavor, file.flavors or ()))
    for what, names in (
        ("host", (host.name for host in hosts)),
        ("flavor", (flavor.name for flavor in flavors)),
        ("flavor id", (flavor.id for flavor in flavors)),
    ):
        if name := _repeated(names):
            raise ValueError(f"{what} {name} is given twice")
    return Inventory(hosts, flavors)


def _hosts(group: _Hosts) -> Iterator[Host]:
    resources = {}
    for name, given in group.resources.items():
        stock = _Stock(given) if isinstance(given, int) else given
        if stock.reserved > stock.total:
            raise ValueError(f"host {group.name} has more {name} reserved than in total")
        capacity = int((stock.total - stock.reserved) * stock.allocation_ratio)
        if stock.total:
            resources[_symbol(name)] = Resource(
                stock.total, capacity, stock.max_unit or stock.total
            )
    total = Counter({name: resource.total for name, resource in resources.items()})
    properties: dict[str, str | int | float] = {
        "vcpus": total["VCPU"] + total["PCPU"],
        "memory_mb": total["MEMORY_MB"],
        "local_gb": total["DISK_GB"],
    }
    for key, value in (group.properties or {}).items():
        properties[key] = int(value) if value.isdecimal() else value
    traits = tuple(map(_symbol, group.traits or ()))
    stem = group.name.strip()
    names = [stem] if group.count is None else [f"{stem}-{n + 1}" for n in range(group.count)]
    for name in names:
        yield Host(name, name, resources, traits, (), properties | {"hypervisor_hostname": name})


def _flavor(flavor: _Flavor) -> Flavor:
    name = flavor.name.strip()
    resources = {_symbol(key): amount for key, amount in flavor.resources.items() if amount}
    if not resources:
        raise ValueError(f"flavor {name} has no resources")
    projects = None if flavor.projects is None else tuple(flavor.projects)
    traits = tuple(map(_symbol, flavor.traits or ()))
    return Flavor(flavor.id or name, name, resources, traits, (), projects)


def _symbol(name: str) -> str:
    return name.strip().upper()


def _repeated(names: Iterator[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)
