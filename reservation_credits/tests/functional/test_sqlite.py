"""The embedded database."""

import fixtures
import testtools

from reservation_credits.tests.functional import databases
from reservation_credits.tests.functional.embedded import ADMIN
from reservation_credits.tests.functional.server import Server


class TestStorage(databases.Storage, testtools.TestCase):
    def database(self):
        return f"sqlite:///{self.useFixture(fixtures.TempDir()).path}/credits.sqlite"


class TestProcesses(databases.Processes, testtools.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.server = cls.enterClassContext(Server(settings=databases.TWO_SITES))

    def test_a_chunked_body_is_read_up_to_the_limit(self):
        unit = [b'{"unit": {"name"', b': "chunked"}}']
        bodies = [*unit, b" " * 2**20], unit[:1], unit
        statuses = [self.server.request("POST", "/v1/units", ADMIN, iter(b))[0] for b in bodies]
        self.assertEqual([413, 400, 201], statuses)
