"""Who may do what."""

from oslo_policy import policy

PREFIX = "reservation_credits:"

_PERSONAS = [
    policy.RuleDefault("admin", "role:admin", "Operators of the cloud."),
    policy.RuleDefault("allocator", "role:allocator or rule:admin", "Those who award credit."),
    policy.RuleDefault("project_reader", "role:reader and project_id:%(project_id)s"),
    policy.RuleDefault("project_member", "role:member and project_id:%(project_id)s"),
    policy.RuleDefault("project_manager", "role:manager and project_id:%(project_id)s"),
]

_ADMIN = "rule:admin"
_ALLOCATOR = "rule:allocator"
_ANYONE = "role:reader or rule:allocator"
_CREDIT_READER = "rule:project_reader or rule:allocator"
_READER = "rule:project_reader or rule:admin"
_MEMBER = "rule:project_member or rule:admin"
_MANAGER = "rule:project_manager or rule:admin"

_RULES = [
    ("unit:list", _ANYONE, "List units.", "GET /v1/units", "GET /v1/units/{name}"),
    ("unit:create", _ADMIN, "Add a unit.", "POST /v1/units"),
    ("rate:list", _ANYONE, "List rates.", "GET /v1/rates", "GET /v1/rates/{id}"),
    ("rate:create", _ADMIN, "Set a rate.", "POST /v1/rates"),
    ("grant:get", _CREDIT_READER, "See grants.", "GET /v1/grants", "GET /v1/grants/{id}"),
    ("grant:create", _ALLOCATOR, "Grant credit.", "POST /v1/grants"),
    ("grant:update", _ALLOCATOR, "Change a grant.", "PATCH /v1/grants/{id}"),
    ("grant:revoke", _ALLOCATOR, "Revoke a grant.", "DELETE /v1/grants/{id}"),
    ("grant:import", _ALLOCATOR, "Import awards.", "POST /v1/grant-imports"),
    ("grant:transfer", _ALLOCATOR, "Give to another project.", "POST /v1/grants/{id}/transfers"),
    ("grant:correct", _ALLOCATOR, "Correct a grant.", "POST /v1/grants/{id}/corrections"),
    ("request:get", _CREDIT_READER, "See requests.", "GET /v1/requests", "GET /v1/requests/{id}"),
    ("request:create", _MEMBER, "Ask for credit.", "POST /v1/requests"),
    (
        "request:decide",
        _ALLOCATOR,
        "Approve or reject a request.",
        "POST /v1/requests/{id}/approval",
        "POST /v1/requests/{id}/rejection",
    ),
    ("cap:get", _CREDIT_READER, "See users' caps.", "GET /v1/caps", "GET /v1/caps/{id}"),
    ("cap:set", _MANAGER, "Cap a user.", "POST /v1/caps", "DELETE /v1/caps/{id}"),
    ("report:get", _CREDIT_READER, "Read reports.", "GET /v1/report", "GET /v1/statement"),
    ("supply:get", _ALLOCATOR, "Compare awards with the hosts.", "GET /v1/supply"),
    ("balance:list", _CREDIT_READER, "See balances.", "GET /v1/balances"),
    ("entry:list", _CREDIT_READER, "Read the ledger.", "GET /v1/entries"),
    (
        "booking:get",
        _READER,
        "See bookings.",
        "GET /v1/bookings",
        "GET /v1/bookings/{id}",
        "GET /v1/bookings/{id}/extension",
    ),
    ("booking:create", _MEMBER, "Book.", "POST /v1/bookings"),
    ("booking:update", _MEMBER, "Change a booking.", "PATCH /v1/bookings/{id}"),
    ("booking:cancel", _MEMBER, "Cancel or end a booking.", "DELETE /v1/bookings/{id}"),
    ("alternative:list", _CREDIT_READER, "Ask what fits.", "POST /v1/alternatives"),
    ("capacity:get", _ANYONE, "See how many of each flavor are free.", "GET /v1/capacity"),
    ("flavor:list", _ANYONE, "List the flavors open to the project.", "GET /v1/flavors"),
    (
        "flavor:list_private",
        _ADMIN,
        "See every private flavor.",
        "GET /v1/flavors",
        "GET /v1/capacity",
        "GET /v1/rates",
    ),
    ("site:get", _ANYONE, "See sites.", "GET /v1/sites", "GET /v1/sites/{name}"),
    ("site:update", _ADMIN, "Enable or disable a site.", "PATCH /v1/sites/{name}"),
    ("host:list", _ADMIN, "See hosts, in bookings too.", "GET /v1/hosts", "GET /v1/bookings"),
    (
        "maintenance:get",
        _ADMIN,
        "See maintenance windows.",
        "GET /v1/maintenance-windows",
        "GET /v1/maintenance-windows/{id}",
    ),
    ("maintenance:create", _ADMIN, "Add a maintenance window.", "POST /v1/maintenance-windows"),
    ("maintenance:delete", _ADMIN, "Remove one.", "DELETE /v1/maintenance-windows/{id}"),
    ("problem:list", _ADMIN, "See over-booking and other trouble.", "GET /v1/problems"),
]


def list_rules() -> list[policy.RuleDefault]:
    """A rule is checked against the project of the stored object, or of the request.

    For a listing across all projects, it is checked against no project.
    """
    return [*_PERSONAS, *(_documented(*rule) for rule in _RULES)]


def _documented(name: str, check: str, description: str, *operations: str) -> policy.RuleDefault:
    return policy.DocumentedRuleDefault(
        PREFIX + name,
        check,
        description,
        [{"method": method, "path": path} for method, path in map(str.split, operations)],
        scope_types=["project", "system"],
    )
