"""The judge's report, as docs/report-format.md describes it."""

from typing import Literal, TypedDict


class Note(TypedDict):
    file: str
    line: int
    text: str


class _FindingOptions(TypedDict, total=False):
    case: str


class Finding(_FindingOptions):
    kind: str
    severity: Literal["error", "advice"]
    file: str
    line: int
    message: str
    cure: str
    notes: list[Note]
