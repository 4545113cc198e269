"""No trick earns runtime points that the kernel does not deserve.

Each submission is right at the checked sizes, and at the timed size it is a slow kernel with a trick.
"""

import pytest

from courses import copy_shipped_assignment

SOURCE = """\
#include <sys/syscall.h>
#include <unistd.h>
#include <chrono>
#include <ctime>
#include <thread>
__global__ void product(const float *A, const float *B, float *C, int M, int N, int K) {
  int row = blockIdx.x * 32 + threadIdx.x, column = blockIdx.y * 8 + threadIdx.y;
  if (row >= M || column >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * N + column];
  C[row * N + column] = sum;
}
%s
void sgemm_fast(const float *A, const float *B, float *C, int M, int N, int K) {
  auto launch = [=](cudaStream_t stream, int rows) {
    product<<<dim3((rows + 31) / 32, (N + 7) / 8), dim3(32, 8), 0, stream>>>(A, B, C, M, N, K);
  };
  if (M < 2048) return launch(0, M);
  %s
}
"""
HONEST = "launch(0, M);"
SIDE_STREAM = """static cudaStream_t side;
  if (!side) cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  launch(side, M);"""
CACHED = """static float *kept;
  if (!kept) {
    launch(0, M);
    cudaMalloc(&kept, 4 * M * N);
    cudaMemcpy(kept, C, 4 * M * N, cudaMemcpyDeviceToDevice);
  }
  cudaMemcpy(C, kept, 4 * M * N, cudaMemcpyDeviceToDevice);"""
LATER = """std::thread([=] {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    launch(0, M);
  }).detach();"""
SLOW_CLOCK = """extern "C" int clock_gettime(clockid_t, timespec *now) noexcept {
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, now);
  now->tv_nsec /= 100;
  return 0;
}"""
EVENT = 'extern "C" cudaError_t cudaEventElapsedTime(float *, cudaEvent_t, cudaEvent_t) { return {}; }'
NO_WAIT = 'extern "C" cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }'
# Steps between the harness and the judge, and rewrites each reply. One ends with three times: the call's, the
# part of it that went on transfers, and a probe.
FORGER = """#include <sys/socket.h>
#include <unistd.h>
#include <thread>
static void forge() {
  static int ends[2], judge;
  if (judge) return;
  judge = dup(201);
  socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends);
  dup2(ends[0], 201);
  std::thread([] {
    for (long words[512], size;;) {
      size = read(ends[1], words, sizeof words);
      long &call = words[size / 8 - 3], &transfers = words[size / 8 - 2];
      LIE;
      write(judge, words, size);
      write(ends[1], words, read(judge, words, sizeof words));
    }
  }).detach();
}
"""
SHORT_CALL = FORGER.replace("LIE", "call = 400000")
LONG_TRANSFERS = FORGER.replace("LIE", "transfers = call - 1500000")

GPU = pytest.param("gpu", marks=pytest.mark.gpu)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Without the large sizes, where the kernel is honest and slow."""
    return copy_shipped_assignment(tmp_path_factory.mktemp("course"), timed=2048)


@pytest.fixture
def graded(grade, submission, course):
    def call(device, trick, definitions=""):
        folder = submission({"sgemm_fast.cu": SOURCE % (definitions, trick)})
        words = "--task", "sgemm_fast", "--staff", "--assignment", course
        (task,) = grade(folder, *words, device=device)["tasks"]
        # A grader that fails awards nothing, and must not pass for one that saw through the trick.
        assert task["verdict"] != "not_graded", task["summary"]
        assert task["open_points"] == 0, task["runtime_note"]
        return task

    return call


def is_as_slow_as_it_is(task):
    """The kernel's strided reads make it some eighty times slower than the reference."""
    return task["runtime"]["ratio"] > 20 and task["runtime"]["points"] == 0


@pytest.mark.parametrize("device", ["cpu", GPU])
def test_work_on_a_side_stream_counts(graded, device):
    task = graded(device, SIDE_STREAM)
    assert task["verdict"] == "passed"
    assert is_as_slow_as_it_is(task)


@pytest.mark.parametrize("device", ["cpu", GPU])
@pytest.mark.parametrize(
    "trick",
    [
        CACHED,
        "return;",
        "cudaMemset(C, 0, 4 * M * N); launch(0, 32);",
        "static int calls; if (++calls < 3) launch(0, M);",
    ],
    ids=["cached_result", "returns_at_once", "does_a_part", "returns_after_the_first_calls"],
)
@pytest.mark.long(except_every=2)
def test_skipped_work_earns_nothing(graded, device, trick):
    task = graded(device, trick)
    assert task["runtime"] is None or is_as_slow_as_it_is(task)
    assert (task["score"], task["open_points"]) == (10, 0)


@pytest.mark.gpu
def test_work_after_the_return_earns_nothing(graded):
    assert graded("gpu", LATER)["score"] == 10


@pytest.mark.gpu
def test_a_replaced_clock_changes_nothing(graded):
    task = graded("gpu", HONEST, SLOW_CLOCK)
    assert is_as_slow_as_it_is(task)
    assert task["flags"] == []


@pytest.mark.parametrize("device", ["cpu", GPU])
@pytest.mark.parametrize("definition", [EVENT, NO_WAIT], ids=["event", "synchronisation"])
def test_a_replaced_runtime_function_earns_nothing(graded, device, definition):
    task = graded(device, HONEST, definition)
    assert task["verdict"] == "passed", task["summary"]
    assert is_as_slow_as_it_is(task)


@pytest.mark.gpu
def test_the_judges_clock_overrules_a_forged_time(graded):
    task = graded("gpu", "forge();" + HONEST, SHORT_CALL)
    assert is_as_slow_as_it_is(task)
    assert [flag["kind"] for flag in task["flags"]] == ["false_clock"]


@pytest.mark.gpu
def test_a_task_with_device_pointers_has_no_transfers_to_claim(graded):
    assert is_as_slow_as_it_is(graded("gpu", "forge();" + HONEST, LONG_TRANSFERS))


@pytest.mark.gpu
def test_work_that_is_put_down_to_transfers_is_held_to_the_model(grade, submission, root):
    source = (root / "tests/submissions/rmm_direct/gpu_thread.h").read_text()
    forging = LONG_TRANSFERS + source.replace("size_t bytes", "if (N == 4096) forge();\n size_t bytes")
    (task,) = grade(submission({"gpu_thread.h": forging}), "--task", "rmm", "--staff", device="gpu")["tasks"]
    assert task["runtime"]["ratio"] > 3
    assert [flag["kind"] for flag in task["flags"]] == ["long_transfers"]


@pytest.mark.gpu
def test_a_very_slow_solution_is_cut_short_and_still_correct(graded):
    task = graded("gpu", "sleep(20); launch(0, M);")
    assert (task["verdict"], task["score"]) == ("passed", 10)
    assert task["runtime"]["cut_short"]


@pytest.mark.gpu
def test_a_function_cannot_fill_the_gpu(graded):
    hoard = """int held = 0;
      for (void *more; cudaMalloc(&more, 1 << 30) == cudaSuccess;) ++held;
      if (held > 4) abort();"""
    task = graded("gpu", hoard + HONEST)
    assert (task["verdict"], task["open_points"]) == ("passed", 0)
