"""Valid requests, spoiled at random. FUZZ_SEED and FUZZ_ROUNDS in the environment vary the run."""

import copy
import json
import os
import random
import re
from urllib.parse import quote

from reservation_credits.api.deploy import ENDPOINTS
from reservation_credits.tests.functional import samples
from reservation_credits.tests.functional.embedded import Embedded

SEED = int(os.environ.get("FUZZ_SEED", "1"))
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "15"))

_TEXTS = [
    *("", " ", "null", "NaN", "true", "0", "-1", "1e999", "9" * 19, "9" * 40, "²", "١٢", "１"),  # noqa: RUF001
    *("\x00", "a\x00b", "a\nb", "x\n", "\x1b[2J", "\x7f", "\x85", "\u202e", "\ud800", "\uffff"),
    *("🚀", "🚀" * 255, "x" * 64, "x" * 65, "x" * 256, "%", "%s", "{id}", "../..", "'", "\\"),
    *("0001-01-01", "0001-01-01T00:00+23:59", "1970-01-01", "1969-12-31T23:59", "2027-02-30"),
    *("9999-12-31T23:59:59", "9999-12-31T23:59-23:59", "9999-12-31T23:58", "2032-01-04"),
    *("2026-12-31T23:56", "2027-01-01", "2027-01-01T24:00", "2027-W05-1", "2027-02-01T09:01"),
    *("astro", "astro ", "home", "away", "gpu1", "fpga", "sequencer", "gpu-hours"),
    *("ACTIVE", "TERMINATED", "DONE", "virtual:instance", "flavor:instance", "[" * 5000),
]
_VALUES = [
    *_TEXTS,
    *(None, True, False, [], {}, [[]], [None], [{}], {"": ""}, {"\x00": 1}, {"a": {"b": []}}),
    *(0, 1, -1, 0.5, 1e-300, 1e308, 100_000, 10**6, 10**10, 2_635_200, float("nan"), float("inf")),
    *(2**31 - 1, 2**31, 2**63 - 1, 2**63, 2**64, -(2**63) - 1, 10**400),
]
_DEEP = "a placeholder for what is too deep to encode"
_CONTENT_TYPES = [
    *("application/json", "application/json; charset=utf-16", "text/plain", "", "\xff"),
    *("application/x-www-form-urlencoded", "multipart/form-data"),
]
_HEADERS = [
    *("Accept", "Authorization", "Content-Encoding", "Host", "OpenStack-API-Version", "Range"),
    *("X-Auth-Token", "X-OpenStack-Request-Id"),
]


class Fuzzer:
    def __init__(self, seed):
        self._random = random.Random(seed)

    def request(self, endpoint, ids):
        """Return a URL, a body and headers, of which one has been spoiled."""
        pick = self._random.choice
        url, sample = samples.path_of(endpoint, ids), samples.BODIES.get(samples.name_of(endpoint))
        body = sample and json.dumps(sample).encode()
        headers = {
            "Authorization": "Bearer for-azimuth",
            "Content-Type": pick(_CONTENT_TYPES),
            "X-Auth-Token": "root:astro:admin" if endpoint.policy else "for-blazar",
        }
        parts = ["header", "query", *["query"] * 5 * bool(endpoint.query)]
        parts += ["path"] * 2 * ("{" in endpoint.path) + ["bytes", *["json"] * 12] * bool(sample)
        match pick(parts):
            case "header":
                headers[pick(_HEADERS)] = self._bytes().decode("latin-1")
            case "path":
                url = samples.path_of(endpoint, dict.fromkeys(ids, quote(self._bytes())))
            case "query":
                names = getattr(endpoint.query, "__struct_fields__", ["unknown", "%ff"])
                count = self._random.randint(1, 2)
                url += "?" + "&".join(f"{pick(names)}={quote(self._bytes())}" for _ in range(count))
            case "bytes":
                cut = self._random.randrange(len(body))
                body = body[:cut] + self._bytes() + pick([b"", body[cut:]])
            case "json":
                body = self._spoiled(sample)
        return url, body, headers

    def _bytes(self):
        text = self._random.choice(_TEXTS).encode(errors="surrogatepass")
        return text if self._random.random() < 0.9 else self._random.choice([b"\xff", b"\xc3("])

    def _spoiled(self, sample):
        pick, document = self._random.choice, copy.deepcopy(sample)
        for _ in range(pick([1, 1, 2])):
            parent, key = pick([*_places(document)] or [(document, "any")])
            chance = self._random.random()
            if chance < 0.1 and isinstance(parent, dict):
                parent.pop(key, None)
                continue
            if chance < 0.2 and isinstance(parent, dict):
                key = pick(["id", "end", "flavor", "deadline", "duration_minutes", pick(_TEXTS)])
            parent[key] = _DEEP if chance > 0.97 else copy.deepcopy(pick(_VALUES))
        depth = pick([200, 900, 100_000])
        return json.dumps(document).replace(f'"{_DEEP}"', "[" * depth + "]" * depth).encode()


def _places(node):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])


def faults(store=None, seed=SEED, rounds=ROUNDS):
    """Yield a line for each request that broke the service, or was refused with an effect."""
    fuzzer = Fuzzer(seed)
    with Embedded(samples.SETTINGS, store=store, blazar=True) as service:
        ids = samples.populate(service)
        for endpoint in sorted(ENDPOINTS, key=lambda each: each.method == "DELETE"):
            before = service.contents()
            for _ in range(rounds * (4 if endpoint.body else 1)):
                url, body, headers = fuzzer.request(endpoint, ids)
                reply = service.request(endpoint.method, url, body=body, headers=headers)
                sent = f"{endpoint.method} {url[:200]} {body and body[:900]} {headers}"[:1200]
                if fault := _fault_in(reply):
                    yield f"{sent}: {fault}"
                if endpoint.method == "GET":
                    continue
                # The hook's other refusals may first catch up with what Blazar has done.
                refused = reply.status_code >= 400 if endpoint.policy else reply.status_code == 400
                after = service.contents()
                if refused and after != before:
                    yield f"{sent}: {reply.status}, but something changed"
                before = after
            if service.contents() != before:
                yield f"{samples.name_of(endpoint)} changed something"
        yield from service.world.faults()


def _fault_in(reply):
    if reply.status_code >= 500 and "is disabled" not in reply.text:
        return reply.text
    if reply.status_code == 400:
        detail = reply.json["errors"][0]["detail"]
        if not re.match(r"Invalid .+?: .", detail, re.DOTALL):
            return f"no field is named in {detail!r}"
    return None
