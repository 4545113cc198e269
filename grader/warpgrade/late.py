"""The assignment's late policy, which batch and Gradescope apply alike."""

import math
import zoneinfo
from dataclasses import dataclass, fields
from datetime import datetime, timedelta, timezone

import yaml

from warpgrade.assignment import FILE, Assignment
from warpgrade.errors import WarpgradeError
from warpgrade.scores import rounded

MOST_DAYS = 3650  # More is a typing error, and could overflow a date.
_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: float = 0
    max_percent: float = 100
    grace_minutes: float = 0
    due: datetime | None = None

    def days(self, late_by: timedelta) -> int:
        """Each day that has begun counts in full."""
        past_grace = late_by - timedelta(minutes=self.grace_minutes)
        return max(0, math.ceil(past_grace / timedelta(days=1)))

    def percent(self, days: int) -> float:
        return min(self.max_percent, days * self.percent_per_day)

    def penalty(self, score: float, days: int) -> float:
        return rounded(score * self.percent(days) / 100)


def read_policy(assignment: Assignment) -> LatePolicy:
    table = assignment.settings.get("late", {})
    keys = [field.name for field in fields(LatePolicy)]

    def mistake(key: str, cure: str) -> WarpgradeError:
        return WarpgradeError(f"{assignment.root / FILE}: late{key}: {cure}")

    if not isinstance(table, dict):
        raise mistake("", "must be a table. Begin it with [late].")
    for key, value in table.items():
        if key not in keys:
            raise mistake(f".{key}", f"unknown key. The keys are: {', '.join(keys)}.")
        most = 100 if "percent" in key else MOST_DAYS * 24 * 60
        if key == "due":
            if not (isinstance(value, datetime) and value.tzinfo):
                raise mistake(".due", "must be a time with its zone, unquoted: 2026-03-01T23:59:00-08:00")
        elif type(value) not in (int, float) or not 0 <= value <= most:
            raise mistake(f".{key}", f"must be a number from 0 to {most}.")
    return LatePolicy(**table)


def _clocks_went_back(due: datetime, submitted: datetime) -> bool:
    before, after = due.utcoffset() or timedelta(), submitted.utcoffset()
    if after:
        return timedelta() < before - after <= _HOUR
    # A time in UTC doesn't say where the course is, so any place that had the deadline's offset counts.
    zones = map(zoneinfo.ZoneInfo, zoneinfo.available_timezones())
    offsets = ((due.astimezone(zone).utcoffset(), submitted.astimezone(zone).utcoffset()) for zone in zones)
    return (before, before - _HOUR) in offsets


def late_by(submitted: datetime, due: datetime, policy: LatePolicy) -> timedelta:
    """A day that has 25 hours, because the clocks went back, is still one day."""
    elapsed = submitted - due
    decides_a_day = 0 < policy.days(elapsed - _HOUR) < policy.days(elapsed)
    return elapsed - _HOUR if decides_a_day and _clocks_went_back(due, submitted) else elapsed


def read_time(text: str) -> datetime:
    """Gradescope writes times in two forms. YAML defines both, and Python 3.10 reads only one."""
    time = yaml.safe_load(text)
    if not isinstance(time, datetime):
        raise ValueError(f"{text} is not a time")
    return time if time.tzinfo else time.replace(tzinfo=timezone.utc)
