"""Who is calling, and what they may do."""

import io
import re
import threading
import time
from collections.abc import Iterable, Mapping
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

import cachetools
import webob
from keystonemiddleware import auth_token
from oslo_config import cfg
from oslo_context.context import RequestContext
from oslo_policy import policy

from reservation_credits.api.errors import HttpRefusal
from reservation_credits.api.server import is_loopback
from reservation_credits.api.views import SERVICE_TYPE
from reservation_credits.policies import rules

# A busy client's token and policy decisions are reused for this long, which saves more than the
# rest of a read costs. keystonemiddleware's own cache is far longer by default.
_REUSE_SECONDS = 10
_MOST_TOKENS = 1000
_MOST_DECISIONS = 1000
_KEYSTONE_SECONDS = 10  # keystonemiddleware would wait for ever

_DEMO_TOKEN = re.compile(r"([\w.@-]{1,64}):([\w.@-]{1,64}):([\w,-]{1,200})", re.ASCII)
_IMPLIED_ROLES = ("admin", "manager", "member", "reader")


class Identity:
    def __init__(
        self,
        enforcer: policy.Enforcer,
        context: RequestContext,
        token: str,
        *,
        has_application_credential: bool = False,
    ) -> None:
        self.user_id = context.user_id or ""
        self.project_id = context.project_id
        self.project_name = context.project_name
        self.token = token
        self.has_application_credential = has_application_credential
        self._enforcer = enforcer
        self._context = context
        self._decisions: dict[tuple[str, str | None, str], bool] = {}

    def may(self, action: str, project_id: str | None, user_id: str) -> bool:
        key = action, project_id, user_id
        if (decision := self._decisions.get(key)) is None:
            target = {"user_id": user_id} | ({"project_id": project_id} if project_id else {})
            decision = bool(self._enforcer.authorize(rules.PREFIX + action, target, self._context))
            if len(self._decisions) < _MOST_DECISIONS:
                self._decisions[key] = decision
        return decision


class Authenticator:
    def __init__(self, conf: cfg.ConfigOpts) -> None:
        self._enforcer = policy.Enforcer(conf)
        self._enforcer.register_defaults(rules.list_rules())
        try:
            self._enforcer.load_rules()
        except ValueError as error:
            raise cfg.Error(f"Cannot read the policy file: {error}") from None
        self._lock = threading.Lock()
        self._recent: cachetools.LRUCache[str, tuple[float, Identity]] = cachetools.LRUCache(
            _MOST_TOKENS
        )
        self._keystone = None
        self._reuse_seconds = _REUSE_SECONDS
        if conf.api.auth_strategy == "keystone":
            for group, options in auth_token.list_opts():
                conf.register_opts(options, group)
            conf.set_default("service_type", SERVICE_TYPE, "keystone_authtoken")
            conf.set_default("http_connect_timeout", _KEYSTONE_SECONDS, "keystone_authtoken")
            self._keystone = auth_token.AuthProtocol(_accept, {"oslo_config_config": conf})
            self._reuse_seconds = min(_REUSE_SECONDS, conf.keystone_authtoken.token_cache_time)

    def identify(self, request: webob.Request) -> Identity:
        environ = request.environ
        token = environ.get("HTTP_X_AUTH_TOKEN", "")
        if self._keystone is None and not is_loopback(environ.get("REMOTE_ADDR", "127.0.0.1")):
            raise HttpRefusal(401, "unauthorized", "The demo answers only on loopback.")
        with self._lock:
            until, identity = self._recent.get(token, (0, None))
        now = time.time()
        if identity is None or now >= until or "HTTP_X_SERVICE_TOKEN" in environ:
            identity, until = (
                self._ask_keystone(environ, token) if self._keystone else self._believe(token)
            )
            with self._lock:
                self._recent[token] = min(until, now + self._reuse_seconds), identity
        return identity

    def _ask_keystone(self, environ: Mapping[str, Any], token: str) -> tuple[Identity, float]:
        probe = webob.Request({**environ, "wsgi.input": io.BytesIO(), "CONTENT_LENGTH": "0"})
        # The answer is kept under this token, so it must not be about one in X-Storage-Token.
        probe.headers["X-Auth-Token"] = token
        assert self._keystone
        answer = probe.get_response(self._keystone)
        if answer.status_code >= 500:
            raise HttpRefusal(503, "unavailable", "Keystone is not answering; try again later.")
        if answer.status_code != 204 or probe.headers.get("X-Identity-Status") != "Confirmed":
            challenge = {"WWW-Authenticate": answer.headers.get("WWW-Authenticate", "Keystone")}
            raise HttpRefusal(401, "unauthorized", "The request needs a valid token.", challenge)
        user = probe.environ["keystone.token_auth"].user
        identity = Identity(
            self._enforcer,
            RequestContext.from_environ(probe.environ, overwrite=False),
            user.auth_token,
            has_application_credential="application_credential"
            in probe.environ["keystone.token_info"]["token"],
        )
        # Access rules allow a token some paths and not others, so each request is checked.
        is_limited = (
            identity.has_application_credential
            and user.application_credential_access_rules is not None
        )
        reusable = not is_limited and "HTTP_X_SERVICE_TOKEN" not in environ
        return identity, user.expires.timestamp() if reusable else 0

    def _believe(self, token: str) -> tuple[Identity, float]:
        if not (match := _DEMO_TOKEN.fullmatch(token)):
            message = "X-Auth-Token must be USER:PROJECT:ROLE, such as alice:astro:member."
            raise HttpRefusal(401, "unauthorized", message, {"WWW-Authenticate": "Demo"})
        user, project, named = match.groups()
        roles = set(named.split(","))
        for n, role in enumerate(_IMPLIED_ROLES):
            roles |= set(_IMPLIED_ROLES[n:]) if role in roles else set()
        context = RequestContext(
            user_id=user, project_id=project, project_name=project, roles=[*roles], overwrite=False
        )
        return Identity(self._enforcer, context, token), float("inf")


def _accept(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    start_response("204 No Content", [])
    return []
