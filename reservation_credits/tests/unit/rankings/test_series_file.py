"""Time series as people save them."""

import tempfile
import unittest
from pathlib import Path

import numpy as np

from reservation_credits.rankings import series_file
from reservation_credits.tests.unit.use_cases.case import at

ROWS = [("2027-01-01T00:00Z", "210.5"), ("2027-01-01T01:00Z", "-3"), ("2027-01-01T04:00Z", "90")]


def table(rows=ROWS, header="time,gCO2", line="{},{}"):
    return "\n".join([header, *(line.format(*row) for row in rows), ""])


def with_times(*times):
    return table([(time, value) for time, (_, value) in zip(times, ROWS, strict=True)])


class SeriesFileTest(unittest.TestCase):
    def read(self, content):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "series.csv")
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            return series_file.read(path)

    def mean(self, series, start, end):
        return series.means(np.array([at(start)]), at(end) - at(start)).item()

    def test_a_mean_weighs_each_value_by_its_minutes(self):
        series = self.read(table())["default"]
        self.assertEqual((210.5 + 3 * -3) / 4, self.mean(series, 0.5, 2.5))

    def test_the_last_value_lasts_one_step_and_outside_the_series_its_mean_stands_in(self):
        series = self.read("2027-01-01 00:00,10\n2027-01-01 02:00,30\n")["default"]
        spans = ((3, 4), (3, 5), (4, 99), (-9, 0))
        self.assertEqual([30, 25, 20, 20], [self.mean(series, *span) for span in spans])

    def test_every_usual_form_gives_the_same_series(self):
        continental = table().replace(",", ";").replace(".", ",")
        for name, content in {
            "no header": table(header=""),
            "semicolons": table().replace(",", ";"),
            "decimal commas": continental,
            "decimal commas and no header": continental.partition("\n")[2],
            "quoted decimal commas": table(line='"{}","{}"').replace(".", ","),
            "tabs": table().replace(",", "\t"),
            "byte order mark": table(header="").lstrip().encode("utf-8-sig"),
            "Windows": table(header="Zeit,€/MWh").replace("\n", "\r\n").encode("cp1252"),
            "titles": "Grid forecast, north, 2027-01-01\nSource; us\n\n" + continental,
            "blank rows": table().replace("\n", "\n\n,\n"),
            "comments": table() + "# 2027-01-02,5\n",
            "padding": table(line=" {} , {} ,,"),
            "unsorted": table(ROWS[::-1]),
            "a row twice": table([*ROWS, ROWS[0]]),
            "value first": table(header="gCO2,time", line="{1},{0}"),
            "notes": table(header="from,to,gCO2,index", line="{0},2027-01-09,{1},low"),
            "minus sign": table().replace(",-", ",\N{MINUS SIGN}"),
            "offsets": with_times(
                "2027-01-01T01:00+01:00", "2026-12-31T20:00-05", "2027-01-01T04:00Z"
            ),
            "no offsets": with_times("2027-01-01", "2027/1/1 1:00", "2027-01-01 04:00:00.000 UTC"),
        }.items():
            with self.subTest(name):
                series = self.read(content)["default"]
                self.assertEqual([at(0), at(1), at(4), at(7)], series.edges.tolist())
                self.assertEqual([210.5, -3, 90], series.means(series.edges[:-1], 1).tolist())

    def test_an_empty_cell_lets_the_value_before_it_hold(self):
        columns = self.read("time,North,South\n2027-01-01,1,2\n2027-01-02,,4\n2027-01-03,5,6\n")
        self.assertEqual(
            {"north": 1, "south": 4}, {k: self.mean(s, 24, 25) for k, s in columns.items()}
        )

    def test_a_site_with_no_values_yet_does_not_borrow_those_of_another(self):
        self.assertEqual(["north"], list(self.read("time,north,south\n2027-01-01,1,\n")))

    def test_what_is_wrong_or_ambiguous_is_named_with_its_line(self):
        for content, message in {
            table().replace("-3", "n/a"): "line 3: 'n/a' is not a plain number",
            table().replace("210.5", "NaN"): "line 2: 'NaN' is not a plain number",
            table().replace("90", "1e999"): "line 4: '1e999' is not a plain number",
            table().replace("90", '"1,090.5"'): "line 4: '1,090.5' is not a plain number",
            table().replace("90", '"1,090"'): "line 4: '1,090' has another decimal mark",
            "2027-01-01;950\n2027-01-02;1.020\n": "line 2: '1.020' may be thousands or decimals",
            table().replace(".", ","): "line 2: '5' is in a column with no name",
            "2027-01-01,1,2\n": "line 1: '2' is in a column with no name",
            "time,a,A\n2027-01-01,1,2\n": "line 1: two columns are named 'a'",
            "01/02/2027 00:00,5\n": "line 1: '01/02/2027 00:00' is not a time with the year first",
            "time,x\nJan 1,5\n2027-01-02,6\n": "line 2: 'Jan 1' is not a time",
            "2027-02-30,5\n": "line 1: '2027-02-30' is not a time",
            "2027-01-01,high\n": "line 1: expected a value",
            table() + "Total,297.5\n": "line 5: 'Total' is not a time",
            table() + "2027-01-01T01:00Z,7\n": "line 5: line 3 has another value for this time",
            table() + "x" * 200_000: "line 5: field larger",
            "time,gCO2\n": "no line has a time and a value",
            "": "no line has a time and a value",
            table().encode("utf-16"): "UTF-8",
            b" " * (series_file.MOST_BYTES + 1): "larger than 16 MiB",
        }.items():
            with self.subTest(message), self.assertRaisesRegex(ValueError, message):
                self.read(content)
