"""JSON over HTTP: addressing, retries, paging and decoding."""

import contextlib
import functools
import uuid
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar
from urllib import parse

import msgspec
import requests
from keystoneauth1 import adapter, exceptions

from reservation_credits.client import errors

T = TypeVar("T")
Fields = Mapping[str, object]


def path_of(collection: str, resource_id: str) -> str:
    # No quoting stops these from being resolved to the collection or its parent.
    if resource_id in ("", ".", ".."):
        raise errors.NoMatch(f"'{resource_id}' is not an id.")
    return f"{collection}/{parse.quote(resource_id, safe='')}"


def given(fields: Fields) -> dict[str, Any]:
    """Return the fields that have a value, as JSON types."""
    return {name: msgspec.to_builtins(value) for name, value in fields.items() if value is not None}


def decode(response: requests.Response, model: type[T], key: str | None = None) -> T:
    with _expecting_our_api(response):
        document = msgspec.json.decode(response.content)
        return msgspec.convert(document[key] if key else document, model)


@contextlib.contextmanager
def _expecting_our_api(response: requests.Response) -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, LookupError, TypeError) as error:
        raise errors.UnexpectedReply(
            f"{response.url} did not answer as the reservation-credits API does: {error}"
        ) from error


class Transport:
    def __init__(self, http: adapter.Adapter, page_size: int | None) -> None:
        self._http = http
        self._page_size = page_size

    @functools.cached_property
    def _root(self) -> str:
        endpoint = self._http.get_endpoint()
        if not endpoint:
            raise exceptions.EndpointNotFound("No endpoint is known for reservation-credits.")
        return endpoint.rstrip("/").removesuffix("/v1")

    def request(
        self,
        method: str,
        path: str,
        *,
        query: Fields | None = None,
        body: Fields | None = None,
        repeatable: bool = True,
    ) -> requests.Response:
        """Send a request, again after a lost connection if it is `repeatable`."""
        params = {
            name: str(value).lower() if isinstance(value, bool) else value
            for name, value in given(query or {}).items()
        }
        try:
            response = self._http.request(
                self._root + path,
                method,
                params=params,
                json=body,
                headers={"Accept": "application/json"},
                connect_retries=(self._http.connect_retries or 0) if repeatable else 0,
                raise_exc=False,
            )
        except exceptions.ConnectionError as error:
            raise errors.Unreachable(str(error)) from error
        if not response.ok:
            raise errors.from_response(response)
        return response

    def get(self, path: str, key: str, model: type[T], **query: object) -> T:
        return decode(self.request("GET", path, query=query), model, key)

    def pages(self, path: str, key: str, model: type[T], **query: object) -> Iterator[T]:
        """Yield a collection, fetching each page when it is reached."""
        query["limit"] = self._page_size
        while True:
            response = self.request("GET", path, query=query)
            with _expecting_our_api(response):
                page = msgspec.json.decode(response.content)
                records = [msgspec.convert(record, model) for record in page[key]]
                query["marker"] = _next_marker(page)
            yield from records
            if query["marker"] is None:
                return

    def create(
        self, path: str, key: str, model: type[T], *, reply_key: str | None = None, **fields: object
    ) -> T:
        response = self.request("POST", path, body={key: given(fields)}, repeatable=False)
        return decode(response, model, reply_key or key)

    def create_once(
        self,
        path: str,
        key: str,
        model: type[T],
        id: str | None,
        *,
        reply_key: str | None = None,
        **fields: object,
    ) -> T:
        """Create under an id known beforehand, so that a repeat returns the original."""
        id = str(uuid.uuid4()) if id is None else id
        try:
            response = self.request("POST", path, body={key: given({"id": id, **fields})})
        except errors.Unreachable as error:
            error.pending_id = id
            raise
        return decode(response, model, reply_key or key)

    def update(self, path: str, key: str, model: type[T], **fields: object) -> T:
        return decode(self.request("PATCH", path, body={key: given(fields)}), model, key)

    def delete(self, path: str, **query: object) -> None:
        self.request("DELETE", path, query=query, repeatable=False)


def _next_marker(page: Mapping[str, Any]) -> str | None:
    # Only the marker is taken: behind a proxy the link may name a host that must not get the token.
    for link in page.get("links", ()):
        if link["rel"] == "next":
            query: str = parse.urlsplit(link["href"]).query
            return parse.parse_qs(query)["marker"][0]
    return None


class Manager:
    """The calls on one kind of resource."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
