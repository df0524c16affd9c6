"""The database tests, on MariaDB and PostgreSQL."""

from reservation_credits.tests.cloud import base
from reservation_credits.tests.functional import databases
from reservation_credits.tests.functional.server import Server


class TestMariaDbStorage(databases.Storage, base.CloudTestCase):
    def database(self):
        return self.scratch_database("mariadb")

    def test_ids_are_compared_exactly_under_the_other_name_of_the_dialect(self):
        url = self.database().replace("mysql+", "mariadb+")
        self.assert_ids_are_compared_exactly(self.service(url))


class TestPostgreSqlStorage(databases.Storage, base.CloudTestCase):
    def database(self):
        return self.scratch_database("postgresql")


class TestMariaDbProcesses(databases.Processes, base.CloudTestCase):
    def setUp(self):
        super().setUp()
        database = self.scratch_database("mariadb")
        self.server = self.useFixture(Server(database=database, settings=databases.TWO_SITES))


class TestPostgreSqlProcesses(databases.Processes, base.CloudTestCase):
    def setUp(self):
        super().setUp()
        database = self.scratch_database("postgresql")
        self.server = self.useFixture(Server(database=database, settings=databases.TWO_SITES))
