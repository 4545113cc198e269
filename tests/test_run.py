"""`run`, on programs as they come with an nvcc command line."""

import pytest

PROJECT = {
    "src/main.cu": r"""#include <omp.h>
#include <cstdio>
#include <scale.cuh>
static __device__ int own = 1;
static __global__ void say() { printf("main %d %d\n", own, twice(offset)); }
int main(int count, char**) {
  int typed = 0, threads = 0;
  scanf("%d", &typed);
#pragma omp parallel num_threads(3) reduction(+ : threads)
  threads += 1;
  printf("%s %d %d %d %ld\n", GREETING, plain_cpp(typed), plain_c(), threads, __cplusplus);
  cudaMemcpyToSymbol(offset, &typed, sizeof typed);
  say<<<1, 1>>>();
  launch_other(count > 1 ? 5 : 4);
}""",
    "src/other.cu": r"""#include <cstdio>
#include "scale.cuh"
__device__ int offset = 3;
static __device__ int own = 2;
__device__ int twice(int x) { return 2 * x; }
static __global__ void say(int* cells) {
  cells[threadIdx.x] = 1;
  if (threadIdx.x == 0) printf("other %d %d\n", own, offset);
}
void launch_other(int threads) {
  int* cells;
  cudaMalloc(&cells, 4 * sizeof(int));
  say<<<1, threads>>>(cells);
  cudaFree(cells);
}""",
    "lib/plain.cpp": """#include <cuda_runtime.h>
#ifndef __CUDACC__
int plain_cpp(int x) { int devices; cudaGetDeviceCount(&devices); return x + devices; }
#endif""",
    "lib/old.c": "int plain_c(void) { int class = 7; return class; }",
    "include/scale.cuh": """extern __device__ int offset;
__device__ int twice(int x);
void launch_other(int threads);
int plain_cpp(int x);
extern "C" int plain_c();""",
}
COMMAND = [
    *("-O3", "-arch", "sm_60", "-o", "main", "lib/plain.cpp", "src/main.cu", "src/other.cu", "lib/old.c"),
    *(
        "-I",
        "include",
        '-DGREETING="hello there"',
        "-std=c++20",
        "-rdc=true",
        "-Xcompiler",
        "-fopenmp",
        "-lgomp",
    ),
]
LAUNCHES_ITSELF = """__global__ void child() {}
__global__ void parent() { child<<<1, 1>>>(); }
int main() { parent<<<1, 1>>>(); }"""


def test_run_passes_arguments_on_and_quotes_the_faulty_line(warpgrade, submission):
    source = """#include <cstdio>
__global__ void fill(int* x) { x[threadIdx.x] = 1; }
int main(int, char** words) {
  int* x;
  cudaMalloc(&x, 32 * sizeof(int));
  printf("%s|%s\\n", words[1], words[2]);
  fflush(stdout);
  fill<<<1, 33>>>(x);
  cudaFree(x);
}"""
    result = warpgrade("run", submission({"a.cu": source}) / "a.cu", "--", "--no-checks", "b c")
    assert result.returncode == 1
    assert result.stdout == "--no-checks|b c\n"
    assert "a.cu:2" in result.stderr and "2 | __global__ void fill" in result.stderr


def test_a_project_builds_as_with_nvcc_and_faults_name_their_file(warpgrade, submission):
    folder = submission(PROJECT)
    right = warpgrade("run", *COMMAND, cwd=folder, input="20\n")
    assert right.stdout.splitlines() == ["hello there 21 7 3 202002", "main 1 40", "other 2 20"], right.stderr
    assert right.returncode == 0
    faulty = warpgrade("run", *COMMAND, "--", "overrun", cwd=folder, input="20\n")
    assert faulty.returncode == 1
    assert "src/other.cu:7" in faulty.stderr and "7 | cells[threadIdx.x] = 1;" in faulty.stderr


def test_files_without_relocatable_code_keep_their_own_names(warpgrade, submission):
    unit = """#include <cstdio>
static __global__ void say() {{ printf("{0} %g\\n", __fdividef(1, 4)); }}
void {0}() {{ say<<<1, 1>>>(); }}
"""
    files = {"a.cu": unit.format("a") + "void b(); int main() { a(), b(); }", "b.cu": unit.format("b")}
    folder = submission(files)
    result = warpgrade("run", "--use_fast_math", "a.cu", "b.cu", cwd=folder)
    assert (result.stdout, result.returncode) == ("a 0.25\nb 0.25\n", 0), result.stderr
    alone = warpgrade("run", "a.cu", cwd=folder)
    assert alone.returncode == 1 and "b() is declared, but defined nowhere" in alone.stderr


@pytest.mark.parametrize(
    ("files", "words", "code", "message"),
    [
        ({"a.cu": "int main() {}", "b.cpp": "\nint f() { return x; }"}, [], 1, "b.cpp:2"),
        ({"a.cu": "int main() {}"}, ["--no-such-flag"], 2, "no-such-flag"),
        (
            {"a.cu": "__device__ int f();\n__global__ void k() { f(); }\nint main() { k<<<1, 1>>>(); }"},
            ["-rdc=true"],
            1,
            "f() is declared, but defined nowhere",
        ),
        ({"a.cu": LAUNCHES_ITSELF}, [], 2, "dynamic parallelism"),
        ({"a.cu": LAUNCHES_ITSELF}, ["-rdc=true", "-lcudadevrt"], 2, "dynamic parallelism"),
    ],
)
@pytest.mark.long(except_every=4)
def test_what_cannot_be_built_says_why(warpgrade, submission, files, words, code, message):
    result = warpgrade("run", *files, *words, cwd=submission(files))
    assert result.returncode == code and message in " ".join(result.stderr.split()), result.stderr


def test_the_assignment_gives_the_whole_target_and_its_rules(warpgrade, submission):
    source = r"""#include <cstdio>
__global__ void race(int* cell) { *cell = threadIdx.x; }
int main() {
  cudaDeviceProp p;
  cudaGetDeviceProperties(&p, 0);
  printf("%d%d %d %zu %zu", p.major, p.minor, p.multiProcessorCount,
         p.totalGlobalMem >> 20, p.sharedMemPerBlockOptin >> 10);
  int* cell;
  cudaMalloc(&cell, 4), race<<<1, 64>>>(cell), cudaFree(cell);
}"""
    settings = """[target]
architecture = 86
multiprocessors = 28
memory_mib = 512
shared_kib = 99
[rules]
advice = ["race"]
"""
    folder = submission({"a.cu": source, "assignment.toml": settings})
    result = warpgrade("run", "a.cu", cwd=folder)
    assert (result.stdout, result.returncode) == ("86 28 512 99", 0), result.stderr
    assert "a.cu:2" in result.stderr
