"""Change Blazar's configuration, and empty it of leases."""

import datetime as dt

from tools.loopback import daemons, ini, layout, mariadb, processes, rest
from tools.loopback.rest import Api


def configure(changes: ini.Sections) -> None:
    """Set options in blazar.conf, restarting Blazar if they are new."""
    if ini.update(layout.BLAZAR_CONF, changes):
        restart()


def restart() -> None:
    daemons.restart("blazar", "blazar-manager")
    wait_for_manager()


def wait_for_manager() -> None:
    url, headers = f"{layout.endpoint('blazar')}/os-hosts/1", {"X-Auth-Token": Api().token}

    def answers() -> bool:
        processes.require_running("blazar-manager")
        # A call made before the manager's queue exists is lost, and would hang for a minute.
        return rest.request("GET", url, headers=headers, timeout=3).status in (200, 404)

    processes.wait_until(answers, "blazar-manager")


def remove_leases(admin: Api) -> None:
    """Delete every lease. One that is starting or ending refuses, so keep at it."""

    def none_left() -> bool:
        leases = admin("GET", "blazar", "/leases")["leases"]
        # Only its database can remove a lease that Blazar's manager died working on.
        if stuck := [f"'{each['id']}'" for each in leases if _is_stuck(each)]:
            _forget(", ".join(stuck))
        statuses = [admin.send("DELETE", "blazar", f"/leases/{each['id']}")[0] for each in leases]
        return all(status in (204, 404) for status in statuses)

    processes.wait_until(none_left, "Blazar to delete every lease", timeout=60)


def _is_stuck(lease: dict[str, str]) -> bool:
    touched = dt.datetime.fromisoformat(f"{lease['updated_at'] or lease['created_at']}Z")
    is_old = dt.datetime.now(dt.UTC) - touched > dt.timedelta(seconds=15)
    return is_old and lease["status"] in ("CREATING", "UPDATING", "DELETING")


def _forget(lease_ids: str) -> None:
    reservations = f"select id from reservations where lease_id in ({lease_ids})"
    details = ("computehost_allocations", "instance_reservations", "computehost_reservations")
    deletes = [f"delete from {name} where reservation_id in ({reservations});" for name in details]
    for table, column in (("reservations", "lease_id"), ("events", "lease_id"), ("leases", "id")):
        deletes.append(f"delete from {table} where {column} in ({lease_ids});")
    mariadb.execute(" ".join(deletes), "blazar")
