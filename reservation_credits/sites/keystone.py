"""The service's own session with the cloud, and Keystone as the directory of projects."""

import contextlib
from collections.abc import Iterator, Mapping
from urllib.parse import quote

import requests
from keystoneauth1 import adapter, exceptions, loading
from keystoneauth1.session import Session, TCPKeepAliveAdapter
from oslo_config import cfg

from reservation_credits.domain.errors import InvalidInput, SiteUnavailable
from reservation_credits.domain.projects import Project

_CONNECTIONS = 64


def service_session(conf: cfg.ConfigOpts, group: str) -> Session:
    http = requests.Session()
    for scheme in ("http://", "https://"):
        http.mount(scheme, TCPKeepAliveAdapter(pool_maxsize=_CONNECTIONS))
    auth = loading.load_auth_from_conf_options(conf, group)
    return loading.load_session_from_conf_options(
        conf, group, auth=auth, session=http, app_name="reservation-credits"
    )


@contextlib.contextmanager
def reaching(service: str) -> Iterator[None]:
    """Users are not told addresses, so the cause goes only into the exception's chain."""
    try:
        yield
    except exceptions.ClientException as error:
        raise SiteUnavailable(f"{service} is not answering; try again later.") from error


class KeystoneDirectory:
    def __init__(self, session: Session, interface: str) -> None:
        self._keystone = adapter.Adapter(
            session, service_type="identity", version="3", interface=interface, connect_retries=1
        )

    def find(self, name_or_id: str) -> Project:
        found = self._with_id("project", name_or_id) or self._list("project", name=name_or_id)
        name, _, domain = name_or_id.rpartition("@")
        if name and not found:
            domains = self._with_id("domain", domain) or self._list("domain", name=domain)
            found = [p for d in domains for p in self._list("project", name=name, domain_id=d.id)]
        if len(found) > 1:
            raise InvalidInput("project_id", f"several domains have it; say {name_or_id}@DOMAIN")
        if not found:
            raise InvalidInput("project_id", f"there is no project {name_or_id!r}")
        return found[0]

    def names(self) -> Mapping[str, str]:
        return {project.id: project.name for project in self._list("project")}

    def _with_id(self, kind: str, wanted: str) -> list[Project]:
        if not wanted.replace("-", "").isalnum() or not wanted.isascii():
            return []
        with reaching("Keystone"), contextlib.suppress(exceptions.NotFound):
            found = self._keystone.get(f"/{kind}s/{quote(wanted)}").json()[kind]
            return [Project(found["id"], found["name"])]
        return []

    def _list(self, kind: str, **filters: str) -> list[Project]:
        # Keystone's database may be unable to hold, or even to compare, wider characters.
        if any(ord(character) > 0xFFFF for value in filters.values() for character in value):
            return []
        with reaching("Keystone"):
            found = self._keystone.get(f"/{kind}s", params=filters).json()[f"{kind}s"]
        return [Project(each["id"], each["name"]) for each in found]


class OpenDirectory:
    """Without Keystone, any name is a project."""

    def find(self, name_or_id: str) -> Project:
        return Project(name_or_id, name_or_id)

    def names(self) -> Mapping[str, str]:
        return {}
