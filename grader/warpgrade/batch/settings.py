"""What the TA asked of a batch."""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class BatchSettings:
    source: Path
    out: Path
    device: str
    jobs: int | None
    slurm: list[str] | None  # Options for sbatch; None grades on this machine.
    sheet: Path | None
    column: str | None
    worth: float | None
    regrade: bool
    dry_run: bool
    keep_higher: bool
    release: bool
