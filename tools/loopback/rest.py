"""A small client for the REST APIs of the cloud, this service's included."""

import dataclasses
import json
import urllib.error
import urllib.request
from collections.abc import Mapping
from email.message import Message
from typing import Any

from tools.loopback import layout
from tools.loopback.errors import CloudError

_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclasses.dataclass(frozen=True)
class Response:
    status: int
    headers: Message
    body: Any  # parsed if it is JSON, else text


def request(
    method: str,
    url: str,
    body: Any = None,
    headers: Mapping[str, str] | None = None,
    timeout: float = 600,
) -> Response:
    """Send bytes as they are and anything else as JSON. No status raises."""
    is_raw = isinstance(body, bytes)
    data = body if is_raw or body is None else json.dumps(body).encode()
    defaults = {
        "Accept": "application/json",
        "Content-Type": "application/octet-stream" if is_raw else "application/json",
    }
    prepared = urllib.request.Request(url, data, {**defaults, **(headers or {})}, method=method)
    try:
        reply = _OPENER.open(prepared, timeout=timeout)
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        text = reply.read().decode()
    parsed = json.loads(text) if text.startswith(("{", "[")) else text
    return Response(reply.status, reply.headers, parsed)


class Api:
    """The cloud as one account sees it, given as itself or by its name in clouds.yaml.

    A path is relative to the service's URL in the catalog, so Blazar's is ``/leases`` and ours is
    ``/v1/bookings``. Keyword arguments are headers, with underscores for dashes.
    """

    def __init__(self, account: str | layout.Account = "admin") -> None:
        self.account = layout.ACCOUNTS[account] if isinstance(account, str) else account
        domain = {"name": "Default"}
        user = {"name": self.account.user, "domain": domain, "password": layout.PASSWORD}
        auth = {
            "identity": {"methods": ["password"], "password": {"user": user}},
            "scope": {"project": {"name": self.account.project, "domain": domain}},
        }
        reply = request("POST", f"{layout.endpoint('keystone')}/auth/tokens", {"auth": auth})
        if reply.status != 201:
            raise CloudError(f"{self.account.user} cannot log in: {reply.status} {reply.body}")
        self.token: str = reply.headers["X-Subject-Token"]
        self.user_id: str = reply.body["token"]["user"]["id"]
        self.project_id: str = reply.body["token"]["project"]["id"]

    def request(
        self, method: str, service: str, path: str, body: Any = None, **headers: str
    ) -> Response:
        sent = {"X-Auth-Token": self.token} | {k.replace("_", "-"): v for k, v in headers.items()}
        if service == "placement":
            sent.setdefault("OpenStack-API-Version", "placement 1.39")
        return request(method, layout.endpoint(service) + path, body, sent)

    def send(
        self, method: str, service: str, path: str, body: Any = None, **headers: str
    ) -> tuple[int, Any]:
        """Return the status and the body."""
        response = self.request(method, service, path, body, **headers)
        return response.status, response.body

    def __call__(
        self, method: str, service: str, path: str, body: Any = None, **headers: str
    ) -> Any:
        """Return the body of a request that must succeed."""
        status, reply = self.send(method, service, path, body, **headers)
        if status >= 400:
            raise CloudError(f"{method} {layout.endpoint(service)}{path}: {status} {reply}")
        return reply
