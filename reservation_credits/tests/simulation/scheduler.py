"""Tasks that take turns on a fake clock, in an order that only the seed decides."""

import heapq
import itertools

import greenlet

from reservation_credits.tests.world import T0


class Killed(BaseException):
    pass


class Task(greenlet.greenlet):
    def __init__(self, work, owner):
        super().__init__()
        self.work = work
        self.owner = owner
        self.outcome = None
        self.waiter = None
        self.turn = None

    def run(self):
        try:
            self.outcome = self.work(), None
        except (Exception, Killed) as error:
            self.outcome = None, error


class Scheduler:
    """Is also the clock."""

    def __init__(self, rng):
        self.now = T0 * 60.0
        self.tasks = set()
        self._rng = rng
        self._turns = []
        self._numbers = itertools.count()
        self._main = greenlet.getcurrent()

    def time(self):
        return self.now

    def sleep(self, seconds):
        if (task := greenlet.getcurrent()) is not self._main:
            self._wake(task, seconds)
            self._main.switch()

    def pause(self, usual=0.02):
        """Let others run, now and then for much longer than usual."""
        self.sleep(self._rng.random() * usual * (10 if self._rng.random() < 0.05 else 1))

    def spawn(self, work, owner=None, delay=0):
        task = Task(work, owner)
        task.parent = self._main
        self.tasks.add(task)
        self._wake(task, delay)
        return task

    def call(self, work, owner=None, timeout=1e6, delay=0):
        """Run work in a task of its own, which goes on even if its caller dies or gives up."""
        task = self.spawn(work, owner, delay)
        task.waiter = greenlet.getcurrent()
        self.sleep(timeout)
        task.waiter = None
        if task.outcome is None:
            raise TimeoutError
        result, error = task.outcome
        if error:
            raise ConnectionError if isinstance(error, Killed) else error
        return result

    def kill(self, owner):
        for task in sorted((t for t in self.tasks if t.owner is owner), key=lambda t: t.turn):
            if task:
                task.throw(Killed)
            task.outcome = None, Killed()
            self._finish(task)

    def run_until(self, moment, after_step):
        """Returns early if nothing is left to run."""
        while self._turns and self._turns[0][0] <= moment:
            at, number, task = heapq.heappop(self._turns)
            if task.turn == number and task in self.tasks:
                self.now = max(self.now, at)
                task.switch()
                if task.dead:
                    self._finish(task)
                after_step(task)

    def _wake(self, task, seconds):
        task.turn = next(self._numbers)
        heapq.heappush(self._turns, (self.now + seconds, task.turn, task))

    def _finish(self, task):
        self.tasks.discard(task)
        if task.waiter in self.tasks:
            self._wake(task.waiter, 0)
