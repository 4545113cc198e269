"""Runs a command as on a kernel without Landlock: python without_landlock.py COMMAND..."""

import ctypes
import errno
import os
import sys

ALLOW = 0x7FFF0000
FAIL = 0x00050000
LANDLOCK_CREATE_RULESET = 444

if __name__ == "__main__":
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
    assert seccomp.seccomp_rule_add(rules, FAIL | errno.ENOSYS, LANDLOCK_CREATE_RULESET, 0) == 0
    assert seccomp.seccomp_load(rules) == 0
    os.execvp(sys.argv[1], sys.argv[1:])
