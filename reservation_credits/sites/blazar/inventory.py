"""A Blazar site's hosts, from Blazar and Placement, and its flavors, from Nova."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from keystoneauth1 import adapter, exceptions
from openstack.connection import Connection as Cloud

from reservation_credits.domain.inventory import Flavor, Host, Inventory, Resource
from reservation_credits.services.cloud import SERVICE
from reservation_credits.sites.blazar.connection import Connection
from reservation_credits.sites.blazar.documents import Document
from reservation_credits.sites.blazar.flavors import flavor_from
from reservation_credits.sites.keystone import reaching

_PLACEMENT_VERSION = "1.14"  # has provider trees
_NOVA_VERSION = "2.61"  # lists flavors with their extra specs
_READERS = 4
_NOT_PROPERTIES = frozenset({"trust_id", "created_at", "updated_at", "cpu_info", "reservable"})


@dataclass(frozen=True, slots=True)
class _Provider:
    generation: int
    resources: Mapping[str, Resource]
    traits: tuple[str, ...]


class InventoryReader:
    def __init__(self, blazar: Connection, cloud: Cloud, pci_classes: Mapping[str, str]) -> None:
        self._blazar = blazar
        self._cloud = cloud
        self._pci_classes = pci_classes
        self._providers: dict[str, _Provider] = {}

    def read(self) -> Inventory:
        enrolled = self._blazar.call(SERVICE, "GET", "/os-hosts")["hosts"]
        with reaching("Placement"):
            trees = self._trees({host["hypervisor_hostname"] for host in enrolled})
        with reaching("Nova"):
            flavors = tuple(self._flavors())
        hosts = (_host(host, trees.get(host["hypervisor_hostname"], ())) for host in enrolled)
        return Inventory(tuple(hosts), flavors)

    def _trees(self, host_names: set[str]) -> dict[str, list[_Provider]]:
        """Each host's providers, root first. Only those whose generation has moved are read."""
        listed = self._placement("/resource_providers")["resource_providers"]
        roots = {each["uuid"]: each["name"] for each in listed if each["name"] in host_names}
        # Blazar's own child provider holds only its bookkeeping.
        wanted = [
            each
            for each in sorted(listed, key=lambda each: (each["uuid"] not in roots, each["uuid"]))
            if each["root_provider_uuid"] in roots and not each["name"].startswith("blazar_")
        ]
        with ThreadPoolExecutor(_READERS) as pool:
            providers = list(pool.map(self._provider, wanted))
        self._providers = {each["uuid"]: p for each, p in zip(wanted, providers, strict=True)}
        trees = defaultdict(list)
        for each, provider in zip(wanted, providers, strict=True):
            trees[roots[each["root_provider_uuid"]]].append(provider)
        return trees

    def _provider(self, listed: Document) -> _Provider:
        known = self._providers.get(listed["uuid"])
        if known and known.generation == listed["generation"]:
            return known
        path = f"/resource_providers/{listed['uuid']}"
        try:
            inventories = self._placement(f"{path}/inventories")["inventories"]
            traits = self._placement(f"{path}/traits")["traits"]
        except exceptions.NotFound:
            return _Provider(-1, {}, ())
        resources = {
            name: Resource(
                stock["total"],
                int((stock["total"] - stock["reserved"]) * stock["allocation_ratio"]),
                stock["max_unit"],
            )
            for name, stock in sorted(inventories.items())
        }
        return _Provider(listed["generation"], resources, tuple(sorted(traits)))

    def _flavors(self) -> Iterator[Flavor]:
        """Nova also has a private flavor for every reservation, too many to make objects of."""
        marker = ""
        while True:
            page = self._nova(f"/flavors/detail?is_public=None{marker}")
            for each in page["flavors"]:
                if each["name"].startswith("reservation:") or each.get("OS-FLV-DISABLED:disabled"):
                    continue
                projects = None if each["os-flavor-access:is_public"] else self._projects_of(each)
                yield flavor_from(each, self._pci_classes, projects)
            if not page.get("flavors_links"):
                return
            marker = f"&marker={quote(page['flavors'][-1]['id'], safe='')}"

    def _projects_of(self, flavor: Document) -> tuple[str, ...]:
        try:
            access = self._nova(f"/flavors/{quote(flavor['id'], safe='')}/os-flavor-access")
        except exceptions.NotFound:
            return ()
        return tuple(sorted(each["tenant_id"] for each in access["flavor_access"]))

    def _placement(self, path: str) -> Any:
        return _get(self._cloud.placement, path, _PLACEMENT_VERSION)

    def _nova(self, path: str) -> Any:
        return _get(self._cloud.compute, path, _NOVA_VERSION)


def _get(service: adapter.Adapter, path: str, microversion: str) -> Any:
    reply = service.get(path, microversion=microversion, connect_retries=1)
    if not reply.ok:
        raise exceptions.from_response(reply, "GET", reply.url)
    return reply.json()


def _host(enrolled: Document, providers: Sequence[_Provider]) -> Host:
    resources = dict(providers[0].resources) if providers else {}
    for name, extra in (pair for child in providers[1:] for pair in child.resources.items()):
        had = resources.get(name, Resource(0, 0, 0))
        resources[name] = Resource(
            had.total + extra.total,
            had.capacity + extra.capacity,
            max(had.max_unit, extra.max_unit),
            had.on_children + extra.capacity,
        )
    return Host(
        str(enrolled["id"]),
        enrolled["hypervisor_hostname"],
        resources,
        providers[0].traits if providers else (),
        tuple(sorted({trait for child in providers[1:] for trait in child.traits})),
        {k: v for k, v in enrolled.items() if v is not None and k not in _NOT_PROPERTIES},
        bool(enrolled["reservable"] and providers),
    )
