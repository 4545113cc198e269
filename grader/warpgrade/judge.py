"""Puts one request to warpgrade-judge, and turns its refusals into errors."""

import json
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from typing import Any

from warpgrade.errors import WarpgradeError
from warpgrade.report import Progress
from warpgrade.setup.programs import Programs


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the judge's answer as far as it had got."""

    def __init__(self, answer: Any) -> None:
        self.answer = answer


def ask(
    programs: Programs,
    command: str,
    request: Mapping[str, object],
    on_progress: Callable[[Progress], None] | None = None,
) -> Any:
    """Safe to call from several threads. The judge never outlives the call."""
    # Files, unlike pipes, can't fill up while progress is being read.
    with tempfile.TemporaryFile() as question, tempfile.TemporaryFile() as answer:
        question.write(_encode(request))
        question.seek(0)
        complaints = []
        interrupted = False
        with subprocess.Popen(
            [programs.judge, command],
            stdin=question,
            stdout=answer,
            stderr=subprocess.PIPE,
            env=programs.environment,
        ) as judge:
            try:
                for line in judge.stderr or ():
                    if on_progress and line.startswith(b"{"):
                        on_progress(json.loads(line))
                    else:
                        complaints.append(line)
            except KeyboardInterrupt:
                judge.send_signal(signal.SIGINT)  # One that shows its progress answers within a second.
                judge.communicate()
                interrupted = True
            except BaseException:
                judge.terminate()
                raise
        answer.seek(0)
        if interrupted:
            raise Interrupted(json.load(answer)) if judge.returncode == 0 else KeyboardInterrupt
        return _decode(judge.returncode, answer.read(), b"".join(complaints))


def _encode(request: Mapping[str, object]) -> bytes:
    text = json.dumps(request, default=str, ensure_ascii=False)
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        name = text[text.rfind('"', 0, error.start) : text.find('"', error.end) + 1]
        raise WarpgradeError(f"the name {name} is not UTF-8 text. Rename it.") from error


def _decode(status: int, answer: bytes, complaints: bytes) -> Any:
    if status not in (0, 2) or not answer:
        ending = f"signal {signal.Signals(-status).name}" if status < 0 else f"status {status}"
        raise WarpgradeError(
            f"the judge ended with {ending}.\n{complaints.decode(errors='replace')}".rstrip()
        )
    decoded = json.loads(answer)
    if status != 0:
        raise WarpgradeError("\n".join(_describe(error) for error in decoded["errors"]))
    return decoded


def _describe(error: Mapping[str, Any]) -> str:
    place = f"{error['file']}:{error['line']}" if error["line"] else error["file"]
    problem = ": ".join(part for part in (place, error["key"], error["message"]) if part)
    return f"{problem}\n  {error['cure']}" if error["cure"] else problem
