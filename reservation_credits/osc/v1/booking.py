"""`openstack booking`"""

import argparse
from collections.abc import Iterable, Sequence

from osc_lib.exceptions import CommandError

from reservation_credits.client import Client, errors
from reservation_credits.client.models import Booking, Extension, Item
from reservation_credits.osc import base, items, options, refusal, text, values

_LONG_FIELDS = (
    "project_id",
    "user_id",
    "site",
    "status_reason",
    "lease_ids",
    "origin",
    "created_at",
    "updated_at",
)


def _add_lookup(parser: argparse.ArgumentParser, *, many: bool = False) -> None:
    options.add_target(parser, "booking", "Booking (name or ID)", many=many)
    options.add_project(parser, "Look for the name in this project")


def _find(client: Client, wanted: str, args: argparse.Namespace) -> Booking:
    return client.bookings.find(wanted, project_id=options.project(args))


class CreateBooking(base.ShowOne):
    """Book instances or whole hosts, all or nothing"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("name", metavar="<name>", nargs="?", help="Name of the booking")
        items.add_options(parser)
        options.add_slot(parser)
        options.add_id(parser)
        parser.add_argument("--wait", action="store_true", help="Wait until the booking is active")

    def record(self, args: argparse.Namespace) -> Booking:
        try:
            booking = self.client.bookings.create(
                items.from_options(args.item_options),
                name=args.name,
                start=args.start,
                end=args.end,
                duration_minutes=args.duration,
                deadline=args.deadline,
                site=args.site,
                id=args.id,
            )
        except errors.Refused as refused:
            raise refusal.of_create(refused, args.name) from refused
        if not args.wait:
            return booking
        if booking.start > values.now():
            self.log.warning(
                "Booked as %s. Waiting until %s.", booking.id, text.time(booking.start)
            )
        return self.client.bookings.wait_until_active(booking.id)


class ListBooking(base.Lister):
    """List bookings, oldest first"""

    model = Booking
    long_fields = _LONG_FIELDS

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        options.add_project(parser, "List this project's bookings", allow_all=True)
        options.add_site(parser, "Only bookings at this site")
        parser.add_argument("--name", metavar="<name>", help="Only bookings of this name")
        parser.add_argument(
            "--lease", metavar="<lease-id>", help="Only this Blazar lease's booking"
        )
        parser.add_argument(
            "--status",
            metavar="<status>",
            action="append",
            default=[],
            help="Only bookings that are creating, scheduled, active, ended, cancelled or failed "
            "(repeat for several)",
        )

    def records(self, args: argparse.Namespace) -> Iterable[Booking]:
        return self.client.bookings.list(
            project_id=options.project(args),
            all_projects=args.all_projects,
            site=args.site,
            name=args.name,
            lease_id=args.lease,
            statuses=args.status,
        )


class ShowBooking(base.ShowOne):
    """Show a booking"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_lookup(parser)

    def record(self, args: argparse.Namespace) -> Booking:
        return _find(self.client, args.target, args)


class SetBooking(base.ShowOne):
    """Rename, move, extend, shorten or resize a booking"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_lookup(parser)
        parser.add_argument("--name", metavar="<name>", help="New name")
        options.add_time(parser, "--start", "New start, which alone keeps the length")
        length = parser.add_mutually_exclusive_group()
        options.add_time(length, "--end", "New end")
        options.add_duration(length, "--duration", "New length")
        options.add_duration(length, "--extend", "Time to add")
        parser.add_argument(
            "--count",
            metavar="<count>",
            type=values.parse_count,
            action="append",
            help="New number of instances or hosts (once for each item, in order)",
        )

    def record(self, args: argparse.Namespace) -> Booking:
        options.require_any(args, "name", "start", "end", "duration", "extend", "count")
        booking = _find(self.client, args.target, args)
        duration = args.duration
        if args.extend:
            duration = (booking.end - booking.start) // values.MINUTE + args.extend
        try:
            return self.client.bookings.update(
                booking.id,
                name=args.name,
                start=args.start,
                end=args.end,
                duration_minutes=duration,
                items=_resized(booking.items, args.count) if args.count else None,
            )
        except errors.Refused as refused:
            raise refusal.of_change(refused, booking) from refused


def _resized(booked: Sequence[Item], counts: Sequence[int]) -> list[Item]:
    if len(counts) != len(booked):
        listed = text.printable(", ".join(text.item(item) for item in booked))
        raise CommandError(f"Give one --count for each of the booking's items, in order: {listed}.")
    return [item.resized(count) for item, count in zip(booked, counts, strict=True)]


class CancelBooking(base.Remover):
    """Cancel bookings, or end them now, and get the unused hours back"""

    model = Booking
    long_fields = (*_LONG_FIELDS, "start", "end")

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_lookup(parser, many=True)

    def remove(self, target: str, args: argparse.Namespace) -> Booking:
        booking = _find(self.client, target, args)
        self.client.bookings.cancel(booking.id)
        return self.client.bookings.get(booking.id)


class ShowExtension(base.ShowOne):
    """Show how far a booking can be extended, and what that costs"""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_lookup(parser)

    def record(self, args: argparse.Namespace) -> Extension:
        return self.client.bookings.extension(_find(self.client, args.target, args).id)
