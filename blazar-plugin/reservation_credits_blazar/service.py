"""Asking reservation-credits, at the address and with the token of Blazar's enforcement hook."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin

import requests
from blazar.enforcement.exceptions import ExternalServiceFilterException
from oslo_config import cfg
from oslo_log import log

LOG = log.getLogger(__name__)

_TIMEOUT_SECONDS = 20
_UNREACHABLE = "The booking service is not answering, so leases cannot be made or changed now."
_NO_HOOK = "The booking service's plugin needs Blazar's ExternalServiceFilter; ask an operator."


def require_reachable() -> None:
    """Blazar's own hook would fail with a bare error, and would break a lease that it updates."""
    _call("GET", None)


def hosts_for(reservation: Mapping[str, object]) -> list[str]:
    """A host id for each instance."""
    placed = _call("POST", {"region_name": cfg.CONF.os_region_name, **reservation})["hosts"]
    return [host_id for host_id, count in placed.items() for _ in range(count)]


def _call(method: str, body: object) -> Any:
    hook = cfg.CONF.enforcement
    if (
        "ExternalServiceFilter" not in hook.enabled_filters
        or not hook.external_service_base_endpoint
    ):
        raise _refusal(_NO_HOOK)
    try:
        reply = requests.request(
            method,
            urljoin(hook.external_service_base_endpoint, "placement"),
            json=body,
            headers={"X-Auth-Token": hook.external_service_token},
            timeout=_TIMEOUT_SECONDS,
        )
        if reply.status_code == requests.codes.forbidden:
            raise _refusal(reply.json()["message"])
        reply.raise_for_status()
        return reply.json() if reply.content else None
    except (requests.RequestException, KeyError) as error:
        LOG.error("reservation-credits did not answer: %s", error)
        raise _refusal(_UNREACHABLE) from None


def _refusal(message: str) -> Exception:
    """The one kind of error that reaches the user as text and leaves the lease as it was."""
    refusal: Exception = ExternalServiceFilterException(message=message)
    return refusal
