import contextlib
import io
import re
import tempfile
import unittest
import zipfile
from datetime import UTC, date, datetime
from pathlib import Path
from unittest import mock

import msgspec

from reservation_credits.osc import values
from reservation_credits.osc.sheets import limits, progress, reading
from reservation_credits.osc.sheets.awards import Choices
from reservation_credits.osc.sheets.faults import SheetError
from reservation_credits.tests import sheets

UNITS = ("cpu-hours", "gpu-hours", "a100-hours", "tokens")
HEADER = ["project", "unit", "amount", "start", "end", "reference"]
ROW = dict(zip(HEADER, ["astro", "gpu-hours", "5", "2027-04-01", "2027-04-30", "R1"], strict=True))
WIDE = "project,start,end"
APRIL = "astro,2027-04-01,2027-04-30"


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def row(**cells):
    return list((ROW | cells).values())


def text(*rows):
    return "\n".join("\t".join(cells) for cells in (HEADER, *rows))


class SheetTestCase(unittest.TestCase):
    def setUp(self):
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "awards"
        self.enterContext(mock.patch.object(values, "now", return_value=utc(2027, 1, 1)))

    def read(self, content, units=UNITS, **choices):
        if isinstance(content, str | bytes):
            self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            content.save(self.path)
        return reading.read_awards(self.path, units, Choices(**choices))

    def column(self, field, content, **choices):
        return [getattr(award.terms, field) for award in self.read(content, **choices).awards]

    def refusal(self, content, **choices):
        with self.assertRaises(SheetError) as caught:
            self.read(content, **choices)
        return str(caught.exception)


class SavingTest(SheetTestCase):
    def terms(self, content, **choices):
        awards = self.read(content, **choices).awards
        return [msgspec.structs.astuple(award.terms)[1:] for award in awards]

    def test_the_clean_sample_means_what_it_says(self):
        self.assertEqual(
            ("météo", "gpu-hours", 1234.5, utc(2027, 7, 1), utc(2028, 1, 1), "RAC-19"),
            self.terms(sheets.CLEAN.read_bytes())[-1],
        )

    def test_every_way_of_saving_gives_the_same_awards(self):
        clean = sheets.CLEAN.read_text("utf-8")
        forms = {path.name: path.read_bytes() for path in sheets.FOLDER.glob("*.csv")}
        for path in (sheets.CLEAN, sheets.COLUMN_PER_UNIT):
            rows = [["Spring round"], [], *sheets.typed_rows(path)]
            forms[f"{path.stem}.xlsx"] = sheets.workbook(Notes=[["Agreed"]], Awards=rows)
        forms |= {
            "tabs": clean.replace(",", "\t"),
            "carriage returns": clean.replace("\n", "\r"),
            "Excel's hint": "sep=;\n" + clean.replace(",", ";"),
            "invisible spaces": clean.replace(",", "\xa0,\u200b"),
            "spaces around quotes": clean.replace("astro,", ' "astro" ,'),
            "a repeated header": clean.replace("genomics", f"{','.join(HEADER)}\ngenomics"),
        }
        expected = self.terms(clean)
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(expected, self.terms(content))

    def test_another_encoding_is_named_and_not_guessed(self):
        for encoding in ("cp1252", "utf-16"):
            content = text(row(project="météo")).encode(encoding)
            self.assertIn(f"--encoding {encoding}", self.refusal(content))
            self.assertEqual(["météo"], self.column("project_id", content, encoding=encoding))
        self.assertIn("not a known text encoding", self.refusal(text(row()), encoding="zip"))

    def test_a_stray_quote_does_not_swallow_rows(self):
        self.assertIn("Row 3: this is not valid", self.refusal(text(row(), row(reference='"R'))))

    def test_a_comma_outside_quotes_does_not_shift_cells(self):
        content = f"{WIDE},CPUh,GPUh\n{APRIL},7,8\n{APRIL},1,500,"
        self.assertIn("Row 3: it has 6 cells and the header has 5", self.refusal(content))

    def test_what_holds_no_awards_is_refused(self):
        self.assertIn("is a header", self.refusal(""))
        self.assertIn("no award below the header", self.refusal(text()))
        self.assertIn("not a readable XLSX", self.refusal(b"PK\x03\x04 cut short"))
        with self.assertRaisesRegex(SheetError, "Cannot read"):
            reading.read_awards(self.path.parent, UNITS, Choices())

    def test_each_limit_is_named(self):
        book = sheets.workbook(Awards=[HEADER, row(), row()])
        for limit, size, message in (
            ("LARGEST_FILE", 99, "larger than"),
            ("LARGEST_UNPACKED", 99, "unpacks to more"),
            ("MOST_ROWS", 1, "more than 1 rows"),
            ("MOST_COLUMNS", 5, "more than 5 columns"),
            ("MOST_AWARDS", 1, "over 1 awards"),
        ):
            with self.subTest(limit), mock.patch.object(limits, limit, size):
                self.assertIn(message, self.refusal(book))

    def test_progress_is_shown_only_on_a_terminal(self):
        for is_terminal in (True, False):
            stderr = io.StringIO()
            stderr.isatty = mock.Mock(return_value=is_terminal)
            with contextlib.redirect_stderr(stderr):
                self.read(text(*[row()] * progress.LONG_FILE_ROWS))
            self.assertEqual(is_terminal, "Checking" in stderr.getvalue())


class WorkbookTest(SheetTestCase):
    def test_several_worksheets_need_a_choice_unless_hidden(self):
        book = sheets.workbook(Spring=[HEADER, row(amount=1)], Autumn=[HEADER, row(amount=2)])
        self.assertRegex(self.refusal(book), "'Spring', 'Autumn' .* --sheet")
        self.assertRegex(self.refusal(book, worksheet="Winter"), "--sheet one of 'Spring'")
        self.assertEqual([2], self.column("amount", book, worksheet="autumn"))
        book["Autumn"].sheet_state = "hidden"
        self.assertEqual([1], self.column("amount", book))

    def test_a_formula_counts_only_with_its_result(self):
        book = sheets.workbook(Awards=[[*WIDE.split(","), "GPUh"], [*APRIL.split(","), "=2*3"]])
        self.assertIn("Row 2, column D (GPUh): its formula was saved without", self.refusal(book))
        computed = io.BytesIO()
        with zipfile.ZipFile(self.path) as old, zipfile.ZipFile(computed, "w") as new:
            for name in old.namelist():
                new.writestr(name, re.sub(b"<v ?/>|<v></v>", b"<v>6</v>", old.read(name)))
        self.assertEqual([6], self.column("amount", computed.getvalue()))

    def test_numbers_are_read_as_they_are_shown(self):
        book = sheets.workbook(Awards=[HEADER, row(project=17.0, amount=1.234, reference=42)])
        book["Awards"]["F2"].number_format = "0000"
        [award] = self.read(book).awards
        terms = award.terms
        self.assertEqual(("17", 1.234, "0042"), (terms.project_id, terms.amount, terms.reference))
        book["Awards"]["C2"].number_format = "0%"
        self.assertIn("%' is not an amount", self.refusal(book))

    def test_a_reference_that_became_a_date_or_an_error_is_refused(self):
        for reference, message in ((date(2017, 3, 1), "made a date of it"), ("#REF!", "failed")):
            book = sheets.workbook(Awards=[HEADER, row(reference=reference)])
            self.assertIn(message, self.refusal(book))


class AmountTest(SheetTestCase):
    def amounts(self, *written, **choices):
        return self.column("amount", text(*(row(amount=each) for each in written)), **choices)

    def test_plain_forms(self):
        for written, amount in {
            "1,234.5": 1234.5,
            "1.234,5": 1234.5,
            "1\u202f234,5": 1234.5,
            "1'234": 1234,
            "12,34,567": 1234567,
            "0,125": 0.125,
            ".5": 0.5,
            "1.5E+06": 1500000,
            "\uff15": 5,
            "0": 0,
        }.items():
            with self.subTest(written):
                self.assertEqual([amount], self.amounts(written))

    def test_what_is_no_amount(self):
        for written in ("", "-5", "NaN", "1,23,4", "1 2", "about 5", "$5", "1e99", "0.0000001"):
            with self.subTest(written):
                self.assertIn("Row 2, column C (amount)", self.refusal(text(row(amount=written))))

    def test_a_doubtful_mark_is_settled_by_another_cell_or_the_option(self):
        self.assertIn(
            "Row 2, column C (amount): '1,234' is ambiguous. "
            "Give --decimal-mark point for 1234 or --decimal-mark comma for 1.234.",
            self.refusal(text(row(amount="1,234"))),
        )
        self.assertEqual([1234, 2.5], self.amounts("1,234", "2.5"))
        self.assertEqual([1.234, 2.5], self.amounts("1,234", "2,5"))
        self.assertEqual([1.234], self.amounts("1,234", decimal_mark="comma"))
        self.assertIn("does not agree", self.refusal(text(row(amount="2.5")), decimal_mark="comma"))

    def test_a_file_with_both_marks_settles_nothing(self):
        rows = [row(amount=each) for each in ("2.5", "2,5", "1,234")]
        self.assertRegex(self.refusal(text(*rows)), r"\ARow 4.* ambiguous")

    def test_round_thousands_that_suit_the_delimiter_are_read_with_a_note(self):
        found = self.read(f'{WIDE},GPUh\n{APRIL},"12,000"')
        self.assertEqual(12000, found.awards[0].terms.amount)
        self.assertRegex(found.notes[0], "Row 2, column D .* 12000. --decimal-mark")
        for doubtful in ('"1,234"', "12.000"):
            self.assertIn("ambiguous", self.refusal(f"{WIDE},GPUh\n{APRIL},{doubtful}"))


class DateTest(SheetTestCase):
    def test_a_bare_end_includes_its_day_and_a_time_is_exact(self):
        for written, end in {
            "2027/6/30": utc(2027, 7, 1),
            "20270630": utc(2027, 7, 1),
            "Wed 30th of June, 2027": utc(2027, 7, 1),
            "2027-06-30 23:59:59": utc(2027, 7, 1),
            "2027-06-30 24:00": utc(2027, 7, 1),
            "2027-06-30T00:00:00Z": utc(2027, 6, 30),
            "2027-06-30T09:00+02:00": utc(2027, 6, 30, 7),
            "6/30/2027 12:30 AM": utc(2027, 6, 30, 0, 30),
            "30 June 2027 5:00 pm UTC": utc(2027, 6, 30, 17),
        }.items():
            with self.subTest(written):
                self.assertEqual([end], self.column("end", text(row(end=written))))

    def test_what_is_no_end(self):
        for written in (
            *("", "June 2027", "30 June", "31/06/2027", "46568", "30/06/99", "9999-12-31"),
            *("2027-06-30 09:00 CET", "2027-06-30 25:00", "2027-03-31"),
        ):
            with self.subTest(written):
                self.assertIn("Row 2, column E (end)", self.refusal(text(row(end=written))))

    def test_a_doubtful_order_is_settled_by_another_cell_or_the_option(self):
        self.assertIn(
            "Row 2, column D (start): '03/04/2027' is ambiguous. "
            "Give --date-order dmy for 2027-04-03 or --date-order mdy for 2027-03-04.",
            self.refusal(text(row(start="03/04/2027", end="30 June 2027"))),
        )
        for end, order, start in (
            ("30/06/2027", None, utc(2027, 4, 3)),
            ("06/30/2027", None, utc(2027, 3, 4)),
            ("2027-06-30", "mdy", utc(2027, 3, 4)),
        ):
            content = text(row(start="03/04/2027", end=end))
            self.assertEqual([start], self.column("start", content, date_order=order))

    def test_a_two_digit_year_may_come_first(self):
        content = text(row(start="27-04-28", end="29-06-30"))
        self.assertIn("--date-order ymd for 2027-04-28", self.refusal(content))
        self.assertEqual([utc(2027, 4, 28)], self.column("start", content, date_order="ymd"))


class UnitTest(SheetTestCase):
    def test_spellings_and_their_conversions(self):
        for written, expected in {
            "CPU Hours": ("cpu-hours", 5, ""),
            "vCPU hrs": ("cpu-hours", 5, ""),
            "A100h": ("a100-hours", 5, ""),
            "Tokens": ("tokens", 5, ""),
            "CPU (core-years)": ("cpu-hours", 43800, "5 core-years x 8,760 h"),
            "a100 days": ("a100-hours", 120, "5 a100-days x 24 h"),
            "cores": ("cpu-hours", 3600, "5 cores x 720 h"),
            "A100s": ("a100-hours", 3600, "5 a100s x 720 h"),
        }.items():
            with self.subTest(written):
                [award] = self.read(text(row(unit=written))).awards
                self.assertEqual(expected, (award.terms.unit, award.terms.amount, award.conversion))

    def test_an_operators_unit_outranks_a_synonym(self):
        content = text(row(unit="core years"))
        self.assertEqual(["core-hours"], self.column("unit", content, units=[*UNITS, "core-hours"]))

    def test_an_unknown_or_doubtful_unit_names_the_option(self):
        for written, fault in (("SU", "not a known unit"), ("GPU", "ambiguous")):
            content = text(row(unit=written))
            self.assertRegex(self.refusal(content), f"column B .*{fault}.* --read-as '{written}=")
            self.assertEqual([3600], self.column("amount", content, read_as=[(written, "GPUs")]))
        self.assertIn("not 'pears'", self.refusal(text(row()), read_as=[("SU", "pears")]))


class LayoutTest(SheetTestCase):
    def test_what_is_left_out_is_noted(self):
        self.assertEqual(
            [
                "Columns left out: C (PI).",
                "Row 8: left out, since it is a total.",
                "Row 9: left out, since it has no amount.",
            ],
            self.read((sheets.FOLDER / "minutes-of-a-meeting.csv").read_bytes()).notes,
        )

    def test_a_second_table_with_other_columns_is_not_read_as_the_first(self):
        content = f"{WIDE},CPUh,\n{APRIL},1,\n{WIDE},GPUh,reference\n{APRIL},2,R"
        self.assertIn("Row 3, column D (CPUh): 'GPUh' is not an amount", self.refusal(content))

    def test_a_project_with_dates_is_never_a_total(self):
        self.assertEqual(["total"], self.column("project_id", text(row(project="total"))))

    def test_a_column_that_looks_like_a_unit_is_not_dropped(self):
        for heading in ("H100 hours", "CPU hours (thousands)", "CPU"):
            content = f"{WIDE},GPUh,GPU hours requested,{heading}\n{APRIL},1,2,3"
            self.assertIn(f"Row 1, column F ({heading})", self.refusal(content))
            self.assertEqual([1], self.column("amount", content, read_as=[(heading, "ignore")]))

    def test_a_missing_or_doubled_column_names_the_option(self):
        content = text(row()).replace("project", "Group")
        self.assertIn("--read-as 'HEADING=project'", self.refusal(content))
        self.assertEqual([5], self.column("amount", content, read_as=[("group", "project")]))
        content = text(row()).replace("reference", "amount")
        self.assertIn("--read-as 'column F=ignore'", self.refusal(content))
        self.assertEqual([5], self.column("amount", content, read_as=[("column F", "ignore")]))

    def test_a_domain_is_given_to_names_that_have_none(self):
        content = text(*(row(project=name) for name in ("astro", "bio@lab", "a" * 32)))
        self.assertEqual(
            ["astro@uni", "bio@lab", "a" * 32],
            self.column("project_id", content, project_domain="uni"),
        )
        content = f"{WIDE},GPUh,Project domain\n{APRIL},1,lab"
        self.assertEqual(["astro@lab"], self.column("project_id", content, project_domain="uni"))

    def test_faults_are_gathered_abridged_and_safe_to_print(self):
        message = self.refusal(text(*[row(project="\x1b[2J", end="")] * 15))
        self.assertIn("Row 11, column A (project): '\\x1b[2J'", message)
        self.assertTrue(message.endswith("... and 10 more.\nNothing was imported."), message)
