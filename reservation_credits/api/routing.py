"""Declaring endpoints. A handler's annotations are the schemas of its query, body and reply."""

import re
import typing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from reservation_credits.api import fields

Handler = TypeVar("Handler", bound=Callable[..., object])


@dataclass(frozen=True, slots=True)
class Endpoint:
    method: str
    path: str
    handler: Callable[..., object]
    policy: str | None  # None if it takes no Keystone token
    guard: Callable[[Any], None] | None  # checks some other token, before anything is read
    query: Any
    body: msgspec.json.Decoder[Any] | None
    largest_body: int


class Routes:
    def __init__(
        self, guard: Callable[[Any], None] | None = None, largest_body: int = fields.LARGEST_BODY
    ) -> None:
        self._guard = guard
        self._largest_body = largest_body
        self._endpoints: list[Endpoint] = []

    def __iter__(self) -> Iterator[Endpoint]:
        return iter(self._endpoints)

    def __call__(self, method: str, path: str, policy: str | None) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            hints = typing.get_type_hints(handler)
            body = None
            if "body" in hints:
                body = msgspec.json.Decoder(hints["body"], dec_hook=fields.decode)
            query, largest = hints.get("query"), self._largest_body
            self._endpoints.append(
                Endpoint(method, path, handler, policy, self._guard, query, body, largest)
            )
            return handler

        return declare


class Router:
    def __init__(self, endpoints: Iterable[Endpoint]) -> None:
        self._by_path: dict[str, dict[str, Endpoint]] = {}
        for endpoint in endpoints:
            self._by_path.setdefault(endpoint.path.rstrip("/"), {})[endpoint.method] = endpoint
        self._patterns = [
            (re.compile(re.sub(r"\{\w+\}", r"([^/\\x00-\\x1f]{1,255})", path)), methods)
            for path, methods in self._by_path.items()
            if "{" in path
        ]

    def find(self, path: str) -> tuple[dict[str, Endpoint], tuple[str, ...]]:
        """The endpoints at a path by method, and the path's parameters."""
        path = path.removesuffix("/")
        if "{" not in path and path in self._by_path:
            return self._by_path[path], ()
        for pattern, methods in self._patterns:
            if match := pattern.fullmatch(path):
                return methods, match.groups()
        return {}, ()
