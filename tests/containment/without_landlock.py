"""Runs a command as on a kernel without Landlock.

    python without_landlock.py [--keep-namespaces | --old-seccomp] COMMAND...

Namespaces are forbidden too, as in a default container, unless they are kept, as on a cluster.
An emulator also lacks the seccomp() call, and with it the newer actions of a filter.
"""

import ctypes
import errno
import os
import sys

ALLOW = 0x7FFF0000
FAIL = 0x00050000
LANDLOCK_CREATE_RULESET = 444


def main(command: list[str]) -> None:
    seccomp = ctypes.CDLL("libseccomp.so.2")
    errors = {LANDLOCK_CREATE_RULESET: errno.ENOSYS}
    if command[0] == "--keep-namespaces":
        command = command[1:]
    else:
        errors[seccomp.seccomp_syscall_resolve_name(b"unshare")] = errno.EPERM
    if command[0] == "--old-seccomp":
        command = command[1:]
        errors[seccomp.seccomp_syscall_resolve_name(b"seccomp")] = errno.ENOSYS
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
    for call, error in errors.items():
        assert seccomp.seccomp_rule_add(rules, FAIL | error, call, 0) == 0
    assert seccomp.seccomp_load(rules) == 0
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
