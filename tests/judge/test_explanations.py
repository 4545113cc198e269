"""Everyday slips, each made in a right solution. The first finding must name the cause, at its line."""

import contextlib
import functools
import os
import subprocess

import pytest

NAIVE = """__global__ void product(const float* A, const float* B, float* C, int M, int N, int K) {
  const int r = blockIdx.y * 16 + threadIdx.y, c = blockIdx.x * 16 + threadIdx.x;
  if (r >= M || c >= N) return;
  float total = 0;
  for (int k = 0; k < K; ++k) {
    const float left = A[r * K + k];
    const float right = B[k * N + c];
    total += left * right;
  }
  C[r * N + c] = total;
}
void sgemm_naive(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<dim3((N + 15) / 16, (M + 15) / 16), dim3(16, 16)>>>(A, B, C, M, N, K);
}"""
TILED = """constexpr int T = 16;
__global__ void product(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float left[T][T];
  __shared__ float right[T][T];
  const int x = threadIdx.x, y = threadIdx.y, r = blockIdx.y * T + y, c = blockIdx.x * T + x;
  float total = 0;
  for (int t = 0; t < (K + T - 1) / T; ++t) {
    left[y][x] = r < M && t * T + x < K ? A[r * K + t * T + x] : 0;
    right[y][x] = c < N && t * T + y < K ? B[(t * T + y) * N + c] : 0;
    __syncthreads();
    for (int k = 0; k < T; ++k) total += left[y][k] * right[k][x];
    __syncthreads();  // before the next tile
  }
  if (r < M && c < N) C[r * N + c] = total;
}
void sgemm_tiled(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<dim3((N + T - 1) / T, (M + T - 1) / T), dim3(T, T), 2048>>>(A, B, C, M, N, K);
}"""
RMM = """__global__ void reduced(const int* a, const int* b, int* c, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n / 2 || y >= n / 2) return;
  for (int k = 0; k < n; ++k)
    c[y * n / 2 + x] += (a[2 * y * n + k] + a[2 * y * n + n + k]) * (b[k * n + 2 * x] + b[k * n + 2 * x + 1]);
}
void gpuThread(int N, int* matA, int* matB, int* output) {
  int *a, *b, *c, blocks = (N + 15) / 16;
  cudaMalloc(&a, 4 * N * N);
  cudaMalloc(&b, 4 * N * N), cudaMalloc(&c, N * N);
  cudaMemcpy(a, matA, 4 * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(b, matB, 4 * N * N, cudaMemcpyHostToDevice);
  cudaMemset(c, 0, N * N);
  reduced<<<dim3(blocks, blocks), dim3(8, 8)>>>(a, b, c, N);
  cudaMemcpy(output, c, N * N, cudaMemcpyDeviceToHost);
  cudaFree(a), cudaFree(b), cudaFree(c);
}"""
HGEMM = """#include <mma.h>
using namespace nvcuda::wmma;
__global__ void product(const half* A, const half* B, float* C, int N, int K) {
  fragment<matrix_a, 16, 16, 16, half, row_major> a; fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> sum; fill_fragment(sum, 0);
  for (int k = 0; k < K; k += 16) {
    load_matrix_sync(a, A + blockIdx.y * 16 * K + k, K);
    load_matrix_sync(b, B + k * N + blockIdx.x * 16, N);
    mma_sync(sum, a, b, sum);
  }
  store_matrix_sync(C + blockIdx.y * 16 * N + blockIdx.x * 16, sum, N, mem_row_major);
}
void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 16, M / 16), 32>>>(A, B, C, N, K);
}"""
CONVOLVE = """__constant__ float weights[81];
__global__ void smooth(const float* image, float* out, int rows, int columns, int radius) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y, side = 2 * radius + 1;
  float sum = 0;
  for (int tap = 0; tap < side * side; ++tap) {
    const int r = y + tap / side - radius, c = x + tap % side - radius;
    const float pixel = r >= 0 && r < rows && c >= 0 && c < columns ? image[r * columns + c] : 0;
    sum += weights[tap] * pixel;
  }
  if (x < columns) out[y * columns + x] = sum;
}
void convolve(const float* image, const float* filter, float* out, int rows, int columns, int radius) {
  cudaMemcpyToSymbol(weights, filter, 4 * (2 * radius + 1) * (2 * radius + 1), 0, cudaMemcpyDeviceToDevice);
  smooth<<<dim3((columns + 31) / 32, rows), 32>>>(image, out, rows, columns, radius);
}"""
SCAN = """__global__ void add_up(unsigned* x, unsigned* sums, int n) {
  for (unsigned i = 0, sum = 0; i < n; ++i) sums[i] = sum += x[i];
}
void prefix_scan(unsigned* x, int n) {
  unsigned* sums;
  cudaMalloc(&sums, 4 * n);
  add_up<<<1, 1>>>(x, sums, n);
  cudaMemcpy(x, sums, 4 * n, cudaMemcpyDeviceToDevice);
  cudaFree(sums);
}"""
HISTOGRAM = """__global__ void count(const unsigned char* bytes, unsigned* counts, int n) {
  __shared__ unsigned own[256];
  const int i = blockIdx.x * 256 + threadIdx.x;
  own[threadIdx.x] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}
void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  cudaMemset(counts, 0, 1024);
  count<<<(n + 255) / 256, 256>>>(bytes, counts, n);
}"""
REDUCE = """__global__ void add(const float* x, float* total, int n) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  float sum = i < n ? x[i] : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (i % 32 == 0) atomicAdd(total, sum);
}
void reduce_sum(const float* x, float* total, int n) {
  cudaMemset(total, 0, 4);
  add<<<(n + 63) / 64, 64>>>(x, total, n);
}"""
PRIMITIVES = {
    "reduce_sum": ("reduce_sum.cu", REDUCE),
    "histogram": ("histogram.cu", HISTOGRAM),
    "convolve": ("convolve.cu", CONVOLVE),
    "prefix_scan": ("prefix_scan.cu", SCAN),
}
RIGHT = PRIMITIVES | {
    "hgemm": ("hgemm.cu", HGEMM),
    "sgemm_naive": ("sgemm_naive.cu", NAIVE),
    "sgemm_tiled": ("sgemm_tiled.cu", TILED),
    "rmm": ("gpu_thread.h", RMM),
}
DYNAMIC = {
    "__shared__ float left[T][T]": "extern __shared__ float left[][T]",
    "__shared__ float right[T][T]": "extern __shared__ float right[][T]",
}
# For each task: the edits, the line, and parts of the message or its notes.
SLIPS = {
    "sgemm_naive": {
        "transposed": (
            {"A[r * K + k]": "A[k * M + r]"},
            6,
            "A is read transposed",
            "should depend on A[2][0..6]",
        ),
        "row_length": ({"B[k * N + c]": "B[k * M + c]"}, 7, "row length of M, not N", "only when M != N"),
        "stored_transposed": ({"C[r * N + c]": "C[c * M + r]"}, 10, "are stored transposed"),
        "first_term": ({"int k = 0": "int k = 1"}, 6, "the first term is missing"),
        "last_term": ({"k < K": "k < K - 1"}, 6, "the last term is missing"),
        "term_too_many": ({"k < K": "k <= K"}, 6, "one term too many"),
        "assigned": ({"total +=": "total ="}, 8, "only the last of the 7 terms is kept"),
        "shifted": (
            {"k * N + c]": "k * N + min(c + 1, N - 1)]"},
            7,
            "B is read shifted forward by 1 element",
        ),
        "scaled": ({"total +=": "total -="}, 8, "-1 times what it should be"),
        "scaled_at_the_store": ({"] = total;": "] = total / 3;"}, 10, "it is 1/3 times"),
        "ceil_of_integers": ({"(N + 15) / 16": "ceil(N / 16)"}, 13, "has already rounded down"),
        "whole_numbers": ({"float total": "int total"}, 8, "rounded to whole numbers"),
        "wrong_operator": (
            {"left * right": "left + right"},
            8,
            "right elements, but they are combined wrongly",
        ),
        "nothing_launched": ({"  product<<<": "  if (K < 100) product<<<"}, 0, "no kernel was launched"),
        "turned_grid": (
            {"(N + 15) / 16, (M + 15) / 16": "(M + 15) / 16, (N + 15) / 16"},
            13,
            "x and y seem swapped",
        ),
        "guard_with_and": ({"r >= M || c": "r >= M && c"}, 3, "only one of its two indices"),
        "guard_with_or": (
            {"(r >= M || c >= N) return;": "(r < M || c < N) {", "= total;": "= total; }"},
            3,
            "only one of its two",
        ),
        "operand_left_out": ({"left * right": "left"}, 13, "B is left out of the result"),
        "swapped_launch": (
            {"dim3((N + 15) / 16, (M + 15) / 16), dim3(16, 16)": "dim3(16, 16), dim3(N / 2, M / 2)"},
            13,
            "seem swapped",
            "a block has no threads",
            "1024 threads in all",
        ),
    },
    "sgemm_tiled": {
        "last_tile": (
            {"(K + T - 1) / T": "K / T"},
            8,
            "partial tile is missing",
            "K is not a multiple of 16",
        ),
        "first_tile_only": ({"++t": "t += T"}, 8, "only the first 16 of the 35 terms", "only when K > 16"),
        "sum_reset": ({"    for (int k": "    total = 0; for (int k"}, 11, "only the last tile is kept"),
        "tile_transposed": (
            {"right[k][x]": "right[x][k]"},
            9,
            "B is read transposed",
            "its tile in shared memory",
        ),
        "launch_values_swapped": (
            {"<<<dim3": "<<<256, dim3", ", dim3(T, T)": ""},
            17,
            "seem swapped",
        ),
        "early_return": (
            {"float total = 0;": "float total = 0; if (c >= N) return;"},
            6,
            "threads return here",
        ),
        "dynamic_arrays": (DYNAMIC, 3, "left and right start at one address"),
        "dynamic_arrays_outside": (
            {
                "__shared__ float left[T][T];": "",
                "__shared__ float right[T][T];": "",
                "T = 16;": "T = 16; extern __shared__ float left[][T], right[][T];",
            },
            1,
            "left and right start at one address",
        ),
        "pointers_to_one_array": (
            {
                "__shared__ float left[T][T]": "extern __shared__ float pool[]; float* left = pool",
                "__shared__ float right[T][T]": "float* right = (float*)pool",
                "[y][x]": "[y * T + x]",
                "[y][k]": "[y * T + k]",
                "[k][x]": "[k * T + x]",
            },
            3,
            "left and right start at one address",
        ),
        "parts_overlap": (
            {
                "__shared__ float left[T][T]": "extern __shared__ float pool[]; float* left = pool",
                "__shared__ float right[T][T]": "float* right = pool + T",
                "[y][x]": "[y * T + x]",
                "[y][k]": "[y * T + k]",
                "[k][x]": "[k * T + x]",
            },
            8,
            "different parts of pool, and these overlap",
        ),
        "edge_not_filled": (
            {
                "left[y][x] = r < M && t * T + x < K ?": "if (r < M && t * T + x < K) left[y][x] =",
                "T + x] : 0;": "T + x];",
            },
            8,
            "skips this store",
            "stores zero",
        ),
        "tile_overrun": ({"k < T;": "k <= T;"}, 11, "one term too many"),
        "unset_pointer": (
            {
                "float right[T][T]": "float* right",
                "right[y][x]": "right[y * T + x]",
                "right[k][x]": "right[k * T + x]",
            },
            4,
            "right is used, but was never set",
        ),
        "flat_block": ({"dim3(T, T)": "(T, T)"}, 5, "launched with blocks of 16 x 1 threads"),
        "two_writers": (
            {"    right[y][x] =": "    right[x][y] = 1; left[x][y] ="},
            8,
            "Two threads write this element",
        ),
        "race_stays_a_race": ({"__syncthreads();  // before": "//"}, 8, "race on shared memory left[", "]["),
    },
    "rmm": {
        "short_allocation": ({"&a, 4 * N": "&a, N"}, 9, "this allocation has 16 bytes", "not elements"),
        "short_upload": ({"matB, 4 * N": "matB, N"}, 12, "copies only 16 of the 64 bytes of matB"),
        "short_download": ({"output, c, N * N": "output, c, N * N / 4"}, 15, "copies only 4 of the 16 bytes"),
        "short_memset": ({"c, 0, N * N": "c, 0, N * N / 4"}, 13, "clears only 4 of the 16 bytes"),
        "swapped_memset": (
            {"c, 0, N * N": "c, N * N, 0"},
            13,
            "clears only 0 of",
            "value comes before the size",
        ),
        "copied_twice": ({"b, matB": "b, matA"}, 12, "matA is copied to the device twice, and matB is never"),
        "copied_over": ({"b, matB": "a, matB"}, 12, "matB is copied over matA"),
        "term_missing_in_a_later_kernel": (
            {
                "int k = 0": "int k = 1",
                "void gpuThread": "__global__ void stage(const int* from, int* to) {"
                " to[blockIdx.x] = from[blockIdx.x]; } void gpuThread",
                "  reduced<<<": "  int* d; cudaMalloc(&d, 4 * N * N); stage<<<N * N, 1>>>(a, d); reduced<<<",
                "(a, b, c, N)": "(d, b, c, N)",
            },
            5,
            "the first term is missing",
        ),
        "refused_copy": ({"a, matA,": "matA, a,"}, 11, "needs a destination in device memory"),
        "no_download": ({"  cudaMemcpy(output": "  // (output"}, 0, "no result was copied back into output"),
        "costliest_first": (
            {"  cudaMemset": "  //", "(N + 15) / 16": "N / 16"},
            5,
            "before anything was written",
            "allocated here",
        ),
        "null_argument": (
            {"int *a,": "int *a = nullptr,", "cudaMalloc(&a, 4 * N * N);": "", "cudaMemcpy(a, matA": "// "},
            14,
            "reduced is launched with a null pointer for a",
        ),
        "output_never_allocated": (
            {"*c, blocks": "*c = nullptr, blocks", ", cudaMalloc(&c, N * N)": "", "cudaMemset": "// "},
            14,
            "null pointer for c",
        ),
        "shifted_into_the_next_part": (
            {
                "&a, 4 * N * N": "&a, 5 * N * N",
                "cudaMalloc(&c, N * N)": "c = a + N * N",
                "a[2 * y * n + k]": "a[2 * y * n + 2 * n + k]",
            },
            5,
            "matA is read shifted forward by 1 row",
        ),
    },
    "hgemm": {
        "row_length": ({"* 16, N);": "* 16, K);"}, 8, "row length of K, not N"),
        "column_major": (
            {
                "row_major> b": "col_major> b",
                "B + k * N + blockIdx.x * 16, N": "B + blockIdx.x * 16 * K + k, K",
            },
            8,
            "B is read transposed",
            "row_major, not col_major",
        ),
        "turned_grid": (
            {
                "N / 16, M / 16": "M / 16, N / 16",
                "C, int N, int K) {": "C, int M, int N, int K) {"
                " if (blockIdx.x * 16 >= N || blockIdx.y * 16 >= M) return;",
                "C, N, K)": "C, M, N, K)",
            },
            14,
            "x and y seem swapped",
        ),
        "blocks_of_one_thread": ({"dim3(N / 16, M / 16), 32": "32, 1"}, 14, "seem swapped"),
    },
    "convolve": {
        "window_not_centred": (
            {"/ side - radius": "/ side", "% side - radius": "% side"},
            7,
            "image is read shifted forward by 4 rows and 4 columns",
        ),
        "row_length": ({"r * columns + c": "r * rows + c"}, 7, "row length of rows, not columns"),
        "plain_copy_to_symbol": (
            {"cudaMemcpyToSymbol": "cudaMemcpy", ", 0, cuda": ", cuda"},
            13,
            "needs cudaMemcpyToSymbol",
        ),
        "short_copy_to_symbol": ({"filter, 4 * ": "filter, "}, 13, "only 81 of the 324 bytes of filter"),
    },
    "histogram": {
        "return_before_the_flush": ({"if (i < n)": "if (i >= n) return;"}, 6, "threads return here"),
        "grid_rounds_down": ({"(n + 255) / 256": "n / 256"}, 12, "the grid is rounded down"),
        "plain_increment": ({"atomicAdd(&own[bytes[i]], 1)": "own[bytes[i]]++"}, 6, "Use atomicAdd"),
        "size_of_a_pointer": ({"0, 1024": "0, sizeof counts"}, 11, "sizeof of a pointer is 8"),
        "unset_pointer": ({"unsigned own[256]": "unsigned* own"}, 2, "own is used, but was never set"),
    },
    "reduce_sum": {
        "grid_rounds_down": ({"(n + 63) / 64": "n / 64"}, 9, "the grid is rounded down", "needs a guard"),
    },
    "prefix_scan": {
        "count_for_a_size": ({"&sums, 4 * n": "&sums, 96"}, 6, "96 bytes, which is too little"),
        "short_scratch_allocation": ({"&sums, 4 * n": "&sums, n"}, 6, "counts bytes, not elements"),
        "short_copy_back": ({"sums, 4 * n, cuda": "sums, n, cuda"}, 8, "copies only", "not elements"),
        "exclusive": ({"= sum += x[i]": "= sum, sum += x[i]"}, 2, "each result is that of a neighbour"),
    },
}


def slipped(task, edits):
    file, source = RIGHT[task]
    for old, new in edits.items():
        assert old in source
        source = source.replace(old, new)
    return {file: source}


@pytest.mark.parametrize(("task", "slip"), [(task, slip) for task in SLIPS for slip in SLIPS[task]])
@pytest.mark.long(except_every=6)
def test_the_first_finding_names_the_cause(grade, submission, small_sizes, root, task, slip):
    edits, line, *parts = SLIPS[task][slip]
    folder = submission(slipped(task, edits))
    course = ("--quick", "--assignment", root / "examples/primitives") if task in PRIMITIVES else small_sizes
    (graded,) = grade(folder, "--task", task, "--runtime", "none", *course)["tasks"]

    first = graded["findings"][0]
    said = " ".join([first["message"], first["cure"], *(note["text"] for note in first["notes"])])
    assert [part for part in parts if part not in said] == [], said
    assert (first["line"], first["severity"], first["symptom"]) == (line, "error", False)
    assert all(finding["cure"] == "" for finding in graded["findings"] if finding["symptom"])


@pytest.mark.long
def test_a_busy_machine_explains_as_much(grade, submission, small_sizes):
    edits, _, cause, _ = SLIPS["sgemm_tiled"]["last_tile"]
    one_core = functools.partial(os.sched_setaffinity, 0, {min(os.sched_getaffinity(0))})
    folder = submission(slipped("sgemm_tiled", edits))
    words = (folder, "--task", "sgemm_tiled", "--runtime", "none", *small_sizes)
    grade(*words, "--seed", 1)  # Compiles at full speed.
    with contextlib.ExitStack() as stack:
        for _ in range(6):
            hog = subprocess.Popen(
                ["sh", "-c", "while :; do :; done"], preexec_fn=one_core, start_new_session=True
            )
            stack.callback(stack.enter_context(hog).kill)
        (graded,) = grade(*words, "--seed", 2, preexec_fn=one_core)["tasks"]
    assert cause in graded["findings"][0]["message"]


def test_a_cause_leaves_the_verdict_as_it_was(grade, submission, small_sizes):
    folder = submission(slipped("rmm", {"cudaMemcpyDeviceToHost": "cudaMemcpyHostToDevice"}))
    (graded,) = grade(folder, "--task", "rmm", *small_sizes)["tasks"]
    assert graded["verdict"] == "wrong_answer"
    assert [(each["kind"], each["symptom"]) for each in graded["findings"]] == [
        ("api_error", False),
        ("unwritten_output", True),
    ]


def test_an_index_that_leaves_its_part_of_scratch_memory_is_not_told_to_get_a_barrier(
    grade, submission, root
):
    source = """__global__ void pass_on(const unsigned* ones, unsigned* sums, int n) {
      unsigned sum = 1;
      for (int k = 0; k <= n; ++k)
        sum += ones[k];
      sums[threadIdx.x] = sum;
    }
    void prefix_scan(unsigned* x, int n) {
      unsigned* pool;
      cudaMalloc(&pool, 4 * (n + 2)), cudaMemset(pool, 0, 4 * (n + 2));
      pass_on<<<1, 2>>>(pool, pool + n, n);
    }"""
    words = "--task", "prefix_scan", "--quick", "--assignment", root / "examples/primitives"
    first = grade(submission({"prefix_scan.cu": source}), *words)["tasks"][0]["findings"][0]
    assert (first["kind"], first["line"]) == ("race", 4)
    assert "into ones leaves its part of the allocation and enters that of sums" in first["message"]
    assert "loop at line 3" in first["cure"] and "__syncthreads" not in first["cure"]


def test_parts_of_an_allocation_are_also_known_from_the_copies(grade, submission, small_sizes):
    source = """__global__ void reduced(int* pool, int n) {
      const int *a = pool, *b = a + n * n, x = threadIdx.x, y = blockIdx.x;
      int *c = pool + 2 * n * n, sum = 0;
      for (int k = 1; k <= n; ++k)
        sum += a[2 * y * n + k] * b[k * n + 2 * x];
      c[y * n / 2 + x] = sum;
    }
    void gpuThread(int N, int* matA, int* matB, int* output) {
      int* pool;
      cudaMalloc(&pool, 12 * N * N), cudaMemset(pool, 0, 12 * N * N);
      cudaMemcpy(pool, matA, 4 * N * N, cudaMemcpyHostToDevice);
      cudaMemcpy(pool + N * N, matB, 4 * N * N, cudaMemcpyHostToDevice);
      reduced<<<N / 2, N / 2>>>(pool, N);
      cudaMemcpy(output, pool + 2 * N * N, N * N, cudaMemcpyDeviceToHost);
    }"""
    (graded,) = grade(submission({"gpu_thread.h": source}), "--task", "rmm", "--quick", *small_sizes)["tasks"]
    race = next(each for each in graded["findings"] if each["kind"] == "race")
    assert race["line"] == 5
    assert "left its part" in race["cure"] and "__syncthreads" not in race["cure"]


def test_a_condition_of_failure_is_not_stated_when_a_smaller_size_refutes_it(grade, submission, root):
    (reference,) = (root / "examples/primitives/reference/convolve").glob("*.cu")
    source = reference.read_text().replace("void convolve(", "void whole_tiles(")
    source += """void convolve(const float* image, const float* filter, float* out, int h, int w, int r) {
      if (h % 8 == 0 && w % 32 == 0) whole_tiles(image, filter, out, h, w, r);
    }"""
    words = "--task", "convolve", "--quick", "--assignment", root / "examples/primitives"
    (graded,) = grade(submission({"convolve.cu": source}), *words)["tasks"]
    assert graded["verdict"] == "wrong_answer"
    assert "not a multiple of" not in str(graded["findings"])


def test_a_program_that_exits_is_not_told_to_free_its_memory(grade, submission, small_sizes):
    folder = submission(slipped("rmm", {"  cudaMemset": "  exit(1); cudaMemset"}))
    (graded,) = grade(folder, "--task", "rmm", "--runtime", "none", *small_sizes)["tasks"]
    assert [each["kind"] for each in graded["findings"]] == ["early_exit"]


def test_a_guarded_access_is_not_told_to_get_a_guard(grade, submission, small_sizes):
    folder = submission(slipped("sgemm_naive", {"r >= M": "r > M"}))
    (graded,) = grade(folder, "--task", "sgemm_naive", "--runtime", "none", *small_sizes)["tasks"]
    first = graded["findings"][0]
    assert "A[1][0] of 1 x 1" in first["message"]
    assert "Guard" not in first["cure"] and "gets past" in first["cure"]


def test_a_sum_that_every_thread_adds_is_called_scaled(grade, submission, root):
    source = """__global__ void add(const float* x, float* total, int n) {
      float sum = 0;
      for (int i = 0; i < n; ++i) sum += x[i];
      atomicAdd(total, sum);
    }
    void reduce_sum(const float* x, float* total, int n) {
      cudaMemset(total, 0, 4); add<<<1, 4>>>(x, total, n);
    }"""
    words = "--task", "reduce_sum", "--quick", "--assignment", root / "examples/primitives"
    first = grade(submission({"reduce_sum.cu": source}), *words)["tasks"][0]["findings"][0]
    assert (first["line"], first["message"]) == (4, "total is scaled: it is 4 times what it should be")


def test_a_macro_that_breaks_a_library_is_named(grade, submission, small_sizes):
    source = "#define first 1\n#include <map>\n" + NAIVE
    (graded,) = grade(submission({"sgemm_naive.cu": source}), "--task", "sgemm_naive", *small_sizes)["tasks"]
    assert graded["findings"][0]["line"] == 1
    assert graded["findings"][0]["message"].startswith("the macro first breaks the library header")


def test_one_case_shows_its_values_and_all_that_was_printed(warpgrade, grade, submission):
    edits = {"k < K": "k < K - 1", "  C[r": '  printf("at %d %d\\n", r, c);\n  C[r'}
    folder = submission(
        {"sgemm_naive.cu": "#include <cstdio>\n" + slipped("sgemm_naive", edits)["sgemm_naive.cu"]}
    )
    (graded,) = grade(folder, "--task", "sgemm_naive", "--case", "M=4,N=5,K=3")["tasks"]

    (case,) = graded["cases"]
    a, b, result, expected = ([list(map(int, row)) for row in table["rows"]] for table in case["values"])
    for table, terms in ((expected, 3), (result, 2)):
        assert table == [[sum(a[r][k] * b[k][c] for k in range(terms)) for c in range(5)] for r in range(4)]
    shown = warpgrade("grade", folder, "--task", "sgemm_naive", "--case", "4x5x3", "--device", "cpu").stdout
    assert any("A (4 x 3)" in line and "C, expected (4 x 5)" in line for line in shown.splitlines())
    assert shown.count("  at ") >= 20 and f"{result[3][4]}*" in shown


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--task", "rmm", "--case", "12"], "N must be a power of two"),
        (["--task", "sgemm_naive", "--case", "3x5"], "it takes 3 values"),
        (["--task", "sgemm_naive", "--case", "99999x99999x9999"], "8 GiB"),
        (["--case", "3x5x7"], "Name the task"),
    ],
)
def test_a_case_that_cannot_be_says_why(warpgrade, words, message):
    result = warpgrade("grade", "reference", *words)
    assert result.returncode == 2 and message in result.stderr, result.stderr
