"""reservation-credits-demo"""

import sys

from reservation_credits.demo import main as demo


def main() -> None:
    sys.exit(demo.run(sys.argv[1:]))
