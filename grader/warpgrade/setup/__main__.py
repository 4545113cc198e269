"""For the wheel's build: `python -m warpgrade.setup DIR` puts the portable programs there."""

import sys
from pathlib import Path

from warpgrade import cli
from warpgrade.setup.programs import copy_programs


def main() -> int:
    copy_programs(Path(sys.argv[1]))
    return 0


raise SystemExit(cli.exit_status(main))
