"""A base for tests that run `openstack` commands against a real server."""

import atexit
import contextlib
import dataclasses
import functools
import io
import json
import logging
import os
import shlex
import unittest
import uuid
from datetime import UTC, datetime, timedelta
from unittest import mock

from openstackclient import shell

from reservation_credits.demo import programs
from reservation_credits.tests.functional.server import Server

ADMIN = "admin:admin:admin"
ALLOCATOR = "carol:committee:allocator"
TODAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


def at(days, hours=0):
    """Return a time as the API writes it, counted from last midnight."""
    return f"{TODAY + timedelta(days=days, hours=hours):%Y-%m-%dT%H:%M:%SZ}"


@dataclasses.dataclass(frozen=True)
class Result:
    status: int
    out: str
    err: str


@functools.cache
def shared_server():
    """Starting a server takes longer than all the commands that are run against it."""
    server = Server()
    server.setUp()
    atexit.register(server.cleanUp)
    return server


def openstack(command, url, token):
    """Run the real shell in this process, which saves a second of imports each time."""
    out, err = io.StringIO(), io.StringIO()
    login = {"OS_AUTH_TYPE": "admin_token", "OS_ENDPOINT": url, "OS_TOKEN": token, "COLUMNS": "80"}
    with (
        mock.patch.dict(os.environ, programs.environment() | login, clear=True),
        mock.patch.object(logging.root, "handlers", []),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            status = shell.main(shlex.split(command))
        except SystemExit as stop:
            status = stop.code
        finally:
            logging.root.setLevel(logging.WARNING)  # the shell leaves it at DEBUG
    return Result(status, out.getvalue(), err.getvalue())


class CliTestCase(unittest.TestCase):
    """The tests share a server. Each has a project, and books on days of its own."""

    def setUp(self):
        self.server = shared_server()
        self.project = f"astro-{uuid.uuid4().hex[:8]}"
        self.member = f"alice:{self.project}:member"

    def run_as(self, token, command):
        return openstack(command, self.server.url, token or self.member)

    def output(self, command, token=None):
        result = self.run_as(token, command)
        self.assertEqual(0, result.status, result.err)
        return result.out

    def json(self, command, token=None):
        return json.loads(self.output(f"{command} -f json", token))

    def refusal(self, command, token=None):
        result = self.run_as(token, command)
        self.assertNotEqual(0, result.status, result.out)
        self.assertEqual("", result.out.strip())
        return result.err

    def post(self, path, token, noun, **fields):
        status, body = self.server.request("POST", path, token, {noun: fields})
        self.assertEqual(201, status, body)
        return body[noun]

    def grant(self, unit, amount, **fields):
        fields |= {"project_id": self.project, "unit": unit, "amount": amount, "end": at(90)}
        return self.post("/v1/grants", ALLOCATOR, "grant", **fields)

    def fund(self):
        self.grant("gpu-hours", 500)
        self.grant("cpu-hours", 5000)

    def book(self, name, day, *, flavor="gpu1", count=1, hours=2):
        items = [{"flavor": flavor, "count": count}]
        span = {"start": at(day), "end": at(day, hours)}
        return self.post("/v1/bookings", self.member, "booking", name=name, items=items, **span)
