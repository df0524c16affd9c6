"""A story told by running the real `openstack` command."""

import shlex
import subprocess
import textwrap
from datetime import UTC, datetime, timedelta

from reservation_credits.client import Item
from reservation_credits.demo import DemoError, programs
from reservation_credits.demo.people import ALICE, BOB, CAROL, Person
from reservation_credits.demo.state import last_line

_HOUR_MINUTES = 60
_START_SECONDS = 60
_BRIEFLY = "-c status -c start -c end -c cost"


class Tour:
    def __init__(self, url: str) -> None:
        self._url = url

    def of_sample_site(self) -> None:
        self._grant()

        _say("Alice, of astro, asks for 4 GPUs for a week. That is more than her project has.")
        self._run(
            ALICE, "booking create training --flavor gpu1 --count 4 --duration 7d", fails=True
        )

        self._book_for_bob()
        _say("She settles on two days, but meanwhile Bob's project has taken 6 of the 8 GPUs.")
        refusal = self._run(
            ALICE, "booking create training --flavor gpu1 --count 4 --duration 2d", fails=True
        )

        _say("She takes the next slot, with the command that she was given.")
        self._run(ALICE, f"{last_line(refusal).removeprefix('openstack ')} {_BRIEFLY}")
        self._run(ALICE, "credit balance show")

        _say("Bob's run is done sooner than he thought, so she moves her booking up.")
        bob = BOB.client(self._url).bookings
        bob.cancel(bob.find("folding").id)
        self._run(ALICE, f"booking set training --start now {_BRIEFLY}")
        alice = ALICE.client(self._url).bookings
        alice.wait_until_active(alice.find("training").id, timeout_seconds=_START_SECONDS)

        _say("On a real cloud she would boot her servers now. She too finishes early.")
        self._run(ALICE, "booking cancel training")
        _say("The unused hours are back.")
        self._run(ALICE, "credit balance show")
        self._show_calendar()

    def of_any_site(self) -> None:
        """Tell as much of the story as needs no particular flavor."""
        self._grant()
        _say("Alice, of astro, looks at what she can book.")
        self._run(ALICE, "booking flavor list")
        self._show_calendar()

    def _book_for_bob(self) -> None:
        now = datetime.now(UTC)
        for unit, amount in (("gpu-hours", 2_000), ("cpu-hours", 50_000)):
            CAROL.client(self._url).grants.create(
                project_id=BOB.project, unit=unit, amount=amount, end=now + timedelta(days=90)
            )
        for name, flavor, count, hours_ahead, hours in (
            ("folding", "gpu1", 6, 0, 30),
            ("screening", "gpu1", 8, 96, 24),
            ("docking", "gpu1", 3, 120, 30),
            ("assembly", "large", 12, 24, 60),
        ):
            BOB.client(self._url).bookings.create(
                [Item(flavor=flavor, count=count)],
                name=name,
                start=now + timedelta(hours=hours_ahead) if hours_ahead else None,
                duration_minutes=hours * _HOUR_MINUTES,
            )

    def _grant(self) -> None:
        _say(
            "A committee grants the astro project 500 GPU-hours and 5,000 CPU-hours for a quarter."
        )
        for unit, amount in (("gpu-hours", 500), ("cpu-hours", 5000)):
            self._run(
                CAROL,
                f"credit grant create --project {ALICE.project} --unit {unit} --amount {amount} "
                "--duration 90d -c unit -c amount -c end",
            )

    def _show_calendar(self) -> None:
        _say("The calendar shows how many of each flavor are free in the week ahead.")
        self._run(ALICE, "booking calendar show")

    def _run(self, person: Person, command: str, *, fails: bool = False) -> str:
        """Run a command, and return what it wrote to stderr. Its stdout is the terminal itself."""
        print(f"\n{person.name}$ openstack {command}", flush=True)
        result = subprocess.run(
            [programs.path_to("openstack"), *shlex.split(command)],
            env=programs.environment() | person.variables(self._url),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        print(result.stderr, end="", flush=True)
        if bool(result.returncode) != fails:
            raise DemoError("The last command did not do what the tour expects.")
        return result.stderr


def _say(narration: str) -> None:
    print("\n" + textwrap.fill(narration, 80, initial_indent="# ", subsequent_indent="# "))
