"""Calls that find room: alternatives, free capacity and flavors."""

from collections.abc import Sequence
from datetime import datetime

from reservation_credits.client.models import Flavor, FlavorCapacity, Item, Search
from reservation_credits.client.transport import Manager, decode, given


class Alternatives(Manager):
    def search(
        self,
        items: Sequence[Item],
        *,
        start: datetime | None = None,
        end: datetime | None = None,
        duration_minutes: int | None = None,
        deadline: datetime | None = None,
        site: str | None = None,
        project_id: str | None = None,
        kinds: Sequence[str] | None = None,
        ranking: str | None = None,
    ) -> Search:
        """Tell whether a request fits, what it costs and what else would do. Books nothing."""
        request = {
            "items": items,
            "start": start,
            "end": end,
            "duration_minutes": duration_minutes,
            "deadline": deadline,
            "site": site,
            "project_id": project_id,
            "kinds": kinds,
            "ranking": ranking,
        }
        response = self._transport.request("POST", "/v1/alternatives", body=given(request))
        return decode(response, Search)


class Capacity(Manager):
    def list(
        self,
        *,
        flavor: str | None = None,
        site: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        step_minutes: int | None = None,
    ) -> Sequence[FlavorCapacity]:
        return self._transport.get(
            "/v1/capacity",
            "capacity",
            list[FlavorCapacity],
            flavor=flavor,
            site=site,
            start=start,
            end=end,
            step_minutes=step_minutes,
        )


class Flavors(Manager):
    def list(self, *, site: str | None = None) -> Sequence[Flavor]:
        return self._transport.get("/v1/flavors", "flavors", list[Flavor], site=site)
