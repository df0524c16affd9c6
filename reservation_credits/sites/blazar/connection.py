"""Calls to Blazar, and what its failures mean."""

import logging
from typing import Any

from blazarclient import exception as blazar_errors
from blazarclient.v1.client import Client
from keystoneauth1 import exceptions, token_endpoint
from keystoneauth1.session import Session
from urllib3.exceptions import ConnectTimeoutError

from reservation_credits.domain.errors import Busy, Conflict, Forbidden, Refusal, SiteUnavailable
from reservation_credits.services.cloud import Caller, NoAnswer, NotSent, UnexpectedlyFull

LOG = logging.getLogger(__name__)

_UNREACHABLE = "The cloud's reservation service is not answering; try again later."


class Missing(Conflict):
    """Blazar answered 404."""


class Collision(SiteUnavailable):
    """Two leases made at once can ask Placement for the same new class number. One is undone."""


class BareError(NoAnswer):
    """Blazar failed without saying why. Its manager may still be working on the request."""


class Connection:
    def __init__(
        self, session: Session, region: str | None, interface: str, timeout: float
    ) -> None:
        self._session = session
        self._where: dict[str, Any] = {
            "service_type": "reservation",
            "region_name": region,
            "interface": interface,
        }
        self._timeout = timeout

    def call(self, caller: Caller, method: str, path: str, body: object = None) -> Any:
        try:
            client = self._client(caller)
        except exceptions.ClientException as error:
            LOG.warning("Could not find Blazar: %s", error)
            raise NotSent(_UNREACHABLE) from error
        # A kept connection that the server has just closed looks like a request with no answer.
        headers = {"Connection": "close"}
        options = {} if body is None else {"body": body}
        try:
            # The client's own methods can pass neither a lease's id nor the hook's secret, which
            # must also stay out of the debug log.
            return client.lease.request_manager.request(
                path, method, headers=headers, timeout=self._timeout, log=False, **options
            )[1]
        except blazar_errors.BlazarClientException as error:
            raise _refusal(error.kwargs["code"], str(error).removeprefix("ERROR: ")) from None
        except exceptions.ClientException as error:
            LOG.warning("Blazar did not answer %s %s: %s", method, path, error)
            raise (NotSent if _never_connected(error) else NoAnswer)(_UNREACHABLE) from error

    def _client(self, caller: Caller) -> Client:
        endpoint = self._session.get_endpoint(**self._where)
        if endpoint is None:
            raise exceptions.EndpointNotFound
        return Client(
            session=self._session,
            auth=token_endpoint.Token(endpoint, caller.token) if caller.token else None,
            endpoint_override=endpoint,
            global_request_id=caller.request_id,
        )


def _refusal(status: int, message: str) -> Refusal:
    if "Not enough hosts" in message:
        return UnexpectedlyFull("Blazar found no room for it; try again.")
    if "Invalid lease status" in message:
        return Busy("The cloud is starting or changing the booking; try again in a moment.")
    if "Failed to create resource class" in message:
        return Collision("The cloud could not make the lease just then; try again.")
    if status == 401:
        return Forbidden("Blazar did not accept the token; log in again.")
    if status == 403:
        return Forbidden(f"Blazar refused: {message}")
    if status == 404:
        return Missing(f"Blazar refused: {message}")
    if status < 500:
        return Conflict(f"Blazar refused: {message}")
    LOG.warning("Blazar answered %d: %s", status, message)
    return BareError("The cloud's reservation service failed; try again later.")


def _never_connected(error: BaseException) -> bool:
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, ConnectTimeoutError):
        cause = cause.__cause__ or cause.__context__
    return cause is not None
