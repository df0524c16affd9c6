"""The service's own session with the cloud, and Keystone as the directory of projects."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import requests
from keystoneauth1 import adapter, exceptions, loading
from keystoneauth1.session import Session, TCPKeepAliveAdapter
from oslo_config import cfg

from reservation_credits.domain.errors import InvalidInput, SiteUnavailable
from reservation_credits.domain.projects import Project
from reservation_credits.domain.spelling import folded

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


class _Index:
    """Projects under every way to name them."""

    def __init__(self) -> None:
        self._exact: dict[str, list[Project]] = defaultdict(list)
        self._loose: dict[str, list[Project]] = defaultdict(list)

    def add(self, project: Project, names: Collection[str]) -> None:
        for name in set(names):
            self._exact[name].append(project)
        for name in set(map(folded, names)):
            self._loose[name].append(project)

    def matches(self, wanted: str) -> list[Project]:
        return self._exact.get(wanted.strip()) or self._loose.get(folded(wanted), [])


class KeystoneDirectory:
    def __init__(self, session: Session, interface: str) -> None:
        self._keystone = adapter.Adapter(
            session, service_type="identity", version="3", interface=interface, connect_retries=1
        )

    def find(self, name_or_id: str) -> Project:
        return _only("project", name_or_id, self._matches("project", name_or_id))

    def find_all(
        self, names_or_ids: Collection[str], known_ids: Collection[str] = ()
    ) -> dict[str, Project | InvalidInput]:
        """Two calls serve for any number, unless Keystone is set to cut its lists short."""
        index = self._index()
        found: dict[str, Project | InvalidInput] = {}
        for wanted in names_or_ids:
            try:
                if index is None:
                    found[wanted] = self.find(wanted.strip())
                else:
                    found[wanted] = _only("project", wanted, index.matches(wanted))
            except InvalidInput as error:
                found[wanted] = error
        return found

    def names(self) -> Mapping[str, str]:
        return {project.id: project.name for project in self._list("project")}

    def find_user(self, name_or_id: str) -> tuple[str, str]:
        user = _only("user", name_or_id, self._matches("user", name_or_id))
        return user.id, user.name

    def addresses(self, project_id: str, roles: Collection[str]) -> list[str]:
        if not roles:
            return []
        filters = {"scope.project.id": project_id, "effective": "true", "include_names": "true"}
        assignments = self._get("/role_assignments", filters)["role_assignments"]
        user_ids = {each["user"]["id"] for each in assignments if each["role"]["name"] in roles}
        users = (self._get(f"/users/{quote(user_id)}")["user"] for user_id in sorted(user_ids))
        return [str(user["email"]) for user in users if user.get("email") and user["enabled"]]

    def _index(self) -> _Index | None:
        projects, domains = self._get("/projects"), self._get("/domains")
        if projects.get("truncated") or domains.get("truncated"):
            return None
        domain_names = {domain["id"]: domain["name"] for domain in domains["domains"]}
        index = _Index()
        for each in projects["projects"]:
            name, domain = each["name"], each["domain_id"]
            qualified = f"{name}@{domain}", f"{name}@{domain_names.get(domain, domain)}"
            index.add(Project(each["id"], name), [each["id"], name, *qualified])
        return index

    def _matches(self, kind: str, name_or_id: str) -> list[Project]:
        found = self._with_id(kind, name_or_id) or self._list(kind, name=name_or_id)
        name, _, domain = name_or_id.rpartition("@")
        if name and not found:
            domains = self._with_id("domain", domain) or self._list("domain", name=domain)
            found = [p for d in domains for p in self._list(kind, name=name, domain_id=d.id)]
        return found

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
        found = self._get(f"/{kind}s", filters)[f"{kind}s"]
        return [Project(each["id"], each["name"]) for each in found]

    def _get(self, path: str, filters: Mapping[str, str] | None = None) -> Any:
        with reaching("Keystone"):
            return self._keystone.get(path, params=filters).json()


def _only(kind: str, wanted: str, found: Sequence[Project]) -> Project:
    if len(spellings := sorted({each.name for each in found})) > 1:
        choices = " or ".join(map(repr, spellings))
        raise InvalidInput(f"{kind}_id", f"it could be {choices}; spell it exactly")
    if len(found) > 1:
        raise InvalidInput(f"{kind}_id", f"several domains have it; say {wanted}@DOMAIN")
    if not found:
        raise InvalidInput(f"{kind}_id", f"there is no {kind} {wanted!r}")
    return found[0]


class OpenDirectory:
    """Without Keystone, any name is a project."""

    def find(self, name_or_id: str) -> Project:
        return Project(name_or_id, name_or_id)

    def find_all(
        self, names_or_ids: Collection[str], known_ids: Collection[str] = ()
    ) -> dict[str, Project | InvalidInput]:
        """A new project is spelled as where it first appears."""
        index = _Index()
        for id_ in known_ids:
            index.add(self.find(id_), [id_])
        found: dict[str, Project | InvalidInput] = {}
        for wanted in names_or_ids:
            if (name := wanted.strip()) and not index.matches(name):
                index.add(self.find(name), [name])
            try:
                found[wanted] = _only("project", wanted, index.matches(wanted))
            except InvalidInput as error:
                found[wanted] = error
        return found

    def names(self) -> Mapping[str, str]:
        return {}

    def find_user(self, name_or_id: str) -> tuple[str, str]:
        return name_or_id, name_or_id

    def addresses(self, project_id: str, roles: Collection[str]) -> list[str]:
        return []
