"""The parts of Blazar that the plugin leans on. None of them is a stable interface."""

import inspect
import pkgutil
from collections.abc import Iterator

_FLAVORS = "blazar.plugins.flavor.flavor_plugin:FlavorPlugin"
_MANAGER = "blazar.manager.service:ManagerService"
_ENFORCEMENT = "blazar.enforcement.enforcement:UsageEnforcement"

# Each function's parameters, and names that it must use in this order.
_EXPECTED = {
    f"{_FLAVORS}.allocation_candidates": ("self reservation", "_pick_hosts"),
    f"{_FLAVORS}.reserve_resource": (
        "self reservation_id values",
        "_pick_hosts host_allocation_create",
    ),
    f"{_FLAVORS}.update_reservation": ("self reservation_id values", ""),
    f"{_FLAVORS}.list_allocations": ("self query", ""),
    f"{_FLAVORS}._pick_hosts": ("self reservation", ""),
    f"{_FLAVORS}._validate_reservation_params": ("self values", ""),
    f"{_FLAVORS}._get_flavor_details": ("self flavor_id", ""),
    f"{_FLAVORS}.__init__": ("self", "_placement_client _instance_plugin"),
    f"{_FLAVORS}._create_resources": ("self instance_reservation", "create_reservation_class"),
    "blazar.plugins.instances.instance_plugin:VirtualInstancePlugin.update_resources": (
        "self reservation_id",
        "",
    ),
    f"{_MANAGER}.create_lease": (
        "self lease_values",
        "_allocation_candidates check_create _create_reservation",
    ),
    f"{_MANAGER}.update_lease": (
        "self lease_id values",
        "_existing_allocations check_update update_reservation",
    ),
    f"{_MANAGER}._allocation_candidates": ("self lease reservations", "allocation_candidates"),
    f"{_ENFORCEMENT}.format_lease": ("self lease_values reservations allocations", ""),
}


class UnknownBlazar(ImportError):
    pass


def require_known_blazar() -> None:
    if differences := list(_differences()):
        raise UnknownBlazar(
            "reservation-credits-blazar does not recognise this Blazar, so go back to "
            f"flavor.instance.plugin or upgrade it: {'; '.join(differences)}"
        )


def _differences() -> Iterator[str]:
    for name, (parameters, uses) in _EXPECTED.items():
        try:
            function = inspect.unwrap(pkgutil.resolve_name(name))
        except (ImportError, AttributeError):
            yield f"{name} is missing"
            continue
        wanted = uses.split()
        if list(inspect.signature(function).parameters) != parameters.split():
            yield f"{name} takes other arguments"
        elif [used for used in function.__code__.co_names if used in wanted] != wanted:
            yield f"{name} works differently"
