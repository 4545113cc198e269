"""A real Chromium, driven over its debugging pipe. It opens no port."""

import contextlib
import itertools
import json
import shutil
import subprocess

import pytest
from slurm_cluster import wait_until


class Browser:
    def __init__(self, process):
        self._process, self._ids, self._session = process, itertools.count(1), {}
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)

    def _call(self, method, **params):
        id = next(self._ids)
        request = {"id": id, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while True:
            message = b"".join(itertools.takewhile(any, iter(lambda: self._process.stdout.read(1), b"")))
            if (answer := json.loads(message)).get("id") == id:
                return answer["result"]

    def evaluate(self, script):
        answer = self._call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        found = self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)"
        )
        return [" ".join(text.split()) for text in found]

    def open(self, path):
        """Returns the page's text."""
        self._call("Page.navigate", url=path.as_uri())
        is_loaded = f"location.href == {json.dumps(path.as_uri())} && document.readyState == 'complete'"
        wait_until(lambda: self.evaluate(is_loaded), "the page")
        return self.texts("main")[0]


@contextlib.contextmanager
def running_browser(profile):
    program = shutil.which("chromium") or pytest.skip("needs Chromium: apt-get install chromium")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={profile}", *offline]
    command = [
        "sh",
        "-c",
        'exec "$@" 3<&0 4>&1 >/dev/null 2>&1',
        "sh",
        program,
        "--remote-debugging-pipe",
        *options,
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()
