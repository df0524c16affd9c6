"""Verifying the ledger notices what was changed behind the service's back."""

import unittest

import sqlalchemy as sa

from reservation_credits.db import schema
from reservation_credits.db.store import SqlStore
from reservation_credits.tests.unit.use_cases.case import at
from reservation_credits.tests.world import World, instances


class AuditTest(unittest.TestCase):
    def setUp(self):
        self.engine = sa.create_engine("sqlite://", poolclass=sa.StaticPool)
        self.addCleanup(self.engine.dispose)
        schema.upgrade(self.engine)
        self.world = World(store=SqlStore(self.engine, self.engine))
        self.grant = self.world.grant(100)
        self.booking = self.world.book(instances("core", 2), start=at(1))
        self.assertEqual([], self.world.faults())

    def tamper(self, *statements):
        with self.engine.begin() as connection:
            for statement in statements:
                connection.exec_driver_sql(statement)

    def assert_faults(self, *patterns):
        self.assertRegex("\n".join(self.world.faults()), "^" + "\n".join(patterns) + "$")

    def test_each_sum_of_a_grant_is_checked_to_the_tick(self):
        for column in ("amount", "held", "charged"):
            self.tamper(f"UPDATE grants SET {column} = {column} + 1")
            self.assert_faults(f"Grant {self.grant.id} has .* ticks {column}, but its entries .*")
            self.tamper(f"UPDATE grants SET {column} = {column} - 1")

    def test_a_grant_whose_dates_no_longer_cover_its_charges(self):
        self.tamper(f"UPDATE grants SET end_minute = {at(1.5)}")
        self.assert_faults(f"Booking {self.booking.id} has a charge .* cannot bear.")

    def test_a_grant_that_is_overspent(self):
        self.tamper("UPDATE grants SET amount = 1", "UPDATE entries SET amount = 1 WHERE id = 1")
        self.assert_faults(f"Grant {self.grant.id} is overspent.")

    def test_an_entry_that_was_edited(self):
        self.tamper("UPDATE entries SET amount = amount / 2 WHERE kind = 'charge'")
        self.assert_faults("Grant .* ticks charged, .*", "Booking .* not paid exactly its price.")

    def test_a_charge_that_was_removed_along_with_its_sum(self):
        self.tamper("DELETE FROM entries WHERE kind = 'charge'", "UPDATE grants SET charged = 0")
        self.assert_faults(f"Booking {self.booking.id} has not paid exactly its price.")

    def test_a_booking_that_was_prolonged(self):
        self.tamper(f"UPDATE bookings SET document = replace(document, '{at(2)}', '{at(3)}')")
        self.assert_faults(f"Booking {self.booking.id} has not paid exactly its price.")
