import contextlib
import os
import re
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from reservation_credits.demo import programs
from reservation_credits.demo.people import ALICE, CAROL

TINY_SITE = """\
hosts: [{name: node, count: 1, resources: {VCPU: 4}}]
flavors: [{name: tiny, resources: {VCPU: 1}}]
"""


class DemoTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.state = self.directory / "my state"

    def start(self, *options):
        # What someone who uses a real cloud has set, and the demo must not heed.
        foreign = {"OS_CLOUD": "production", "OS_API__AUTH_STRATEGY": "keystone"}
        demo = subprocess.Popen(
            [programs.path_to("reservation-credits-demo"), "--port", "0", *options],
            env=os.environ | foreign | {"TMPDIR": str(self.directory)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.enterContext(demo)
        self.addCleanup(demo.terminate)
        return demo

    @contextlib.contextmanager
    def serving(self, *options, stop_with=signal.SIGTERM):
        """Yield the demo's URL and what it printed, then check that it stops cleanly."""
        demo = self.start(*options)
        printed = ""
        while not (ready := re.search(r"Serving on (\S+)\. ", printed)):
            line = demo.stdout.readline()
            self.assertTrue(line, printed)
            printed += line
        yield ready[1], printed
        demo.send_signal(stop_with)
        self.assertEqual(0, demo.wait(30))
        self.assertFalse(ALICE.client(ready[1]).is_healthy())

    def failure(self, *options):
        demo = self.start(*options)
        printed, _ = demo.communicate(timeout=60)
        self.assertEqual(1, demo.returncode)
        self.assertNotIn("Traceback", printed)
        return printed.splitlines()[-1]

    def test_the_tour_tells_the_story_and_leaves_nothing_behind(self):
        with self.serving(stop_with=signal.SIGINT) as (url, printed):
            story = ["172 gpu-hours", r"\| later ", "scheduled", " 308 ", "ended", "none free"]
            self.assertRegex(printed, "(?s)" + ".*".join([*story, f"OS_ENDPOINT={url} "]))
            available = {each.unit: each.available for each in ALICE.client(url).balances.list()}
            self.assertAlmostEqual(500, available["gpu-hours"], delta=1)
        self.assertEqual([], list(self.directory.iterdir()))

    def test_a_custom_inventory_has_its_own_tour_and_a_restart_carries_on(self):
        inventory = self.directory / "$ite.yaml"
        inventory.write_text(TINY_SITE)
        with self.serving("--state", self.state, "--inventory", inventory) as (url, printed):
            self.assertIn("booking create trial --flavor tiny", printed)
            grants = list(CAROL.client(url).grants.list())
        inventory.unlink()
        with self.serving("--state", self.state) as (url, printed):
            self.assertNotIn("$ openstack", printed)
            self.assertEqual(grants, list(CAROL.client(url).grants.list()))
            self.assertEqual(["tiny"], [flavor.name for flavor in ALICE.client(url).flavors.list()])

    def test_empty_has_no_credit_and_says_how_to_grant_some(self):
        with self.serving("--empty") as (url, printed):
            self.assertEqual([], list(CAROL.client(url).grants.list()))
            self.assertIn(f"OS_TOKEN={CAROL.token} openstack credit grant create", printed)

    def test_a_bad_inventory_is_named(self):
        inventory = self.directory / "site.yaml"
        self.assertIn("site.yaml: No such file", self.failure("--inventory", inventory))
        inventory.write_text("hosts: 3")
        self.assertRegex(self.failure("--inventory", inventory), "site.yaml.*hosts")

    def test_a_port_in_use_is_named(self):
        with socket.create_server((programs.HOST, 0)) as taken:
            port = taken.getsockname()[1]
            self.assertRegex(self.failure("--port", str(port)), f"port {port}: .* in use.* --port")
