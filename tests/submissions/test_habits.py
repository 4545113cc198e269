"""What real students do in the `gpuThread` assignment. Each habit is an edit of one plain solution."""

import pytest

PLAIN = """\
__global__ void product(int n, const unsigned *a, const unsigned *b, unsigned *out) {
  int c = blockIdx.x * 16 + threadIdx.x, r = blockIdx.y * 16 + threadIdx.y;
  if (r >= n / 2 || c >= n / 2) return;
  unsigned sum = 0;
  for (int k = 0; k < n; ++k)
    sum += (a[2 * r * n + k] + a[(2 * r + 1) * n + k]) * (b[k * n + 2 * c] + b[k * n + 2 * c + 1]);
  out[r * (n / 2) + c] = sum;
}

void gpuThread(int N, int *matA, int *matB, int *output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *a, *b, *out;
  cudaMalloc(&a, bytes);
  cudaMalloc(&b, bytes);
  cudaMalloc(&out, bytes / 4);
  cudaMemcpy(a, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b, matB, bytes, cudaMemcpyHostToDevice);
  int blocks = (N / 2 + 15) / 16;
  product<<<dim3(blocks, blocks), dim3(16, 16)>>>(N, a, b, out);
  cudaMemcpy(output, out, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a); cudaFree(b); cudaFree(out);
}
"""
FREES = "cudaFree(a); cudaFree(b); cudaFree(out);"


def edited(*edits):
    source = PLAIN
    for old, new in edits:
        assert old in source
        source = source.replace(old, new, 1)
    return source


@pytest.fixture
def graded(grade, submission, small_sizes):
    def call(source, name="gpu_thread.h"):
        return grade(submission({name: source}), "--task", "rmm", "--runtime", "none", *small_sizes)["tasks"][
            0
        ]

    return call


def quoted(task, kind, severity):
    """The source lines that findings of this kind name."""
    found = [each for each in task["findings"] if (each["kind"], each["severity"]) == (kind, severity)]
    return "\n".join(place["source"] for each in found for place in (each, *each["notes"]))


@pytest.mark.parametrize(
    ("edit", "hint"),
    [
        (("__global__", "_global_"), "__global__"),
        (("gpuThread", "gputhread"), "void gpuThread(int N, int *matA, int *matB, int *output)"),
        (("  unsigned sum", "\u00a0\u00a0unsigned sum"), "space"),
    ],
    ids=["single_underscores", "misspelt_function", "non_ascii_spaces"],
)
def test_a_compile_error_comes_with_its_cause(graded, edit, hint):
    task = graded(edited(edit))
    assert task["verdict"] == "compile_error"
    assert any(hint in each["message"] + each["cure"] for each in task["findings"]), task["findings"]


def test_harmless_habits_pass_together(graded):
    source = edited(
        ("  size_t bytes", "  auto start = chrono::steady_clock::now();\n  assert(N > 0);\n  size_t bytes"),
        ("  cudaMemcpy(output", "  cudaThreadSynchronize();\n  cudaMemcpy(output"),
        (FREES, 'cout << "took " << (chrono::steady_clock::now() - start).count() << endl; matA[0] = 0;'),
    )
    source += "int main() { ifstream unused; return 3; }\n"
    task = graded(source.replace("\n", "\r\n"), "PartB/header/gpu_thread.h")
    assert task["verdict"] == "passed", task["summary"]
    assert task["cases"][0]["output"].startswith("took ")
    assert "cudaMalloc" in quoted(task, "leak", "advice")


def test_calls_that_cuda_13_dropped_still_work(graded):
    older_calls = """
      cudaDeviceProp device;
      cudaGetDeviceProperties(&device, 0);
      printf("%d %d %d", device.warpSize, device.clockRate > 0, device.deviceOverlap);
      cudaMallocManaged(&out, bytes / 4);
      cudaMemAdvise(out, bytes / 4, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId);
      cudaMemPrefetchAsync(out, bytes / 4, 0);
      cudaMemPrefetchAsync(out, bytes / 4, 0, NULL);"""
    task = graded(edited(("cudaMalloc(&out, bytes / 4);", older_calls)))
    assert (task["verdict"], task["findings"]) == ("passed", [])
    assert task["cases"][0]["output"] == "32 1 1"


def test_failed_calls_that_do_no_harm_are_advice(graded):
    task = graded(
        edited(
            ("  cudaMalloc(&a", "  cudaSetDevice(4);\n  cudaMalloc(&a"),
            ("  int blocks", "  cudaMemcpy(out, matA, bytes, cudaMemcpyHostToDevice);\n  int blocks"),
            (FREES, FREES + "\n  cudaFree(matB);"),
        )
    )
    assert task["verdict"] == "passed", task["summary"]
    for call in ("cudaSetDevice(4)", "cudaMemcpy(out, matA", "cudaFree(matB)"):
        assert call in quoted(task, "api_error", "advice")


def test_an_empty_grid_costs_the_small_cases_only(graded):
    task = graded(edited(("(N / 2 + 15) / 16", "N / 64 * 2")))
    failed = {case["name"] for case in task["cases"] if case["verdict"] != "passed"}
    assert task["verdict"] == "runtime_error"
    assert failed == {"input_4.in", "N=8", "input_16.in", "N=32"}
    assert task["score"] == 12
    assert "product<<<" in quoted(task, "bad_launch", "error")


@pytest.mark.parametrize(
    ("edits", "kinds", "line"),
    [
        ([("c] = sum", "c] += sum")], ["uninitialized_read"], "+= sum"),
        (
            [("&out, bytes / 4", "&out, bytes"), ("output, out, bytes / 4", "output, out, bytes")],
            ["out_of_bounds"],
            "cudaMemcpy(output",
        ),
        (
            [
                (
                    "&out, bytes / 4);",
                    "&out, bytes);\n  cudaMemcpy(out, output, bytes, cudaMemcpyHostToDevice);",
                )
            ],
            ["out_of_bounds"],
            "cudaMemcpy(out, output",
        ),
        ([("(a, matA", "(a, &matA"), ("(output, out", "(&output, out")], ["out_of_bounds", "crash"], ""),
        (
            [(FREES, "for (int i = 0; i < N * N; ++i) output[i] += 0 * rand() + (i >= N * N / 4);")],
            ["out_of_bounds"],
            "rand",
        ),
    ],
    ids=[
        "relies_on_zeros",
        "copies_past_output",
        "copies_from_past_output",
        "wrecks_stack",
        "loops_past_output",
    ],
)
@pytest.mark.long(except_every=3)
def test_a_fault_that_a_gpu_may_forgive_is_named(graded, edits, kinds, line):
    task = graded(edited(*edits))
    assert task["verdict"] == "runtime_error"
    assert task["findings"][0]["kind"] in kinds
    assert line in quoted(task, task["findings"][0]["kind"], "error")
