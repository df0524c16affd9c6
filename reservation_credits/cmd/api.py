"""reservation-credits-api"""

import sys

from reservation_credits import app
from reservation_credits.api import deploy, identity, server
from reservation_credits.cmd import launching
from reservation_credits.conf import loading


def main() -> None:
    with launching.plain_errors():
        conf = loading.load(sys.argv[1:])
        loading.start_logging(conf)
        launching.prepare(conf)
        identity.Authenticator(conf)  # reads the policy file, so that a bad one stops it here
        server.serve(conf, lambda: deploy.application(conf, app.assemble(conf)))
