"""Every option, by group."""

from collections.abc import Sequence

from keystoneauth1 import loading
from oslo_config import cfg, types

SERVICE_AUTH = "service_auth"

_ADDRESS = r"^[!-~]+@[\w.-]+$"

DEFAULT = [
    cfg.ListOpt(
        "sites",
        default=["default"],
        item_type=types.String(regex=r"^[\w.-]{1,64}$"),
        help="Names of the sites. Each has a [site:NAME] section. The first is the default.",
    ),
]

SITE = [
    cfg.StrOpt(
        "driver",
        default="standalone",
        choices=[
            ("standalone", "Hosts and flavors come from a file."),
            ("blazar", "A cloud region with Blazar."),
        ],
        help="What is behind the site.",
    ),
    cfg.StrOpt(
        "inventory_file",
        default="inventory.yaml",
        help="Standalone: the hosts and flavors. A relative path starts beside the config file.",
    ),
    cfg.StrOpt("region_name", help="Blazar: the Keystone region. Needed if there are several."),
    cfg.StrOpt(
        "placement",
        default="blazar",
        choices=[
            ("blazar", "Stock Blazar does."),
            ("plugin", "This service does, through credits.flavor.instance.plugin in Blazar."),
        ],
        help="Blazar: who chooses the hosts of flavor leases.",
    ),
    cfg.StrOpt(
        "notification_transport_url",
        secret=True,
        help="Blazar: the broker that it sends notifications to, if not the service's own.",
    ),
    cfg.ListOpt(
        "notification_topics",
        default=["notifications"],
        help="Blazar: its notification topics. Empty leaves everything to reconciliation.",
    ),
    cfg.DictOpt(
        "pci_aliases",
        default={},
        help="Blazar: the Placement resource class of each of Nova's PCI aliases, such as "
        "a100:CUSTOM_PCI_10DE_20B0. Any other alias is priced as PCI_<ALIAS> but not counted.",
    ),
    cfg.IntOpt(
        "cleaning_time",
        default=0,
        min=0,
        max=100_000,
        help="Minutes between bookings on a host. It must equal Blazar's option of this name.",
    ),
    cfg.IntOpt("max_duration_minutes", min=1, help="The longest booking."),
    cfg.IntOpt("max_lead_minutes", min=1, help="How far ahead a booking may start."),
    cfg.ListOpt(
        "allowed_end_times",
        default=[],
        item_type=types.String(regex=r"^([01]?\d|2[0-3]):[0-5]\d$"),
        help="The only times of day at which a booking may end, such as 09:00,17:00.",
    ),
    cfg.StrOpt("time_zone", default="UTC", help="The IANA time zone of allowed_end_times."),
]

GROUPS: dict[str, list[cfg.Opt]] = {
    "api": [
        cfg.StrOpt(
            "auth_strategy",
            default="keystone",
            choices=[
                ("keystone", "Keystone tokens."),
                ("demo", "Believes any USER:PROJECT:ROLE token, and answers only on loopback."),
            ],
            help="How callers are identified.",
        ),
        cfg.HostAddressOpt("host", default="127.0.0.1", help="The address to listen on."),
        cfg.PortOpt("port", default=8996, help="The port to listen on."),
        cfg.IntOpt("workers", default=2, min=1, help="API processes."),
        cfg.IntOpt(
            "threads",
            default=48,
            min=8,
            help="Threads in each process. At most half of them wait on Blazar, so that its calls "
            "to the hook always find one. Under another WSGI server, give its number here.",
        ),
        cfg.URIOpt("public_endpoint", help="The base of links, if not the URL of the request."),
    ],
    "credit": [
        cfg.ListOpt(
            "exempt_projects",
            default=[],
            help="Ids of projects that book without credit. Capacity still limits them.",
        ),
        cfg.Opt(
            "seedcorn",
            type=types.Dict(types.Integer(min=0, max=10**10)),
            default={},
            help="Hours by unit, such as cpu-hours:1000,gpu-hours:50. A project's first request "
            "for no more than this is approved at once.",
        ),
    ],
    "alerts": [
        cfg.ListOpt(
            "spent_percent",
            default=[80, 95, 100],
            item_type=types.Integer(min=1, max=100),
            help="Alert when a project has spent or booked these shares of its credit.",
        ),
        cfg.ListOpt(
            "expiry_days",
            default=[30, 7],
            item_type=types.Integer(min=1, max=3660),
            help="Alert this many days before unspent credit expires.",
        ),
        cfg.HostAddressOpt("smtp_host", help="The mail server. Without one, no mail is sent."),
        cfg.PortOpt("smtp_port", default=25, help="The mail server's port."),
        cfg.BoolOpt("smtp_starttls", default=True, help="Require STARTTLS."),
        cfg.StrOpt("smtp_user", help="The login, if the mail server needs one."),
        cfg.StrOpt("smtp_password", secret=True, help="The password of smtp_user."),
        cfg.StrOpt("mail_from", regex=_ADDRESS, help="The sender's address."),
        cfg.ListOpt(
            "mail_to",
            default=[],
            item_type=types.String(regex=_ADDRESS),
            help="Addresses that get every project's alerts.",
        ),
        cfg.ListOpt(
            "mail_roles",
            default=["manager"],
            help="Users with these roles in a project get its alerts, at their Keystone address.",
        ),
    ],
    "offers": [
        cfg.StrOpt(
            "ranking",
            default="earliest",
            help="The order of alternatives: earliest, cheapest, least-fragmenting, greenest, or "
            "another plugin in the reservation_credits.rankings group.",
        ),
        cfg.StrOpt(
            "intensity_file",
            help="For greenest: a CSV file of times and energy prices or carbon intensities.",
        ),
    ],
    "enforcement": [
        cfg.StrOpt(
            "token",
            secret=True,
            help="Blazar's external_service_token. The hook refuses everything until it is set.",
        ),
        cfg.IntOpt(
            "gate_wait",
            default=25,
            min=1,
            help="Seconds that a request may queue before it is told to retry. Keep it well "
            "under Blazar's rpc_response_timeout.",
        ),
        cfg.IntOpt(
            "lease_timeout",
            default=60,
            min=5,
            help="Seconds that Blazar may take over one request.",
        ),
        cfg.IntOpt(
            "grace",
            default=10,
            min=2,
            help="Seconds after the hook's answer by which a lease must have appeared in Blazar.",
        ),
        cfg.IntOpt(
            "hook_waiters",
            default=8,
            min=0,
            help="Calls to the hook that may queue at each site. Each occupies a thread of "
            "blazar-api, so keep it to half of those.",
        ),
    ],
    "azimuth": [
        cfg.StrOpt("token", secret=True, help="The bearer token for /azimuth, off until set."),
    ],
    "worker": [
        cfg.IntOpt(
            "reconcile_interval",
            default=120,
            min=1,
            help="Seconds between full comparisons of each site's hosts, flavors and leases.",
        ),
    ],
    SERVICE_AUTH: [
        cfg.StrOpt(
            "interface",
            default="internal",
            choices=["public", "internal", "admin"],
            help="Which of the catalog's endpoints to call.",
        ),
    ],
}


def site_group(name: str) -> str:
    return f"site:{name}"


def list_opts() -> list[tuple[str, Sequence[cfg.Opt]]]:
    """For oslo-config-generator."""
    auth = [
        *loading.get_auth_common_conf_options(),
        *loading.get_auth_plugin_conf_options("v3password"),
        *loading.get_session_conf_options(),
    ]
    groups = GROUPS | {SERVICE_AUTH: GROUPS[SERVICE_AUTH] + auth}
    return [("DEFAULT", DEFAULT), (site_group("default"), SITE), *groups.items()]
