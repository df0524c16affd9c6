"""What a Nova flavor asks of a host."""

import re
from collections.abc import Mapping
from typing import Any

from reservation_credits.domain.inventory import ORDINARY_CLASSES, Flavor

_RESOURCE = re.compile(r"resources([\w-]*):(\w+)")
_TRAIT = re.compile(r"trait:(\w+)")


def flavor_from(
    document: Mapping[str, Any],
    pci_classes: Mapping[str, str],
    projects: tuple[str, ...] | None = None,
) -> Flavor:
    """Blazar leaves swap out of the flavor that it reserves, so it is left out here."""
    specs: Mapping[str, str] = document.get("extra_specs", {})
    resources = {
        "PCPU" if specs.get("hw:cpu_policy") == "dedicated" else "VCPU": int(document["vcpus"]),
        "MEMORY_MB": int(document["ram"]),
        "DISK_GB": int(document["disk"]) + int(document.get("OS-FLV-EXT-DATA:ephemeral") or 0),
    }
    traits, unseen = [], []
    for key, value in sorted(specs.items()):
        if (match := _RESOURCE.fullmatch(key)) and str(value).isdecimal():
            group, name = match.groups()
            if not group:
                resources[name] = int(value)
            elif name not in ORDINARY_CLASSES:
                unseen.append((name, int(value)))
        elif match := _TRAIT.fullmatch(key):
            traits.append("!" * (value == "forbidden") + match[1])
    for request in filter(None, specs.get("pci_passthrough:alias", "").split(",")):
        alias, _, count = (part.strip() for part in request.partition(":"))
        name = pci_classes.get(alias) or "PCI_" + re.sub(r"\W", "_", alias).upper()
        unseen.append((name, int(count) if count.isdecimal() else 1))
    for name, amount in unseen:
        resources[name] = resources.get(name, 0) + amount
    return Flavor(
        str(document["id"]),
        document["name"],
        {name: amount for name, amount in resources.items() if amount},
        tuple(traits),
        tuple(sorted({name for name, _ in unseen})),
        projects,
    )
