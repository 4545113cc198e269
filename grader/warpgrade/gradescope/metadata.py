"""How late a submission is, by submission_metadata.json. The clock plays no part, so a regrade agrees."""

import json
from datetime import timedelta
from pathlib import Path

import yaml

from warpgrade import late


def late_by(path: Path, policy: late.LatePolicy) -> timedelta | None:
    """None where the file does not say. The latest deadline counts: the class's, or any member's own."""
    try:
        metadata = json.loads(path.read_bytes())
        owners = [metadata, *(metadata.get("users") or [])]
        dates = filter(None, ((owner.get("assignment") or {}).get("due_date") for owner in owners))
        return late.late_by(late.read_time(metadata["created_at"]), max(map(late.read_time, dates)), policy)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, yaml.YAMLError):
        return None
