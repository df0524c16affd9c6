"""The message for a refused booking: why, what else is on offer, and how to take it."""

import argparse
import io
import shlex
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime

from cliff.formatters.table import TableFormatter
from osc_lib.exceptions import CommandError

from reservation_credits.client import errors
from reservation_credits.client.models import Alternative, Booking
from reservation_credits.osc import base, items, text
from reservation_credits.osc.cells import cell


def of_create(refusal: errors.Refused, name: str | None) -> CommandError:
    def booking_create(offer: Alternative) -> str:
        wanted = [option for item in offer.items for option in items.to_options(item)]
        return _command("create", name, [*wanted, *_span(offer), ("--site", offer.site)])

    return _explain(refusal, refusal.alternatives, booking_create)


def of_change(refusal: errors.Refused, booking: Booking) -> CommandError:
    def booking_set(offer: Alternative) -> str:
        counts = [("--count", item.hosts or item.count) for item in offer.items]
        return _command("set", booking.id, [*counts, *_span(offer)])

    # A booking keeps its site and flavors for life.
    offers = [o for o in refusal.alternatives if o.kind not in ("other_site", "other_flavor")]
    return _explain(refusal, offers, booking_set)


def _explain(
    refusal: errors.Refused, offers: Sequence[Alternative], taking: Callable[[Alternative], str]
) -> CommandError:
    paragraphs = [base.explain(refusal)]
    if offers:
        paragraphs.append(f"Alternatives:\n{_table(offers)}")
        best = next((offer for offer in offers if offer.affordable), offers[0])
        which = "the first" if best is offers[0] else "the first that is affordable"
        when = "" if best.affordable else ", once the project has the credit"
        paragraphs.append(f"To take {which}{when}:\n  {text.printable(taking(best))}")
    return CommandError("\n\n".join(paragraphs))


def _table(offers: Sequence[Alternative]) -> str:
    fields = list(Alternative.__struct_fields__)
    if not any(offer.kind == "other_site" for offer in offers):
        fields.remove("site")
    table = io.StringIO()
    TableFormatter().emit_list(
        [base.heading(name) for name in fields],
        [[cell(name, getattr(offer, name), "table") for name in fields] for offer in offers],
        table,
        argparse.Namespace(print_empty=False, max_width=0, fit_width=False),
    )
    return table.getvalue().rstrip()


def _span(offer: Alternative) -> list[items.Option]:
    def typed(time: datetime) -> str:
        return f"{time.astimezone(UTC):%Y-%m-%dT%H:%MZ}"

    return [("--start", typed(offer.start)), ("--end", typed(offer.end))]


def _command(verb: str, subject: str | None, options: Iterable[items.Option]) -> str:
    words = []
    for option, value in options:
        words += [f"{option}={value}"] if str(value).startswith("-") else [option, str(value)]
    if subject:
        words = [*words, "--", subject] if subject.startswith("-") else [subject, *words]
    return shlex.join(["openstack", "booking", verb, *words])
