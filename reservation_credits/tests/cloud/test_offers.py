"""Every offer is true: real Blazar takes it, and could not have taken it a minute sooner.

RESERVATION_CREDITS_SITUATIONS sets how many situations are tried.
"""

import os
import random
from collections import Counter

from reservation_credits.tests.cloud.base import SERVICE, overbooked
from reservation_credits.tests.cloud.booking_case import (
    MINUTE,
    BookingCase,
    flavors,
    hosts,
    when,
)

SITUATIONS = int(os.environ.get("RESERVATION_CREDITS_SITUATIONS", "5"))
MOST_STANDING = 7


class OffersTest(BookingCase):
    credit = {"cpu-hours": 10**7, "gpu-hours": 10**6}

    def test_offers_against_blazar_itself(self):
        rng, standing, tally = random.Random(2027), [], Counter()
        self.prepare_blazar()
        while tally["situations"] < SITUATIONS:
            wish = {
                "items": [self.some_item(rng) for _ in range(rng.choice([1, 1, 1, 2]))],
                "start": (self.day + rng.randrange(600) * MINUTE).isoformat(),
                "duration_minutes": rng.randrange(30, 400),
            }
            answer = self.user("POST", SERVICE, "/v1/alternatives", wish)
            if answer["requested"]["fits"]:
                standing.append(self.take(answer["requested"] | {"items": wish["items"]}))
                if len(standing) > MOST_STANDING:
                    self.cancel(standing.pop(rng.randrange(MOST_STANDING)))
                continue
            tally["situations"] += 1
            for offer in answer["alternatives"]:
                self.cancel(self.take(offer))
                tally[offer["kind"]] += 1
            if later := [offer for offer in answer["alternatives"] if offer["kind"] == "later"]:
                sooner = when(later[0]["start"]) - MINUTE
                tally[self.fate_at(sooner, wish["duration_minutes"], wish["items"])] += 1
            if standing and rng.random() < 0.3:
                self.cancel(standing.pop(rng.randrange(len(standing))))
        print(dict(tally))
        self.assertGreater(tally["later"], SITUATIONS)

    def prepare_blazar(self):
        """Without the hook, what is refused a minute sooner is refused by Blazar alone."""
        self.configure_blazar("enforcement.enabled_filters=")

    def some_item(self, rng):
        return rng.choice(
            [
                {"flavor": "small", "count": rng.choice([1, 5, 12, 17, 30])},
                {"flavor": "large", "count": rng.randint(1, 4)},
                {"flavor": "gpu1", "count": rng.randint(1, 4)},
                {"flavor": "gpu1", "count": rng.randint(1, 2)},
                {"hosts": rng.randint(1, 2)},
            ]
        )

    def take(self, offer):
        body = {key: offer[key] for key in ("site", "start", "end", "items")}
        booking = self.user("POST", SERVICE, "/v1/bookings", {"booking": body})["booking"]
        self.assertEqual((offer["cost"], []), (booking["cost"], overbooked()), offer)
        return booking

    def cancel(self, booking):
        self.user("DELETE", SERVICE, f"/v1/bookings/{booking['id']}")

    def fate_at(self, start, minutes, items):
        made = []
        for item in items:
            wanted = hosts(item["hosts"]) if "hosts" in item else flavors(*item.values())
            status, reply = self.try_lease(wanted, start=start, hours=minutes / 60)
            if status != 201:
                self.assertRegex(reply["error_message"], "Not enough hosts|the next slot")
                break
            made.append(reply["lease"])
        fate = "refused sooner" if len(made) < len(items) else "over-booked sooner"
        self.assertTrue(len(made) < len(items) or overbooked(), f"{items} fit at {start}")
        for lease in made:
            self.await_booking(lease, status="scheduled")
            self.user("DELETE", "blazar", f"/leases/{lease['id']}")
            self.await_booking(lease, status="cancelled")
        return fate
