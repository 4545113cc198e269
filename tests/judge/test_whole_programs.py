"""kind = "program": a main() of the student's own, with its command line, streams and files."""

import pytest

from warpgrade import assignment
from warpgrade.grading import Grader, Options

pytestmark = pytest.mark.xdist_group("whole programs")

# Its first argument says how it ends.
PROGRAM = """#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <unistd.h>
std::ofstream late("late.txt");
__global__ void third(float* x, int at) { x[at] /= 3; }
int visible_words;  // Of the real command line, which other runs may be able to read.
__attribute__((constructor)) void count_them(int count) { visible_words = count; }
int main(int argc, char** argv) {
  if (visible_words != 1 || argc != 3 || argv[3]) return 4;
  float* x;
  cudaMallocManaged(&x, sizeof(float));
  if (scanf("%f", x) != 1) return 3;
  third<<<1, 1>>>(x, argv[1][0] == 'o');
  cudaDeviceSynchronize();
  printf("Took %d ms\\nthird = %.4f\\n", getpid(), *x);
  late << argv[2];
  cudaFree(x);
  if (argv[1][0] == 'e') exit(0);
  if (argv[1][0] == 'l') symlink("/etc/passwd", "link.txt");
  if (argv[1][0] == 'q') fflush(stdout), _exit(0);
  while (argv[1][0] == 'h') sleep(1);
}
"""
TASK = """format = 1
title = "A third"
kind = "program"
file = "third.cu"
points = { public = 8 }
args = ["return", "word"]
tolerance = { absolute = 1e-3 }
outputs = [{ name = "stdout", ignore = ["Took *"] }]
"""
CASES = {
    'stdin = "1", stdout = "third=0.333"': "",
    'stdin = { file = "one.txt" }, stdout = "third = 0.335"': "line 2: found 0.3333, expected 0.335 within",
    'stdin = "3", args = ["exit", "a b"], expected = { "late.txt" = { text = "a b" } }': "",
    'stdin = "3", args = ["quick", ""], stdout = "third = 1"': "",
    'stdin = "3", args = ["link", ""], expected = { "link.txt" = "one.txt" }': "wrote no file link.txt",
    'stdin = "none", stdout = ""': "the program exited with status 3",
    'stdin = "3", args = ["outside", ""], stdout = "third = 3"': "out of bounds",
    'stdin = "3", args = ["hang", ""], stdout = "third = 1"': "the program did not end in time",
}


def course(description, seconds=0.5, **files):
    settings = f'format = 1\ntitle = "Programs"\ntasks = ["third"]\nlimits.host_seconds = {seconds}'
    own = {f"reference/third/{name.replace('_', '.')}": text for name, text in files.items()}
    return {
        "assignment.toml": settings,
        "reference/third/task.toml": TASK + description,
        "one.txt": "1\r\n",
    } | own


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_each_case_is_a_run_of_its_own(own_course, device):
    cases = "cases = [" + ", ".join(f"{{ {case} }}" for case in CASES) + "]"
    task = own_course(course(cases, 0.5 if device == "cpu" else 5))({"third.cu": PROGRAM}, device=device)
    for case, detail in zip(task["cases"], CASES.values(), strict=True):
        assert (case["verdict"] == "passed") == (detail == ""), case
        assert detail in case["detail"].replace("out-of-bounds", "out of bounds")


@pytest.mark.parametrize(
    ("staffs", "own_main"),
    [
        ("int third();", "int main() {}"),
        ('#include "third.cu"', "int main(int, char**) { return 1; }"),
        ('#include "third.cu"', "int main() { return 1; }"),
    ],
    ids=["linked", "included", "included, with other parameters"],
)
@pytest.mark.long(except_every=3)
def test_a_students_leftover_main_gives_way_to_the_provided_one(own_course, staffs, own_main):
    main = f'#include <cstdio>\n{staffs}\nint main(int, char**) {{ printf("%d", third()); }}'
    third = "int third() { return 3; }\n"
    files = course('provided = ["main.cu"]\ncases = [{ stdout = "3" }]', main_cu=main, third_cu=third)
    assert own_course(files)({"third.cu": third + own_main})["verdict"] == "passed"


def test_verify_asks_for_a_budget_that_slower_solutions_fit(submission):
    program = """#include <cstdio>
    __global__ void count(volatile int* n) { while (*n < 2000000) *n = *n + 1; }
    int main() {
      int* n; cudaMallocManaged(&n, 4); *n = 0; count<<<1, 1>>>(n); cudaDeviceSynchronize(); puts("3");
    }"""

    def short_at(keys):
        folder = submission(course(keys + 'cases = [{ stdout = "3", name = "long" }]', third_cu=program))
        return list(
            Grader(assignment.load(folder)).ask("tolerance", Options())["tasks"][0]["short_of_budget_at"]
        )

    assert short_at("") == ["long"]
    assert short_at('instruction_budget = "1e9"\n') == []


CPP = """#include <cstdlib>
#include <string>
#include <warpgrade/oracle.hpp>
void warpgrade::oracle(Call& call) {
  const double number = std::atof(call.input<char>("stdin").data);
  call.expect_text("stdout", ("third = " + std::to_string(number / 3)).c_str());
}
void warpgrade::compare(Call& call) {
  if (call.integer("n") == 9 && call.actual<char>("late.txt").size == 4)
    call.reject("late.txt", 0, "too long");
}
"""
PYTHON = """def oracle(stdin):
    return f"third = {float(stdin) / 3}"
def compare(n, written):
    return "late.txt: too long" if n == 9 and len(written["late.txt"]) == 4 else None
"""


@pytest.mark.parametrize("files", [{"oracle_cpp": CPP}, {"oracle_py": PYTHON}], ids=["C++", "Python"])
def test_the_oracle_gives_and_judges_outputs(own_course, files):
    description = """arguments = [{ name = "n", type = "int" }]
cases = [{ n = 2, stdin = "{n}", large = { n = 700 } }, { n = 9, stdin = "{n}" }]
"""
    task = own_course(course(description, **files))({"third.cu": PROGRAM})
    assert [case["detail"] for case in task["cases"]] == ["", "late.txt: too long"]


def test_a_program_needs_its_main(own_course):
    task = own_course(course('cases = [{ stdout = "" }]'))({"third.cu": "void Main() {}"})
    assert (task["verdict"], task["summary"]) == ("compile_error", "this program has no main()")
