"""Provides what a wheel's build needs, and prints where it is as CMake code."""

from warpgrade import cli
from warpgrade.setup import cuda, system_packages


def main() -> int:
    nvcc = cuda.provide_nvcc()
    system_packages.provide(tests=False)
    print(f'set(WARPGRADE_NVCC [[{nvcc}]] CACHE FILEPATH "")')
    print(f"set(WARPGRADE_CUDA_MAJOR {cuda.major_version(nvcc)})")
    for prefix in system_packages.library_prefixes():
        print(f"list(APPEND CMAKE_PREFIX_PATH [[{prefix}]])")
    return 0


raise SystemExit(cli.exit_status(main))
