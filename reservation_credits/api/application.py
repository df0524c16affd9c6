"""The pecan application: from a request to its handler and back."""

import logging
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

import microversion_parse
import msgspec
import pecan.core
import webob
from oslo_config import cfg
from oslo_context import context

from reservation_credits.api import errors, fields
from reservation_credits.api.call import Call
from reservation_credits.api.errors import HttpRefusal
from reservation_credits.api.identity import Authenticator
from reservation_credits.api.routing import Endpoint, Router
from reservation_credits.api.views import SERVICE_TYPE, VERSIONS
from reservation_credits.domain.errors import InvalidInput, Refusal
from reservation_credits.services.use_cases import UseCases

LOG = logging.getLogger(__name__)

_GLOBAL_ID = re.compile(r"req-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MOST_PARAMETERS = 50
_encode = msgspec.json.Encoder().encode


class Application(pecan.core.PecanBase):  # type: ignore[misc]
    """Replaces pecan's own dispatch, which would bind JSON keys to a controller's arguments and
    let a booking whose id is `index` name an attribute."""

    def __init__(
        self,
        conf: cfg.ConfigOpts,
        use_cases: UseCases,
        authenticator: Authenticator,
        endpoints: Iterable[Endpoint],
    ) -> None:
        super().__init__(
            Router(endpoints), force_canonical=False, guess_content_type_from_ext=False
        )
        self._conf = conf
        self._use_cases = use_cases
        self._authenticator = authenticator

    def find_controller(self, state: Any) -> tuple[dict[str, Endpoint], tuple[str, ...], None]:
        # WSGI gives the path's bytes as Latin-1.
        path = state.request.environ.get("PATH_INFO", "").encode("latin-1").decode(errors="replace")
        methods, parameters = self.root.find(path)
        return methods, parameters, None

    def invoke_controller(
        self, methods: dict[str, Endpoint], parameters: tuple[str, ...], _: None, state: Any
    ) -> None:
        request: webob.Request = state.request
        given_id = request.environ.get("HTTP_X_OPENSTACK_REQUEST_ID", "")
        ids = context.RequestContext(
            global_request_id=given_id if _GLOBAL_ID.fullmatch(given_id) else None
        )
        call = Call(self._conf, self._use_cases, request, ids)
        try:
            call.headers["OpenStack-API-Version"] = f"{SERVICE_TYPE} {_microversion(request)}"
            reply = self._handle(call, _endpoint(methods, request.method), parameters)
        except Refusal as refusal:
            reply = errors.reply_to(call, refusal)
        except Exception:
            LOG.exception("Failed to serve %s %r", request.method, request.environ["PATH_INFO"])
            reply = errors.reply_to(call, HttpRefusal(500, "internal_error", "The service failed."))
        response: webob.Response = state.response
        response.status_code = 204 if reply is None else call.status
        response.headerlist = [
            *call.headers.items(),
            ("Vary", "OpenStack-API-Version"),
            ("X-OpenStack-Request-Id", ids.request_id),
        ]
        if reply is not None:
            response.headerlist.append(("Content-Type", "application/json"))
            response.body = _encode(reply)
        LOG.debug("%s %r: %s", request.method, request.environ.get("PATH_INFO"), response.status)

    def _handle_empty_response_body(self, state: Any) -> None:
        """The status is already right, and pecan would decode the whole body to check."""

    def _handle(self, call: Call, endpoint: Endpoint, parameters: tuple[str, ...]) -> object:
        if endpoint.guard:
            endpoint.guard(call)
        if endpoint.policy:
            call.identify(self._authenticator.identify(call.request), endpoint.policy)
        inputs = {}
        query = _query(call.request)
        try:
            if endpoint.query:
                inputs["query"] = msgspec.convert(
                    query, endpoint.query, strict=False, dec_hook=fields.decode
                )
            elif query and endpoint.policy:
                raise InvalidInput(next(iter(query)), "there is no such parameter")
            if endpoint.body:
                inputs["body"] = endpoint.body.decode(_body(call.request, endpoint.largest_body))
        except msgspec.ValidationError as error:
            raise fields.invalid(error) from None
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InvalidInput("body", f"it is not JSON ({error})") from None
        return endpoint.handler(call, *parameters, **inputs)


def _endpoint(methods: dict[str, Endpoint], method: str) -> Endpoint:
    if not methods:
        raise HttpRefusal(404, "not_found", "There is nothing at this path.")
    if endpoint := methods.get("GET" if method == "HEAD" else method):
        return endpoint
    allowed = ", ".join(sorted({*methods, "HEAD"} if "GET" in methods else methods))
    raise HttpRefusal(405, "method_not_allowed", f"Use {allowed}.", {"Allow": allowed})


def _microversion(request: webob.Request) -> str:
    header = request.environ.get("HTTP_OPENSTACK_API_VERSION")
    if header is None or header == f"{SERVICE_TYPE} {VERSIONS[0]}":
        return VERSIONS[0]
    try:
        headers = {"openstack-api-version": header}
        return str(microversion_parse.extract_version(headers, SERVICE_TYPE, VERSIONS))
    except TypeError:
        raise InvalidInput("OpenStack-API-Version", f"expected {SERVICE_TYPE} X.Y") from None
    except ValueError:
        supported = {"min_version": VERSIONS[0], "max_version": VERSIONS[-1]}
        message = f"Only versions {VERSIONS[0]} to {VERSIONS[-1]} are supported."
        raise HttpRefusal(406, "unsupported_version", message, extras=supported) from None


def _query(request: webob.Request) -> dict[str, str]:
    if not (raw := request.environ.get("QUERY_STRING")):
        return {}
    try:
        text = raw.encode("latin-1").decode()
        pairs = parse_qsl(text, True, errors="strict", max_num_fields=_MOST_PARAMETERS)
    except ValueError:
        raise InvalidInput("query", "it is too long, or not UTF-8") from None
    query: dict[str, str] = {}
    for name, value in pairs:
        if name in query:
            raise InvalidInput(name, "it is given twice")
        query[name] = value
    return query


def _body(request: webob.Request, largest: int) -> bytes:
    too_large = HttpRefusal(413, "too_large", f"The body is over {largest >> 20} MiB.")
    if (request.content_length or 0) > largest:
        raise too_large
    try:
        body = request.body_file.read(largest + 1)
    except OSError:
        raise InvalidInput("body", "it was cut short") from None
    if len(body) > largest:
        raise too_large
    # Some Windows tools begin any UTF-8 file with a byte-order mark.
    return body.removeprefix(b"\xef\xbb\xbf")
