"""One request, as its handler sees it."""

from collections.abc import Callable, Sequence
from typing import TypeVar
from urllib.parse import quote, urlencode

import webob
from oslo_config import cfg
from oslo_context.context import RequestContext

from reservation_credits.api.fields import Paged
from reservation_credits.api.identity import Identity
from reservation_credits.api.views import Link
from reservation_credits.domain.errors import Forbidden, InvalidInput, NotFound
from reservation_credits.services.cloud import Caller
from reservation_credits.services.store import Page
from reservation_credits.services.use_cases import UseCases

T = TypeVar("T")


class Call:
    identity: Identity

    def __init__(
        self,
        conf: cfg.ConfigOpts,
        use_cases: UseCases,
        request: webob.Request,
        context: RequestContext,
    ) -> None:
        self.conf = conf
        self.use_cases = use_cases
        self.request = request
        self.context = context
        self.status = 200
        self.headers: dict[str, str] = {}
        self._policy = ""

    def identify(self, identity: Identity, policy: str) -> None:
        """Refuse at once whoever could not do this even in their own project."""
        self.identity, self._policy = identity, policy
        self.context.user_id, self.context.project_id = identity.user_id, identity.project_id
        self.require(identity.project_id)

    @property
    def caller(self) -> Caller:
        identity = self.identity
        return Caller(
            identity.user_id,
            identity.project_id or "",
            identity.token,
            self.context.global_id,
            identity.has_application_credential,
        )

    @property
    def base_url(self) -> str:
        return (self.conf.api.public_endpoint or self.request.application_url).rstrip("/")

    def may(self, policy: str, project_id: str | None = None, user_id: str | None = None) -> bool:
        return self.identity.may(policy, project_id, user_id or self.identity.user_id)

    def require(self, project_id: str | None, user_id: str | None = None) -> None:
        if not self.may(self._policy, project_id, user_id):
            raise Forbidden(f"Your roles do not allow {self._policy} here.")

    def require_on(
        self, what: str, object_id: str, project_id: str, user_id: str | None = None
    ) -> None:
        """What the caller may not even see does not exist."""
        if not self.may(f"{what}:get", project_id, user_id):
            raise NotFound(what, object_id)
        self.require(project_id, user_id)

    def project(self, asked: str | None) -> str:
        """Only those who may act on every project get to learn which others exist."""
        identity = self.identity
        if asked is None or asked in (identity.project_id, identity.project_name):
            if identity.project_id is None:
                raise InvalidInput("project_id", "the token has no project, so name one")
            return identity.project_id
        self.require(None)
        project_id = self.use_cases.projects.id_of(asked)
        self.require(project_id)
        return project_id

    def project_or_all(self, asked: str | None, all_projects: bool) -> str | None:
        if not all_projects:
            return self.project(asked)
        if asked is not None:
            raise InvalidInput("all_projects", "it cannot go with project_id")
        self.require(None)
        return None

    def project_or_widest(self, asked: str | None, all_projects: bool = False) -> str | None:
        """Those who may see every project do, unless they name one."""
        return self.project_or_all(asked, all_projects or (not asked and self.may(self._policy)))

    def project_names(self, project_ids: set[str]) -> dict[str, str]:
        identity = self.identity
        if identity.project_name and project_ids == {identity.project_id}:
            return {identity.project_id or "": identity.project_name}
        return self.use_cases.projects.names(project_ids) if project_ids else {}

    def created(self, collection: str, object_id: str, *, is_new: bool = True) -> None:
        self.status = 201 if is_new else 200
        self.headers["Location"] = f"{self.base_url}/v1/{collection}/{quote(object_id)}"

    def page(
        self, query: Paged, fetch: Callable[[Page], Sequence[T]], marker_of: Callable[[T], object]
    ) -> tuple[Sequence[T], list[Link]]:
        limit = min(query.limit, query.LARGEST_PAGE)
        found = fetch(Page(limit + 1, query.marker))
        if len(found) <= limit:
            return found, []
        parameters = {**self.request.GET, "marker": marker_of(found[limit - 1])}
        url = f"{self.base_url}{self.request.path_info}?{urlencode(parameters)}"
        return found[:limit], [Link("next", url)]
