"""Version discovery."""

from reservation_credits.api.call import Call
from reservation_credits.api.routing import Routes
from reservation_credits.api.views import VERSIONS, Link, View

routes = Routes()


class Version(View):
    id: str
    status: str
    min_version: str
    max_version: str
    links: list[Link]


class Versions(View):
    versions: list[Version]


class OneVersion(View):
    version: Version


@routes("GET", "/", None)
def list_versions(call: Call) -> Versions:
    return Versions([show_version(call).version])


@routes("GET", "/v1", None)
def show_version(call: Call) -> OneVersion:
    links = [Link("self", f"{call.base_url}/v1/"), Link("collection", f"{call.base_url}/")]
    return OneVersion(Version("v1.0", "CURRENT", VERSIONS[0], VERSIONS[-1], links))
