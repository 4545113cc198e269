"""How late a submission is, by submission_metadata.json. The clock plays no part, so a regrade agrees."""

import json
from datetime import timedelta
from pathlib import Path

import yaml

from warpgrade.late import read_time


def late_by(path: Path) -> timedelta | None:
    """None where the file does not say. A group has the latest of its members' deadlines."""
    try:
        metadata = json.loads(path.read_bytes())
        common = (metadata.get("assignment") or {}).get("due_date", "")
        own = [
            (user.get("assignment") or {}).get("due_date") or common for user in metadata.get("users") or []
        ]
        return read_time(metadata["created_at"]) - max(map(read_time, own or [common]))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, yaml.YAMLError):
        return None
