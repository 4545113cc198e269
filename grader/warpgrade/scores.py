"""Adds up, rounds and writes points. The judge awards them, and no other module here rounds any."""

from collections.abc import Iterable

SHOWN_DECIMALS = 2
REPORT_DECIMALS = 4  # As the judge's reports give them, so that a total of their tasks is the judge's own.
LEAST_DIFFERENCE = 0.5 * 10.0**-SHOWN_DECIMALS  # A smaller one never shows.


def total(parts: Iterable[float]) -> float:
    """Without the noise that adding floats leaves in the last digits."""
    return round(sum(parts), REPORT_DECIMALS)


def rounded(value: float) -> float:
    """As people and gradebooks are given it."""
    return round(value, SHOWN_DECIMALS) + 0.0  # The sum turns -0.0 into 0.0.


def exceeds(value: float, other: float) -> bool:
    return value > other + LEAST_DIFFERENCE


def points(value: float, *, signed: bool = False) -> str:
    """With every digit before the point, however many, and no trailing zeros."""
    return f"{rounded(value):{'+' * signed}.{SHOWN_DECIMALS}f}".rstrip("0").removesuffix(".")
