import itertools
import textwrap
import unittest
from datetime import UTC, datetime, timedelta

from reservation_credits.osc import chart
from reservation_credits.osc.grid import Grid
from reservation_credits.osc.values import MINUTE

START = datetime(2027, 4, 1, 9, 37, tzinfo=UTC)
WEEK = timedelta(days=7)
LENGTHS = [timedelta(minutes=n) for n in (1, 7, 61, 500, 1440, 10_080, 130_000, 2_600_000)]


def draw(free, *, total=8, name="gpu1", length=WEEK, width=80, glyphs=chart.BLOCKS):
    """Draw the numbers in `free`, spread evenly over the chart."""
    drawing = chart.Chart(START, START + length, width, glyphs)
    steps = len(drawing.grid)
    spread = [free[step * len(free) // steps] for step in range(steps)]
    return drawing.draw([chart.Series("demo", name, total, spread)])


class ChartTest(unittest.TestCase):
    def test_a_week_on_80_columns(self):
        expected = """\
            Free from 2027-04-01 09:37 UTC to 2027-04-08 09:37 UTC

            demo               Fri 2   Sat 3   Sun 4   Mon 5   Tue 6   Wed 7   Thu 8
                          ─────┬───────┬───────┬───────┬───────┬───────┬───────┬───
              gpu1        ▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂████████▄▄▄▄▄▄▄▄xxxxxxxx▁▁▁▁▁▁▁▁████████
              of 8        2                8       4       0       1       8

            x none free   ▁▂▃▄▅▆▇ few to most   █ all free
            Each step is 3h, and shows what can be booked for the whole of it."""
        self.assertEqual(textwrap.dedent(expected).splitlines(), draw([2, 2, 8, 4, 0, 1, 8]))

    def test_a_short_span_has_hours_on_its_axis(self):
        lines = draw([8], length=timedelta(hours=8))
        self.assertEqual(["demo", "Thu", "1"], lines[2].split())
        self.assertEqual(["10:00", "12:00", "14:00", "16:00"], lines[3].split())

    def test_none_few_most_and_all_look_different_on_any_scale(self):
        for glyphs in (chart.BLOCKS, chart.ASCII):
            bars = {glyphs.bar(free, 100_000) for free in (0, 1, 99_999, 100_000)}
            self.assertEqual(4, len(bars))

    def test_a_flavor_that_never_fits_has_none_free(self):
        self.assertIn("x" * 57, "\n".join(draw([0], total=0)))

    def test_no_line_is_wider_than_the_terminal(self):
        for length, width in itertools.product(LENGTHS, (40, 61, 80, 132)):
            with self.subTest(length=length, width=width):
                lines = draw([262_144, 0, 7, 131_072], total=262_144, length=length, width=width)
                self.assertLessEqual(max(map(len, lines)), width)

    def test_a_wider_terminal_shows_finer_steps(self):
        self.assertIn("Each step is 1h,", draw([8], width=200)[-1])

    def test_a_long_name_has_a_line_of_its_own_and_cannot_drive_the_terminal(self):
        self.assertIn(r"  a100.80gb.\x1b[2Jlarge", draw([8], name="a100.80gb.\x1b[2Jlarge"))

    def test_a_terminal_without_blocks_gets_ascii(self):
        self.assertTrue("".join(draw([0, 4, 8], glyphs=chart.glyphs_for("latin-1"))).isascii())


class GridTest(unittest.TestCase):
    def test_steps_after_the_first_begin_at_round_times(self):
        steps = Grid.fitting(START, START + WEEK, 66).steps()
        self.assertEqual((START, START.replace(hour=12, minute=0)), steps[0])
        self.assertEqual({(0, 0)}, {(start.hour % 3, start.minute) for start, _ in steps[1:]})

    def test_a_step_shows_its_worst_moment(self):
        start = START.replace(minute=0)
        minutes = [(0, 70, 8), (70, 71, 1), (71, 120, 8), (120, 180, 5)]
        periods = [(start + a * MINUTE, start + b * MINUTE, free) for a, b, free in minutes]
        self.assertEqual([8, 1, 5], Grid(start, start + 180 * MINUTE, 60).least(periods))

    def test_even_runs_cover_the_span_in_at_most_three_calls(self):
        for length in LENGTHS:
            with self.subTest(length):
                grid = Grid.fitting(START, START + length, 66)
                runs = list(grid.even_runs())
                steps = [
                    (run.start + n * step, run.start + (n + 1) * step)
                    for run in runs
                    for step in [timedelta(minutes=run.step_minutes)]
                    for n in range((run.end - run.start) // step)
                ]
                self.assertEqual(grid.steps(), steps)
                self.assertLessEqual(len(runs), 3)
