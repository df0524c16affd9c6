"""Running one test in many situations."""

import functools
import os
import random

SCALE = float(os.environ.get("PROPERTY_SCALE", "1"))


def seeded(situations):
    """Call the test with one seeded generator after another, until it fails."""

    def decorate(test):
        @functools.wraps(test)
        def run(self):
            for seed in range(round(situations * SCALE)):
                try:
                    test(self, random.Random(seed))
                except Exception as error:
                    error.add_note(f"In the situation with seed {seed}.")
                    raise

        return run

    return decorate
