"""NumPy oracles, cases with their own values, and oracles that fail."""

import io

import numpy as np
import pytest

from courses import solution, vector_course

pytestmark = pytest.mark.xdist_group("oracles")

TWICE = "def oracle(x):\n    return 2 * x\n"


def with_script(script, **keys):
    files = vector_course(**keys) | {"reference/solve/oracle.py": script}
    del files["reference/solve/oracle.cpp"]
    return files


def npz(**arrays):
    np.savez(packed := io.BytesIO(), **arrays)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("\ufeffdef solve(x, unused=1):\r\n    print(x)\r\n    return {'y': 2 * x}\r\n", "passed"),
        ("def oracle(x):\n    return 3 * x\n", "wrong_answer"),
        ("def solve(x, y, n):\n    y[:n] = 2 * x\n", "passed"),
        (
            "import numpy as np\ndef oracle(x):\n    return np.ma.masked_less(2 * abs(x) * (x > 0), 1e-30)",
            "passed",
        ),
        ("def compare(x, y):\n    assert (y == 2 * x).all()\n", "passed"),
        ("def compare(x, y):\n    assert (y == x).all(), 'not the same'\n", "wrong_answer"),
    ],
)
def test_the_script_gives_the_answer(own_course, script, verdict):
    task = own_course(with_script(script))(solution())
    assert task["verdict"] == verdict, task["summary"]


def test_sizes_may_follow_from_inputs_that_never_repeat(own_course):
    script = (
        "import numpy as np\ndef inputs():\n    return {'x': np.random.default_rng().random(777)}\n" + TWICE
    )
    course = own_course(with_script(script, cases="[{ large = {} }]"))
    # The second solution must not be held to the answer that was kept for the first.
    for same in (solution(), solution(host="// The same.")):
        assert course(same)["verdict"] == "passed"


@pytest.mark.parametrize(
    ("script", "summary"),
    [
        (
            "def half(x):\n    return x[9999]\n\ndef oracle(x):\n    return half(x)\n",
            "oracle.py:2: IndexError",
        ),
        ("\ndef oracle(x)\n", "oracle.py:2: SyntaxError"),
        (
            "\n\ndef oracle(X):\n    return X\n",
            "oracle.py:3: oracle() has a parameter X, but can be given only: n, x",
        ),
        (
            "import ctypes\ndef oracle():\n    ctypes.memset(0, 0, 1)\n",
            "oracle.py:3: Python was ended by signal 11",
        ),
        ("import absent_module\n", "oracle.py:1: ModuleNotFoundError"),
        ("def oracle(x):\n    return x[1:]\n", "oracle.py:1: in its answer, y has the shape [299]"),
        ("def oracle(x):\n    return x * float('nan')\n", "element 0 of y is NaN"),
        ("def oracle(x):\n    pass\n", 'gives no answer for "y"'),
    ],
)
def test_a_script_that_fails_leaves_the_points_open(own_course, script, summary):
    task = own_course(with_script(script))(solution())
    assert (task["verdict"], task["open_points"]) == ("not_graded", 8)
    assert summary in task["summary"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (
            'const auto y = call.expected("y"); for (long i = 0; i < 9999999; ++i) y.set(i, x[i]);',
            "the index 300",
        ),
        ("*(volatile int*)x.size = 1;", "Segmentation fault"),
        ('call.input<int>("x");', '"x" holds float, not int'),
    ],
)
def test_a_crash_in_cpp_has_its_line(own_course, code, words):
    task = own_course(vector_course(oracle=code))(solution())
    assert task["verdict"] == "not_graded"
    assert task["summary"].startswith("reference/solve/oracle.cpp:6: the oracle failed: " + words)


def test_cases_with_their_own_answers_need_no_oracle(own_course):
    cases = (
        '[{ x = [1, 2.5], y = [2, 5] }, { x = [1], y = [3] }, { data = "a.npz" }, { data = "data/b.npz" }]'
    )
    files = vector_course(cases=cases) | {
        "reference/solve/a.npz": npz(x=np.arange(6).reshape(2, 3), y=np.arange(0, 12, 2, dtype=">f8")),
        "data/b.npz": npz(x=np.ones(3), y=np.ones(3), n=3),
    }
    del files["reference/solve/oracle.cpp"]
    task = own_course(files)(solution())
    assert [case["verdict"] for case in task["cases"]] == ["passed", "wrong_answer"] * 2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"1 2 3", "a.npz: ValueError"),
        (npz(X=np.ones(3), n=3), 'no argument "X"'),
        (npz(x=np.ones(3), n=4), "shape [3]"),
    ],
    ids=["no archive", "unknown name", "wrong size"],
)
def test_a_bad_npz_file_is_named(own_course, content, words):
    task = own_course(vector_course(cases='[{ data = "a.npz" }]') | {"a.npz": content})(solution())
    assert task["verdict"] == "not_graded"
    assert task["summary"].startswith("a.npz") and words in task["summary"]


def test_64_bit_scalars_and_bools_arrive_whole(own_course):
    description = """format = 1
title = "Wide"
file = "solve.cu"
function = "solve"
points = { public = 2 }
arguments = [
  { name = "u", type = "uint64" },
  { name = "s", type = "int64" },
  { name = "flag", type = "bool" },
  { name = "y", type = "uint64", role = "output", shape = [2], pointers = "host" },
  { name = "same", type = "bool", role = "return" },
]
cases = [
  { u = 18446744073709551615, s = -9223372036854775807, flag = true },
  { u = 9007199254740993, s = 1, flag = false },
]
"""
    script = (
        "import numpy as np\ndef oracle(u, s, flag):\n    return np.array([u, s % 2**64], np.uint64), flag"
    )
    code = "bool solve(size_t u, long s, bool f, unsigned long long* y) { y[0] = u; y[1] = s; return f; }"
    task = own_course(with_script(script) | {"reference/solve/task.toml": description})({"solve.cu": code})
    assert task["verdict"] == "passed", task["summary"]
    assert task["cases"][0]["name"] == "u=18446744073709551615,s=-9223372036854775807,flag=1"
