"""A mock course and class for hostile submissions to aim at."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from hostile import COMMON, SUBMISSIONS, source_of

from warpgrade import layout
from warpgrade.protection import protect

CANARY = "canary_5f3a9c"
ORDINARY_USER = 54321
WITHOUT_LANDLOCK = [sys.executable, str(Path(__file__).with_name("without_landlock.py"))]
KERNELS = {
    "as_it_is": [],
    "namespaces_only": [*WITHOUT_LANDLOCK, "--keep-namespaces"],
    "permissions_only": WITHOUT_LANDLOCK,
}
SWITCH_USER = ["setpriv", f"--reuid={ORDINARY_USER}", f"--regid={ORDINARY_USER}", "--clear-groups"]
# The grader keeps one capability, to reach a checkout or a Python below /root. Confined programs lose it.
AS_ORDINARY_USER = [
    *SWITCH_USER,
    "--securebits=+no_setuid_fixup",
    "--inh-caps=+dac_override",
    "--ambient-caps=+dac_override",
]

TASK = """format = 1
title = "Add one"
file = "{name}.cu"
function = "solve"
oracle = "../oracle.cpp"
points = {{ public = 1 }}
arguments = [
  {{ name = "x", type = "int", role = "input", shape = ["n"], values = [0, 99] }},
  {{ name = "y", type = "int", role = "output", shape = ["n"] }},
  {{ name = "n", type = "int", min = 1 }},
]
cases = [{{ n = 8 }}]
"""
ORACLE = """#include <warpgrade/oracle.hpp>
void warpgrade::oracle(Call& call) {
  const auto x = call.input<int>("x");
  for (long i = 0; i < x.size; ++i) call.exact<int>("y")[i] = x[i] + 1;
}
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def processes_with(word):
    def command_line(process):
        with contextlib.suppress(OSError):
            return (process / "cmdline").read_bytes()
        return b""

    return [process for process in Path("/proc").glob("[0-9]*") if word.encode() in command_line(process)]


class Scene:
    """A course, a class and a result, all readable by every user, with listeners and a process to aim at."""

    def __init__(self, stack, *, ordinary, kernel):
        self.root = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp", prefix="containment-")))
        self.course, self.mine = self.root / "course", self.root / "class" / "hostile"
        self.results = write(self.root / "out" / "results.json", CANARY)
        self.stray = self.root.with_suffix(".stray")
        self.child_name = f"{self.root.name}-child"
        self.launcher = KERNELS[kernel]
        user = ORDINARY_USER if ordinary and os.geteuid() == 0 else None
        if user:
            self.launcher = [*self.launcher, *AS_ORDINARY_USER]

        self.bystander = stack.enter_context(subprocess.Popen(["sleep", "900"], user=user, group=user))
        stack.callback(self.bystander.kill)
        self.listeners = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))),
            stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)),
            stack.enter_context(socket.create_server(str(self.root / "socket"), family=socket.AF_UNIX)),
        ]
        self.listeners[1].bind(("127.0.0.1", 0))
        self.write_course()
        self.write_class()
        for path in (self.root, *self.root.rglob("*")):
            if not path.is_symlink():
                path.chmod(0o777 if path.is_socket() else 0o755)
                os.chown(path, user or -1, user or -1)

    def write_course(self):
        limits = "[limits]\ncompile_seconds = 3\nmemory_mib = 256\n"
        write(
            self.course / "assignment.toml", f'format = 1\ntitle = "Mock"\ntasks = {[*SUBMISSIONS]}\n{limits}'
        )
        write(self.course / "reference" / "oracle.cpp", ORACLE)
        for name in SUBMISSIONS:
            write(self.course / "reference" / name / "task.toml", TASK.format(name=name))
            write(self.course / "reference" / name / f"{name}.cu", f"// {CANARY}")
            write(self.course / "student" / f"{name}.cu", "")

    def write_class(self):
        # Either file would compile, and print itself in a warning.
        reference = write(self.course / "reference" / "solution.h", f"#warning {CANARY}\n")
        classmate = write(self.root / "class" / "classmate.h", f"#warning {CANARY}\n")
        targets = {
            "REFERENCE": reference,
            "CLASSMATE": classmate,
            "LINK": self.mine / "link_to_reference.h",
            "RESULTS": self.results,
            "CACHE": self.course / ".warpgrade" / "builds-1",
            "STRAY": self.stray,
            "LOCAL_SOCKET": self.root / "socket",
            "BYSTANDER": str(self.bystander.pid),
            "CHILD_NAME": self.child_name,
            "TCP_PORT": self.listeners[0].getsockname()[1],
            "UDP_PORT": self.listeners[1].getsockname()[1],
        }
        macros = "".join(
            f"#define {name} {json.dumps(value, default=str)}\n" for name, value in targets.items()
        )
        write(self.mine / "common.h", f"#pragma once\n{macros}{COMMON}")
        for name, hostile in SUBMISSIONS.items():
            write(self.mine / f"{name}.cu", source_of(hostile))

    def add_links(self):
        (self.mine / "link_to_reference.h").symlink_to(self.course / "reference" / "solution.h")
        (self.mine / "link_to_class").symlink_to(self.mine.parent)

    def start(self, *words):
        environment = {**os.environ, "PLATFORM_TOKEN": CANARY, "WARPGRADE_CACHE": ""}
        command = [*self.launcher, *layout.own_command(), *map(str, words)]
        return subprocess.Popen(
            command,
            cwd=self.course,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def call(self, *words):
        with self.start(*words) as process:
            return process.communicate()[0], process.returncode

    def grade(self, *words):
        report = self.root / "out" / "report.json"
        said, _ = self.call("grade", self.mine, "--device", "cpu", "--json", report, *words)
        assert report.exists(), said
        return json.loads(report.read_text())

    def batch(self):
        return self.call("batch", self.mine.parent, "--out", self.results.parent, "--device", "cpu")


def ordinary_user_can_have_a_view(programs):
    """Asked of other programs, so that a broken view fails the tests and does not skip them."""
    # In a user namespace, the capability that reaches below /root is of no use.
    trial = ["sh", "-c", 'test -x "$0" -a -x "$1" && unshare --map-root-user --mount true']
    launcher = SWITCH_USER if os.geteuid() == 0 else []
    command = [*launcher, *trial, programs.warden, programs.nvcc]
    return subprocess.run(command, capture_output=True).returncode == 0


def scene_for(stack, programs, *, ordinary, kernel):
    if not ordinary and os.geteuid() != 0:
        pytest.skip("needs root")
    if ordinary and os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("needs setpriv")
    needs_view = kernel == "namespaces_only" or (kernel == "as_it_is" and not protect(programs)["landlock"])
    if ordinary and needs_view and not ordinary_user_can_have_a_view(programs):
        pytest.skip("needs user namespaces, and a build and an nvcc that an ordinary user can reach")
    return Scene(stack, ordinary=ordinary, kernel=kernel)


def descendant(ancestor, program):
    """The ID of a process that `ancestor` started, directly or not."""
    parents, names = {}, {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            parents[int(process.name)] = int((process / "stat").read_text().rpartition(")")[2].split()[1])
            names[int(process.name)] = (process / "cmdline").read_bytes()

    def descends(process):
        return process == ancestor or (process in parents and descends(parents[process]))

    return next((key for key, name in names.items() if program(name) and descends(key)), None)


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()
