"""Blazar's client for Placement, made safe for leases that are created at the same time."""

import random
import threading
import time

from blazar.utils.openstack import exceptions, placement

_ATTEMPTS = 5


class PatientClient(placement.BlazarPlacementClient):  # type: ignore[misc]
    """On MariaDB, Placement can give two new resource classes one number, and refuse the second."""

    _one_at_a_time = threading.Lock()

    def create_reservation_class(self, reservation_uuid: str) -> None:
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                with self._one_at_a_time:
                    super().create_reservation_class(reservation_uuid)
                return
            except exceptions.ResourceClassCreationFailed:
                if not attempts_left:
                    raise
                time.sleep(random.uniform(0, 0.2))
