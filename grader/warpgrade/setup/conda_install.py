"""A script: `conda_install.py PREFIX PACKAGE...` installs from conda-forge, with no conda and no root."""

import asyncio
import os
import sys

import rattler


async def install(prefix: str, packages: list[str]) -> None:
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    sys.tracebacklimit = 0  # The last line says what went wrong.
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
    os._exit(0)  # rattler's threads can crash the interpreter while it shuts down.
