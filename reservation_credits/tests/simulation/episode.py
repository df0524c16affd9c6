"""One seeded run: two API processes, a worker and Blazar, from an empty cloud until all is calm."""

import contextlib
import logging
import random
import uuid
from collections import Counter
from functools import partial
from unittest import mock

from reservation_credits.domain.capacity.timeline import Placer
from reservation_credits.domain.errors import Refusal
from reservation_credits.services.site_cache import SiteSetup
from reservation_credits.services.store import DatabaseUnavailable
from reservation_credits.tests.simulation.blazar import Blazar
from reservation_credits.tests.simulation.promises import Promises
from reservation_credits.tests.simulation.scheduler import Killed, Scheduler
from reservation_credits.tests.simulation.users import NothingToDo, Users
from reservation_credits.tests.world import ALICE, BOB, INVENTORY, World, blank_store

SITE = "cloud"
BURSTS = 12


class NoBugs(logging.Handler):
    """The worker logs an unexpected exception and carries on. Here it must stop the run."""

    def emit(self, record):
        if record.exc_info:
            raise record.exc_info[1]


class FaultyStore:
    """Others may run before any write, and it may fail before or after it commits."""

    def __init__(self, store, episode):
        self.read = store.read
        self.snapshot = store.snapshot
        self.writes = 0
        self._store = store
        self._episode = episode

    def write(self, work):
        self._episode.scheduler.pause()
        if self._episode.strikes("database fails before commit", 0.2):
            raise DatabaseUnavailable
        result = self._store.write(work)
        self.writes += 1
        self._episode.scheduler.pause()
        if self._episode.strikes("database fails after commit", 0.2):
            raise DatabaseUnavailable
        return result


class Episode:
    def __init__(self, seed, cleaning=None):
        self.rng = random.Random(seed)
        self.scheduler = Scheduler(self.rng)
        self.tally = Counter()
        self._fault_rate = 0
        store = blank_store()
        self._store = FaultyStore(store, self)
        self._database = store.writer.raw_connection().driver_connection
        cleaning = self.rng.choice([0, 0, 0, 5]) if cleaning is None else cleaning
        self.blazar = Blazar(self, INVENTORY, cleaning)
        self._setup = SiteSetup(SITE, self.blazar, Placer.BLAZAR, cleaning=cleaning)
        self.processes = [self._new_process() for _ in range(3)]  # the last is the worker
        self._users = Users(self.rng, self.scheduler, self.blazar)
        self._promises = Promises(self._database, self.blazar, self.scheduler)
        self._checked = 0, 0

    def run(self):
        """Raises AssertionError if a promise is broken. Returns a tally of what happened."""
        log = logging.getLogger("reservation_credits")
        with (
            mock.patch.multiple(log, handlers=[NoBugs()], propagate=False),
            mock.patch("uuid.uuid4", lambda: uuid.UUID(int=self.rng.getrandbits(128))),
        ):
            self.processes[0].sites.read_inventory(SITE)
            for caller in (ALICE, BOB):
                for unit in ("cpu-hours", "gpu-hours"):
                    self._users.grant(self.processes[0], caller, unit)
            self._fault_rate = self.rng.choice([0, 0.01, 0.03, 0.1])
            for _ in range(BURSTS):
                self._burst()
            self._calm_down()
        return self.tally

    def strikes(self, fault, weight=1):
        struck = self.rng.random() < self._fault_rate * weight
        self.tally[f"fault: {fault}"] += struck
        return struck

    def count(self, event):
        self.tally[event] += 1

    def hook(self, name, request):
        process = self.rng.choice(self.processes[:2])
        work = partial(getattr(process.enforcement, name), SITE, request)
        return self.scheduler.call(partial(self._operation, name, work), process)

    def notify(self, lease_id):
        worker = self.processes[-1]
        work = partial(worker.tracking.lease_changed, SITE, lease_id)
        copies = 0 if self.strikes("notification lost", 4) else 1 + self.strikes("duplicate", 2)
        for _ in range(copies):
            delay = self.rng.uniform(0, 40 if self.strikes("notification late", 2) else 0.1)
            self._start("notification", work, worker, delay)

    def _new_process(self):
        rate, self._fault_rate = self._fault_rate, 0
        process = World(self._setup, clock=self.scheduler, store=self._store).use_cases
        self._fault_rate = rate
        return process

    def _burst(self):
        rng, users = self.rng, self._users
        actions, weights = zip(*users.actions, *users.direct_actions, strict=True)
        for action in rng.choices(actions, weights, k=rng.choice([1, 2, 4, 8])):
            process = rng.choice(self.processes[:2]) if action in dict(users.actions) else None
            work = partial(action, process) if process else action
            self._start(action.__name__, work, process, rng.uniform(0, 2))
        self.pass_time(rng.uniform(0, 3))
        if self.strikes("process killed", 5):
            victim = rng.randrange(len(self.processes))
            self.scheduler.kill(self.processes[victim])
            self.processes[victim] = self._new_process()
        if rng.random() < 0.3:
            self._reconcile()
        for seconds in rng.choice([[1], [2, 8], [5, 10, 60], [5, 30, 200, 900]]):
            self._tick()
            self.pass_time(seconds)

    def _calm_down(self):
        self._fault_rate = 0
        for seconds in (130, 130, 20, 20, 20, 20):
            self._tick()
            self.pass_time(seconds)
            self._reconcile()
            self.pass_time(60)
        self._promises.check_at_rest()
        world = World(self._setup, clock=self.scheduler, store=self._store)
        assert world.faults() == [], world.faults()

    def _tick(self):
        self.scheduler.spawn(self.blazar.tick, self.blazar)
        due = "select 1 from bookings where due <= ?"
        if self._database.execute(due, [self.scheduler.now]).fetchone():
            worker = self.processes[-1]
            self._start("attend", partial(worker.tracking.attend, SITE), worker)

    def _reconcile(self):
        worker = self.processes[-1]
        self._start("reconcile", partial(worker.tracking.reconcile, SITE), worker)

    def _start(self, name, work, owner, delay=0):
        def job():
            with contextlib.suppress(Refusal, NothingToDo):
                self._operation(name, work)

        self.scheduler.spawn(job, owner, delay)

    def _operation(self, name, work):
        try:
            result = work()
        except Refusal as refusal:
            assert str(refusal).endswith("."), f"{refusal!r} is not a sentence"
            self.tally.update(["operations", f"{name}: {refusal.code}"])
            raise
        self.tally.update(["operations", f"{name}: done"])
        return result

    def pass_time(self, seconds):
        until = self.scheduler.now + seconds
        self.scheduler.run_until(until, self._after_step)
        self.scheduler.now = until

    def _after_step(self, task):
        self.tally["steps"] += 1
        error = task.outcome and task.outcome[1]
        # What the model Blazar raises is its answer to a caller, who may have given up on it.
        is_blazars = task.owner is self.blazar and not isinstance(error, AssertionError)
        if error and not isinstance(error, Refusal | Killed) and not is_blazars:
            raise error
        self.check_promises()

    def check_promises(self):
        state = self._store.writes, self.blazar.version
        if state[0] != self._checked[0]:
            self._promises.check_credit()
        if state != self._checked:
            self._promises.check_capacity()
        self._checked = state
