"""A site whose hosts and flavors come from a file, and for which this service is the authority."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import msgspec
import yaml

from reservation_credits.domain.errors import SiteUnavailable
from reservation_credits.domain.inventory import Flavor, Host, Inventory, Resource

MOST_HOSTS = 100_000
MOST_BYTES = 32 * 2**20

_NAME = re.compile(r"[^\x00-\x1f]{1,200}")
_SYMBOL = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,254}")
# 8.0 is 8, but some would mean thousands by 8.000.
_WHOLE = re.compile(r"([0-9]{1,10})(\.00?)?")


class BadInventory(SiteUnavailable):
    pass


class _Stock(msgspec.Struct, forbid_unknown_fields=True):
    total: str
    reserved: str = "0"
    allocation_ratio: Annotated[float, msgspec.Meta(gt=0, le=1000)] = 1
    max_unit: str | None = None


class _Hosts(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    resources: Annotated[dict[str, str | _Stock | None], msgspec.Meta(min_length=1)]
    count: str | None = None
    traits: list[str] | None = None
    properties: dict[str, str] | None = None


class _Flavor(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    resources: dict[str, str | None]
    id: str | None = None
    traits: list[str] | None = None
    # Not None, or commenting out the last project would open the flavor to all.
    projects: list[str] | msgspec.UnsetType = msgspec.UNSET


class _File(msgspec.Struct, forbid_unknown_fields=True):
    hosts: list[_Hosts]
    flavors: list[_Flavor] | None = None


class _Loader(yaml.CSafeLoader):
    """Leaves scalars as text, so that `010` is not 8 nor `no` false."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [r for r in resolvers if r[0].endswith((":merge", ":null"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        if key := _repeated(str(key.value).upper() for key, _ in node.value):
            raise ValueError(f"{key} is given twice near line {node.start_mark.line + 1}")
        return super().construct_mapping(node, deep)


@dataclass
class FixedSite:
    """A standalone site whose inventory is already in hand."""

    contents: Inventory
    name = "standalone"
    leases = None

    def inventory(self) -> Inventory:
        return self.contents


class StandaloneSite:
    name = "standalone"
    leases = None

    def __init__(self, path: Path) -> None:
        self._path = path

    def inventory(self) -> Inventory:
        try:
            if self._path.stat().st_size > MOST_BYTES:
                raise ValueError(f"it is larger than {MOST_BYTES >> 20} MiB")
            return _inventory(_parse(self._path.read_bytes()))
        except (OSError, ValueError, yaml.YAMLError) as error:
            cause = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
            raise BadInventory(f"Cannot read inventory file {self._path}: {cause}") from None


def _parse(content: bytes) -> _File:
    try:
        document = yaml.load(content, _Loader)
    except yaml.reader.ReaderError as error:
        raise ValueError(f"it is not UTF-8 text, at byte {error.position}") from None
    except yaml.MarkedYAMLError as error:
        # Quoted, since the fault is often a tab or some other character that cannot be seen.
        number = error.problem_mark.line if error.problem_mark else 0
        line = b"".join(content.splitlines()[number : number + 1]).decode(errors="replace")
        raise ValueError(f"{error}; the line is {line[:100]!r}") from None
    if document is None:
        raise ValueError("it is empty")
    return msgspec.convert(document, _File, strict=False)


def _inventory(file: _File) -> Inventory:
    hosts = tuple(islice((host for group in file.hosts for host in _hosts(group)), MOST_HOSTS + 1))
    if len(hosts) > MOST_HOSTS:
        raise ValueError(f"it has more than {MOST_HOSTS:,} hosts")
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
    stem = _name(group.name, "a host")
    owner = f"host {stem}"
    listed = {
        _symbol(name, owner): _resource(given, f"{name} of {owner}")
        for name, given in group.resources.items()
    }
    resources = {name: resource for name, resource in listed.items() if resource.total}
    total = Counter({name: resource.total for name, resource in resources.items()})
    properties: dict[str, str | int | float] = {
        "vcpus": total["VCPU"] + total["PCPU"],
        "memory_mb": total["MEMORY_MB"],
        "local_gb": total["DISK_GB"],
    }
    for key, value in (group.properties or {}).items():
        properties[_name(key, owner)] = int(value) if value.isdecimal() else _name(value, owner)
    traits = tuple(_symbol(trait, owner) for trait in group.traits or ())
    for n in range(1 if group.count is None else _whole(group.count, f"count of {owner}")):
        name = stem if group.count is None else f"{stem}-{n + 1}"
        yield Host(name, name, resources, traits, (), properties | {"hypervisor_hostname": name})


def _resource(given: str | _Stock | None, what: str) -> Resource:
    stock = given if isinstance(given, _Stock) else _Stock(given or "")
    total, reserved = _whole(stock.total, what), _whole(stock.reserved, what)
    if reserved > total:
        raise ValueError(f"{what} has more reserved than in total")
    max_unit = _whole(stock.max_unit or "0", what) or total
    return Resource(total, int((total - reserved) * stock.allocation_ratio), max_unit)


def _flavor(flavor: _Flavor) -> Flavor:
    name = _name(flavor.name, "a flavor")
    owner = f"flavor {name}"
    listed = {
        _symbol(key, owner): _whole(amount or "", f"{key} of {owner}")
        for key, amount in flavor.resources.items()
    }
    if not (resources := {key: amount for key, amount in listed.items() if amount}):
        raise ValueError(f"{owner} has no resources")
    traits = tuple(
        "!" * trait.startswith("!") + _symbol(trait.removeprefix("!"), owner)
        for trait in map(str.strip, flavor.traits or ())
    )
    projects = None
    if flavor.projects is not msgspec.UNSET:
        projects = tuple(_name(project, owner) for project in flavor.projects)
    return Flavor(_name(flavor.id or name, owner), name, resources, traits, (), projects)


def _name(text: str, owner: str) -> str:
    if not _NAME.fullmatch(text.strip()):
        raise ValueError(f"{owner} has {text!r}, which is not one line of 1 to 200 characters")
    return unicodedata.normalize("NFC", text.strip())  # as a keyboard would send it


def _symbol(text: str, owner: str) -> str:
    if not _SYMBOL.fullmatch(text.strip()):
        raise ValueError(f"{owner} has {text!r}, which is not a name such as CUSTOM_GPU")
    return text.strip().upper()


def _whole(text: str, what: str) -> int:
    if not (match := _WHOLE.fullmatch(text.strip())) or int(match[1]) >= 2**31:
        raise ValueError(f"{what} is {text!r}; write plain digits, up to {2**31 - 1}")
    return int(match[1])


def _repeated(names: Iterator[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)
