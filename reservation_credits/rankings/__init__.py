"""The orders for offers that come with the service."""
