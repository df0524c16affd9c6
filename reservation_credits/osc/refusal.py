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
    return _explain(refusal, refusal.alternatives, lambda offer: _booking_create(offer, name))


def of_change(refusal: errors.Refused, booking: Booking) -> CommandError:
    if booking.status == "active":
        # It cannot move, so the offers are for what was to be added, as a booking beside it.
        return _explain(
            refusal,
            refusal.alternatives,
            lambda offer: _booking_create(offer, None),
            title="Alternatives for what was to be added, as a separate booking",
        )
    # A booking keeps its site and flavors for life.
    offers = [o for o in refusal.alternatives if o.kind not in ("other_site", "other_flavor")]
    return _explain(refusal, offers, lambda offer: _booking_set(offer, booking))


def _explain(
    refusal: errors.Refused,
    offers: Sequence[Alternative],
    taking: Callable[[Alternative], str],
    title: str = "Alternatives",
) -> CommandError:
    paragraphs = [base.explain(refusal)]
    if offers:
        paragraphs.append(f"{title}:\n{_table(offers)}")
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


def _booking_create(offer: Alternative, name: str | None) -> str:
    wanted = [option for item in offer.items for option in items.to_options(item)]
    return _command("create", name, [*wanted, *_span(offer), ("--site", offer.site)])


def _booking_set(offer: Alternative, booking: Booking) -> str:
    counts = [] if _counts(offer) == _counts(booking) else _counts(offer)
    return _command("set", booking.id, [*counts, *_span(offer)])


def _counts(what: Alternative | Booking) -> list[items.Option]:
    return [("--count", item.hosts or item.count) for item in what.items]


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
