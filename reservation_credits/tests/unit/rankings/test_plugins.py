"""Rankings are found through their entry points, ours and other people's alike."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PLUGIN = """
from reservation_credits.domain.offers import Ranking

class Latest(Ranking):
    def badness(self, offer, wish, site):
        return (-offer.span.start,)

    def promising_starts(self, wish, site):
        return [wish.span.start + 1000]
"""
INVENTORY = """
hosts: [{name: a, resources: {VCPU: 1}}]
flavors: [{name: core, resources: {VCPU: 1}}]
"""
CONFIGURATION = """
[DEFAULT]
sites = home
[api]
auth_strategy = demo
[database]
connection = sqlite:///service.sqlite
[credit]
exempt_projects = astro
[offers]
ranking = latest
intensity_file = intensity.csv
[site:home]
inventory_file = inventory.yaml
"""
# In a process of its own, since stevedore remembers the entry points that it first saw.
SERVICE = """
from reservation_credits import app
from reservation_credits.conf import loading
from reservation_credits.db import engines, schema
from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.needs import Kind, Need
from reservation_credits.services.requests import Request

conf = loading.load(["--config-file", "service.conf"])
schema.upgrade(engines.create_engine(conf.database, autocommit=False))
use_cases = app.assemble(conf)
use_cases.start()
request = Request((Need(Kind.FLAVOR, 1, flavor="core"),), duration=60)
quote = use_cases.advice.quote("astro", request, ["later"])
print([offer.span.start - quote.verdict.span.start for offer in quote.offers])
try:
    use_cases.advice.quote("astro", request, ranking="?")
except InvalidInput as refusal:
    print(refusal)
"""


class PluginTest(unittest.TestCase):
    def test_an_installed_ranking_orders_and_proposes_offers_beside_the_shipped_ones(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "latest-1.0.dist-info").mkdir()
        for name, content in {
            "latest.py": PLUGIN,
            "latest-1.0.dist-info/METADATA": "Name: latest\nVersion: 1.0\n",
            "latest-1.0.dist-info/entry_points.txt": (
                "[reservation_credits.rankings]\nlatest = latest:Latest\n"
            ),
            "inventory.yaml": INVENTORY,
            "service.conf": CONFIGURATION,
        }.items():
            (folder / name).write_text(content)
        run = subprocess.run(
            [sys.executable, "-c", SERVICE],
            cwd=folder,
            env={"HOME": str(folder)},
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assertEqual(
            [
                "[1000, 180, 120, 60]",
                "Invalid ranking: expected one of cheapest, earliest, greenest, latest, "
                "least-fragmenting.",
            ],
            run.stdout.splitlines(),
            run.stderr,
        )
