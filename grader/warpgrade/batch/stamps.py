"""Notices when a statement about something has stayed the same while the thing itself changed."""

from dataclasses import dataclass, field


@dataclass
class StatementHistory:
    """By topic, the latest statement, and the facts as they were when it was first seen."""

    known: dict[str, list[str]] = field(default_factory=dict)

    def is_stale(self, topic: str, statement: str, facts: str) -> bool:
        if self.known.get(topic, [])[:1] != [statement]:
            self.known[topic] = [statement, facts]
        return self.known[topic] != [statement, facts]
