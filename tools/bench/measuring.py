"""Timing requests with as little as possible in the client, which shares the machine."""

import itertools
import json
import selectors
import socket
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from tools.loopback import layout

T = TypeVar("T")


def encode(method: str, path: str, token: str, body: object = None) -> bytes:
    content = b"" if body is None else json.dumps(body).encode()
    head = (
        f"{method} {path} HTTP/1.1\r\nHost: {layout.ADDRESS}\r\nX-Auth-Token: {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    )
    return head.encode() + content


class Connection:
    """Kept alive, and so served by one process."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection((layout.ADDRESS, port), timeout=120)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def ask(self, request: bytes) -> tuple[float, Any]:
        """The seconds that a request took, and its reply."""
        began = time.perf_counter()
        self.socket.sendall(request)
        body = self.receive()
        return time.perf_counter() - began, json.loads(body)

    def receive(self) -> bytes:
        data = self._more()
        while b"\r\n\r\n" not in data:
            data += self._more()
        head, _, body = data.partition(b"\r\n\r\n")
        length = int(head.lower().partition(b"content-length:")[2].split(b"\r", 1)[0])
        while len(body) < length:
            body += self._more()
        if head[9:10] != b"2":
            raise RuntimeError(f"{head[:12]!r}: {body[:500]!r}")
        return body

    def _more(self) -> bytes:
        if not (data := self.socket.recv(2**16)):
            raise ConnectionError("the server closed the connection")
        return data


def per_second(port: int, requests: Iterable[bytes], seconds: float, clients: int = 8) -> float:
    """Each client sends its next request as soon as it has a reply. All must succeed."""
    queue, done = itertools.cycle(requests), 0
    with selectors.DefaultSelector() as selector:
        for connection in (Connection(port) for _ in range(clients)):
            selector.register(connection.socket, selectors.EVENT_READ, connection)
            connection.socket.sendall(next(queue))
        began = time.perf_counter()
        while selector.get_map():
            for key, _ in selector.select():
                key.data.receive()
                done += 1
                if time.perf_counter() - began < seconds:
                    key.data.socket.sendall(next(queue))
                else:
                    selector.unregister(key.fileobj)
                    key.data.socket.close()
    return done / (time.perf_counter() - began)


def timed(work: Callable[[], T]) -> tuple[float, T]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def percentile(samples: Sequence[float], percent: int) -> float:
    return statistics.quantiles(samples, n=100, method="inclusive")[percent - 1]


def report(measure: str, figure: str) -> None:
    print(f"  {measure:<58} {figure}", flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.2f} ms"
