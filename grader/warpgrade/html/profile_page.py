"""A task's profile as a page."""

import functools
import math
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from warpgrade import profiles
from warpgrade.html.excerpts import coloured, excerpts
from warpgrade.html.rendering import write_page
from warpgrade.profiles import Kernel, Profile, Roofline
from warpgrade.submission import source_lines

# The roofline's axes, in powers of ten, and the size of its picture.
LEAST_INTENSITY, INTENSITY_DECADES, RATE_DECADES = -2, 6, 4
WIDTH, HEIGHT = 360, 160
LINES_AROUND_KERNEL = 6


class Plot(NamedTuple):
    roof: str  # The points of an SVG polyline.
    x: float
    y: float
    earlier: tuple[float, float] | None


def _plot(roofline: Roofline, earlier: Kernel | None) -> Plot:
    peak, bandwidth = roofline["peak_operations_per_second"], roofline["peak_bytes_per_second"]

    def place(intensity: float, rate: float) -> tuple[float, float]:
        x = (math.log10(max(intensity, 1e-9)) - LEAST_INTENSITY) / INTENSITY_DECADES
        y = -math.log10(max(rate / peak, 1e-9)) / RATE_DECADES
        return round(WIDTH * min(max(x, 0), 1), 1), round(HEIGHT * min(max(y, 0), 1), 1)

    def point(of: Roofline) -> tuple[float, float]:
        return place(of["operations_per_byte"], of["operations_per_second"])

    start = max(10**LEAST_INTENSITY, peak / 10**RATE_DECADES / bandwidth)
    corners = (place(start, start * bandwidth), place(peak / bandwidth, peak), place(math.inf, peak))
    roof = " ".join(f"{x},{y}" for x, y in corners)
    return Plot(roof, *point(roofline), point(earlier["roofline"]) if earlier else None)


def write_profile_page(profile: Profile, earlier: Profile | None, folder: Path, path: Path) -> None:
    source_of = functools.cache(functools.partial(source_lines, folder))

    def listing(kernel: Kernel) -> dict[str, list[tuple[int, Markup, float]]]:
        shares = {(line["file"], line["line"]): line["share"] for line in kernel["lines"]}
        files = {}
        for file in dict.fromkeys(file for file, _ in shares):
            numbers = [number for name, number in shares if name == file]
            first = max(min(numbers) - LINES_AROUND_KERNEL, 1)
            shown = enumerate(source_of(file)[first - 1 : max(numbers) + LINES_AROUND_KERNEL], first)
            files[file] = [(number, coloured(code), shares.get((file, number), 0)) for number, code in shown]
        return files

    write_page(
        path,
        "profile.html",
        profile=profile,
        earlier=earlier,
        profiles=profiles,
        plot=_plot,
        listing=listing,
        excerpts=functools.partial(excerpts, source_of=source_of),
    )
