"""A standalone site on SQLite and loopback, with sample data and a tour of the CLI."""


class DemoError(Exception):
    """Why the demo cannot go on, in words for whoever started it."""
