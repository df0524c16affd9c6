"""The WSGI stack."""

import contextlib
import gc
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from oslo_config import cfg
from oslo_middleware import cors, healthcheck, http_proxy_to_wsgi

from reservation_credits.api.application import Application
from reservation_credits.api.handlers import (
    azimuth,
    bookings,
    capacity,
    caps,
    credit,
    credit_requests,
    enforcement,
    grant_imports,
    moves,
    oversight,
    prices,
    reports,
    versions,
)
from reservation_credits.api.identity import Authenticator
from reservation_credits.api.routing import Endpoint
from reservation_credits.domain.errors import Refusal
from reservation_credits.services.use_cases import UseCases

_HANDLERS = (
    *(versions, credit, prices, bookings, capacity, oversight, enforcement, azimuth),
    *(grant_imports, moves, credit_requests, caps, reports),
)
ENDPOINTS: list[Endpoint] = [endpoint for module in _HANDLERS for endpoint in module.routes]

_BROWSERS_MAY_SEND = ["OpenStack-API-Version", "X-Auth-Token", "X-OpenStack-Request-Id"]
_BROWSERS_MAY_READ = ["Location", "OpenStack-API-Version", "Retry-After", "X-OpenStack-Request-Id"]


def application(conf: cfg.ConfigOpts, use_cases: UseCases) -> WSGIApplication:
    api: WSGIApplication = Application(conf, use_cases, Authenticator(conf), ENDPOINTS)
    conf.register_opts(http_proxy_to_wsgi.OPTS, "oslo_middleware")
    conf.register_opts(cors.OPTS, "cors")
    if conf.oslo_middleware.enable_proxy_headers_parsing:
        api = http_proxy_to_wsgi.HTTPProxyToWSGI(api, conf)
    if conf.cors.allowed_origin:
        conf.set_default("allow_headers", _BROWSERS_MAY_SEND, "cors")
        conf.set_default("expose_headers", _BROWSERS_MAY_READ, "cors")
        api = cors.CORS(api, conf)
    # It passes on what it will not answer. Given no application, WebOb would send that to the
    # machine named in the Host header.
    health = healthcheck.Healthcheck(api, conf)
    _warm_up(use_cases)

    def dispatch(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("PATH_INFO") != "/healthcheck":
            return api(environ, start_response)
        try:
            use_cases.sites.all()
        except Refusal as refusal:
            start_response("503 Service Unavailable", [("Content-Type", "text/plain")])
            return [str(refusal).encode()]
        return health(environ, start_response)

    return dispatch


def _warm_up(use_cases: UseCases) -> None:
    """Build the timelines now, and keep the garbage collector from walking them ever after."""
    with contextlib.suppress(Refusal):
        use_cases.advice.sites(None)
    gc.freeze()
