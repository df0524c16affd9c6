"""Options that several commands share."""

import argparse
from datetime import datetime

from osc_lib.exceptions import CommandError

from reservation_credits.osc import values

TIME_FORMS = "now, +2h, a date or ISO 8601; UTC unless it has an offset"
DURATION_FORMS = "such as 90m, 8h, 2d or 1d12h"


def add_target(
    parser: argparse.ArgumentParser, noun: str, help: str, *, many: bool = False
) -> None:
    """Add what the command acts on, as `target`, or as `targets` if it takes many."""
    if many:
        parser.add_argument("targets", metavar=f"<{noun}>", nargs="+", help=help)
    else:
        parser.add_argument("target", metavar=f"<{noun}>", help=help)


def add_project(
    parser: argparse.ArgumentParser,
    purpose: str,
    *,
    required: bool = False,
    allow_all: bool = False,
) -> None:
    group = parser.add_mutually_exclusive_group() if allow_all else parser
    group.add_argument(
        "--project", metavar="<project>", required=required, help=f"{purpose} (name or ID)"
    )
    if allow_all:
        group.add_argument("--all-projects", action="store_true", help="Include every project")
    parser.add_argument(
        "--project-domain",
        metavar="<project-domain>",
        help="Domain of --project, if its name is in several",
    )


def project(args: argparse.Namespace) -> str | None:
    """Return the project as the API takes it."""
    name: str | None = args.project
    if args.project_domain is None:
        return name
    if name is None:
        raise CommandError("--project-domain needs --project.")
    return f"{name}@{args.project_domain}"


def add_site(parser: argparse.ArgumentParser, purpose: str = "Site (default: the first)") -> None:
    parser.add_argument("--site", metavar="<site>", help=purpose)


def add_time(
    parser: argparse._ActionsContainer, option: str, purpose: str, *, required: bool = False
) -> None:
    parser.add_argument(
        option,
        metavar="<time>",
        type=values.parse_time,
        required=required,
        help=f"{purpose} ({TIME_FORMS})",
    )


def add_duration(parser: argparse._ActionsContainer, option: str, purpose: str) -> None:
    parser.add_argument(
        option,
        metavar="<duration>",
        type=values.parse_duration,
        help=f"{purpose} ({DURATION_FORMS})",
    )


def add_span(parser: argparse.ArgumentParser, *, end_required: bool) -> None:
    parser.add_argument(
        "--start",
        metavar="<time>",
        type=values.parse_start,
        help=f"When it starts, by default now ({TIME_FORMS})",
    )
    length = parser.add_mutually_exclusive_group(required=end_required)
    add_time(length, "--end", "When it ends")
    add_duration(length, "--duration", "How long it lasts")


def end_after(start: datetime | None, minutes: int) -> datetime:
    """Turn --duration into an end, for calls that take no duration."""
    return (start or values.now()) + minutes * values.MINUTE


def optional_end(args: argparse.Namespace) -> datetime | None:
    return end_after(args.start, args.duration) if args.duration else args.end


def add_slot(parser: argparse.ArgumentParser) -> None:
    """Add the options that say when and where to book."""
    add_span(parser, end_required=True)
    add_time(parser, "--deadline", "Take the earliest slot from --start that ends by this time")
    add_site(parser)


def add_id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--id", metavar="<id>", help="ID to give it, which makes the command safe to repeat"
    )


def require_any(args: argparse.Namespace, *names: str) -> None:
    if all(getattr(args, name) is None for name in names):
        raise CommandError(f"Say what to change: {', '.join(f'--{name}' for name in names)}.")
