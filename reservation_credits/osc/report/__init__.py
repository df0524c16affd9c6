"""The committee's report, as rows and as a page."""

from reservation_credits.osc.report.command import ShowReport

__all__ = ["ShowReport"]
