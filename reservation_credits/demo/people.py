"""The people of the demo, and how each of them reaches it."""

import dataclasses

from keystoneauth1 import session, token_endpoint

from reservation_credits.client import Client

_TIMEOUT_SECONDS = 30


@dataclasses.dataclass(frozen=True)
class Person:
    name: str
    project: str
    role: str

    @property
    def token(self) -> str:
        return f"{self.name}:{self.project}:{self.role}"

    def variables(self, url: str) -> dict[str, str]:
        return {"OS_AUTH_TYPE": "admin_token", "OS_ENDPOINT": url, "OS_TOKEN": self.token}

    def client(self, url: str) -> Client:
        direct = session.Session(token_endpoint.Token(url, self.token), timeout=_TIMEOUT_SECONDS)
        # A proxy from the environment could not reach our loopback.
        direct.session.trust_env = False
        return Client(direct)


ALICE = Person("alice", "astro", "member")
BOB = Person("bob", "bio", "member")
CAROL = Person("carol", "committee", "allocator")
ADMIN = Person("admin", "admin", "admin")
