"""What python-openstackclient asks of a plugin.

Every `openstack` command imports this module, so the client is imported only when it is used.
"""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from osc_lib.clientmanager import ClientManager

    from reservation_credits.client import Client

# python-blazarclient has taken the name `reservation`.
API_NAME = "reservation_credits"
API_VERSION_OPTION = "os_reservation_credits_api_version"
DEFAULT_API_VERSION = "1.0"
API_VERSIONS = {
    "1": "reservation_credits.client.Client",
    "1.0": "reservation_credits.client.Client",
}


def make_client(instance: "ClientManager") -> "Client":
    from reservation_credits.client.client import SERVICE_TYPE, Client

    return Client(
        instance.session,
        endpoint_override=instance.get_endpoint_for_service_type(
            SERVICE_TYPE, region_name=instance.region_name, interface=instance.interface
        ),
        microversion=instance._api_version[API_NAME],
    )


def build_option_parser(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument(
        "--os-reservation-credits-api-version",
        metavar="<reservation-credits-api-version>",
        help=f"Reservation credits API version, default={DEFAULT_API_VERSION} "
        "(Env: OS_RESERVATION_CREDITS_API_VERSION)",
    )
    return parser
