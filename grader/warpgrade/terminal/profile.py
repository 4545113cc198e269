"""A task's profile, for the terminal."""

from collections.abc import Iterator
from pathlib import Path

from rich.table import Table
from rich.text import Text

from warpgrade import profiles
from warpgrade.profiles import Kernel, Profile
from warpgrade.submission import source_lines
from warpgrade.terminal.findings import finding_lines, shortened
from warpgrade.terminal.text import console, harmless

BAR_WIDTH = 20
LEAST_SHARE = 0.01


def print_profile(profile: Profile, earlier: Profile | None, folder: Path) -> None:
    out = console()
    out.print(harmless(f"{profile['task']} at {profile['size']}", "bold"))
    out.print(harmless("\n".join(profiles.headline(profile, earlier))))
    for kernel in profile["kernels"]:
        before = profiles.earlier_kernel(kernel, earlier)
        out.print(harmless(f"\n== {kernel['name']}", "bold"))
        for name, text in profiles.facts(kernel, before).items():
            out.print(harmless(f"{name:15}{text}"))
        out.print(harmless(f"{'Roofline':15}{profiles.roofline_sentence(kernel['roofline'])}"))
        for title, lines in (("Units", _units(kernel, before)), ("Lines", _lines(kernel, folder))):
            out.print(Text("\n").join([Text(f"\n{title}", "bold"), *lines]))
        out.print()
        out.print(_arrays(kernel), width=200)
    for finding in profile["advice"]:
        out.print(Text("\n").join([Text(), *finding_lines(finding)]))


def _bar(share: float) -> Text:
    return Text.assemble(
        f"{share:4.0%} ",
        ("#" * round(share * BAR_WIDTH), "cyan"),
        " " * (BAR_WIDTH - round(share * BAR_WIDTH)),
    )


def _units(kernel: Kernel, before: Kernel | None) -> Iterator[Text]:
    for unit, old in zip(kernel["units"], (before or kernel)["units"], strict=True):
        change = f" (was {old['load']:.0%})" if abs(unit["load"] - old["load"]) >= LEAST_SHARE else ""
        if unit["load"] >= LEAST_SHARE or change:
            yield Text.assemble(_bar(unit["load"]), f" {unit['name']}{change}")


def _lines(kernel: Kernel, folder: Path) -> Iterator[Text]:
    files = {file: source_lines(folder, file) for file in {line["file"] for line in kernel["lines"]}}
    for line in kernel["lines"]:
        if line["share"] >= LEAST_SHARE:
            code = "".join(files[line["file"]][line["line"] - 1 : line["line"]])
            place = f"{line['file']}:" * (len(files) > 1) + str(line["line"])
            yield Text.assemble(
                _bar(line["share"]), harmless(f"{place:>4} | ", "dim"), harmless(shortened(code))
            )


def _arrays(kernel: Kernel) -> Table:
    table = Table("Array", "Access", "Lines", "Requests", "Each request", box=None, pad_edge=False)
    table.columns[3].justify = "right"
    for array in kernel["arrays"]:
        table.add_row(
            harmless(array["name"]),
            f"{array['memory']} {array['touch']}",
            ", ".join(map(str, array["lines"])),
            f"{array['requests']:,.0f}",
            profiles.cost_of(array),
        )
    return table
