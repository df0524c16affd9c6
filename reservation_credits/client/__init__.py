"""The Python client of the reservation-credits API."""

from reservation_credits.client import committee_models, errors, models
from reservation_credits.client.client import Client
from reservation_credits.client.models import Item

__all__ = ["Client", "Item", "committee_models", "errors", "models"]
