"""reservation-credits-manage simulate, and the workload files that it reads."""

import json
import subprocess
from pathlib import Path

import fixtures
import testtools

from reservation_credits.domain.spans import DAY, HOUR, Span
from reservation_credits.simulator import workload, workload_file
from reservation_credits.simulator.workload import BadWorkload, Job
from reservation_credits.tests.functional.server import BIN, INVENTORY
from reservation_credits.tests.world import INVENTORY as HOSTS
from reservation_credits.tests.world import T0

HEADER = "submitted,flavor,count,duration_minutes\n"


class FilesCase(testtools.TestCase):
    def file(self, content):
        path = Path(self.useFixture(fixtures.TempDir()).path, "file")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path


class CommandTest(FilesCase):
    def simulate(self, *arguments):
        command = [
            BIN / "reservation-credits-manage",
            "simulate",
            "--inventory",
            self.file(INVENTORY),
        ]
        return subprocess.run([*command, *arguments], capture_output=True, text=True)

    def figures(self, *arguments):
        rows = json.loads(self.simulate("--json", *arguments).stdout)
        return {row["measure"]: (row["stock"], row["ours"]) for row in rows}

    def test_back_to_back_jobs_fit_only_under_our_rules(self):
        jobs = self.file(HEADER + "2027-04-01T09:00,gpu1,8,60\n2027-04-01T09:30,gpu1,4,60\n")
        figures = self.figures("--workload", jobs, "--max-wait-hours", "0.5")
        self.assertEqual(((1, 2), (1, 0)), (figures["Jobs booked"], figures["Jobs refused"]))
        self.assertEqual((100, 100), figures["CUSTOM_GPU booked, %"])

    def test_allowed_end_times_make_jobs_wait(self):
        jobs = self.file(HEADER + "2027-04-01T09:00,gpu1,2,60\n")
        figures = self.figures("--workload", jobs, "--allowed-end-times", "9:00,17:00")
        self.assertEqual((7, 7), figures["Mean wait, hours"])

    def test_a_seeded_workload_is_shown_as_a_table(self):
        self.assertRegex(
            self.simulate("--days", "10").stdout, r"CUSTOM_GPU idle, hours +\| +[\d,.]+ \|"
        )

    def test_a_bad_file_stops_it_with_one_line(self):
        done = self.simulate("--workload", self.file(HEADER + "2027-04-01,nope,1,60\n"))
        self.assertEqual((1, 1), (done.returncode, done.stderr.count("\n")))
        self.assertIn("line 2: the inventory has no flavor 'nope'", done.stderr)


class WorkloadTest(FilesCase):
    def read(self, content):
        return workload_file.read(self.file(content), {"small"})

    def test_a_seed_gives_the_same_jobs_at_the_load_asked_for(self):
        period = Span(T0, T0 + 300 * DAY)
        jobs = workload.generate(HOSTS, period, 1.5, 0, seed=3)
        self.assertEqual(jobs, workload.generate(HOSTS, period, 1.5, 0, seed=3))
        self.assertAlmostEqual(1.5, sum(j.count * j.duration for j in jobs) / 4 / period.minutes, 1)

    def test_files_as_people_save_them_read_alike(self):
        for content in (
            HEADER + "2027-01-01T09:00Z,small,2,1440\n",
            "\ufeffJobs in January\r\n\r\nFlavor; Count ;Duration minutes;Submitted;Note\r\n"
            "small;2,0;1.440;2027-01-01 10:00+01:00;urgent\r\n;;;;\r\n",
            HEADER + '2027/01/01 09:00, small ,2.0,"1,440"',
        ):
            self.assertEqual([Job(T0 + 9 * HOUR, "small", 2, DAY)], self.read(content))

    def test_what_is_in_doubt_is_named(self):
        for content, cause in (
            (HEADER + "01/02/2027,small,1,60", "line 2: submitted"),
            (HEADER + "2027-01-01,small,1.5,60", "line 2: count"),
            (HEADER + "2027-01-01,small,2.000,60", "line 2: count"),
            (HEADER + "2027-01-01,small,1,1,440", "more cells"),
            (HEADER.encode("utf-16"), "UTF-8"),
            (HEADER, "no jobs"),
            ("flavor,count\n", "no line names"),
        ):
            self.assertIn(cause, str(self.assertRaises(BadWorkload, self.read, content)))
