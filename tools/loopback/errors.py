"""The one way in which managing the cloud fails."""


class CloudError(Exception):
    """Carries a message that is fit to show without a traceback."""
