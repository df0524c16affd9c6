"""Blazar's notifications. Each is only a hint to look at a lease, so none needs to arrive."""

import logging
from collections.abc import Mapping
from typing import Any

import oslo_messaging
from oslo_config import cfg

from reservation_credits.conf import options
from reservation_credits.domain.errors import Refusal
from reservation_credits.services.use_cases import UseCases

LOG = logging.getLogger(__name__)

_THREADS = 4


class LeaseEvents:
    filter_rule = oslo_messaging.NotificationFilter(
        event_type=r"^lease\.(create|update|delete|event\.(start|end)_lease)$"
    )

    def __init__(self, use_cases: UseCases, site: str) -> None:
        self._use_cases = use_cases
        self._site = site

    def info(
        self, context: object, publisher: str, event: str, payload: Mapping[str, Any], _: object
    ) -> None:
        """The context holds a live token, and is never looked at."""
        try:
            if payload.get("reservations") == []:
                self._use_cases.sites.note(self._site, "notification_heard")
            else:
                self._use_cases.tracking.lease_changed(self._site, str(payload["lease_id"]))
        except Refusal as refusal:
            LOG.warning("Left %s to reconciliation: %s", event, refusal)
        except Exception:
            LOG.exception("Left %s to reconciliation", event)


def listener_for(conf: cfg.ConfigOpts, use_cases: UseCases, site: str) -> Any | None:
    settings = conf[options.site_group(site)]
    if not (use_cases.core.leases(site) and settings.notification_topics):
        return None
    transport = oslo_messaging.get_notification_transport(conf, settings.notification_transport_url)
    listener = oslo_messaging.get_notification_listener(
        transport,
        [oslo_messaging.Target("openstack", topic) for topic in settings.notification_topics],
        [LeaseEvents(use_cases, site)],
        # A pool of its own takes nothing away from the topic's other listeners.
        pool=f"reservation-credits-{site}",
    )
    conf.set_default("executor_thread_pool_size", _THREADS)
    return listener
