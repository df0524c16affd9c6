"""Keystone's accounts and catalog. Every function leaves alone what already exists."""

from urllib.parse import urlencode

from tools.loopback import layout
from tools.loopback.rest import Api


def seed(admin: Api) -> None:
    """Add the accounts and the catalog entries of the layout."""
    for account in layout.ACCOUNTS.values():
        ensure_account(admin, account)
    for name, service_type in layout.SERVICE_TYPES.items():
        if name != layout.SERVICE:
            ensure_account(admin, layout.Account(name, "service", "admin"))
        service_id = _ensure(admin, "service", {"name": name, "type": service_type})
        for interface in ("public", "internal", "admin"):
            key = {"service_id": service_id, "interface": interface, "region_id": layout.REGION}
            _ensure(admin, "endpoint", key, url=layout.endpoint(name))


def ensure_account(admin: Api, account: layout.Account) -> None:
    """Add the user, the project and the role, and assign the role."""
    project_id = _ensure(admin, "project", {"name": account.project})
    user_id = _ensure(admin, "user", {"name": account.user}, password=layout.PASSWORD)
    for role in [account.role, "service"] if account.project == "service" else [account.role]:
        role_id = _ensure(admin, "role", {"name": role})
        assignment = f"/projects/{project_id}/users/{user_id}/roles/{role_id}"
        if admin.send("HEAD", "keystone", assignment)[0] == 404:
            admin("PUT", "keystone", assignment)


def _ensure(admin: Api, kind: str, key: dict[str, str], **fields: str) -> str:
    found = admin("GET", "keystone", f"/{kind}s?{urlencode(key)}")[f"{kind}s"]
    entity = (
        found[0] if found else admin("POST", "keystone", f"/{kind}s", {kind: key | fields})[kind]
    )
    return str(entity["id"])
