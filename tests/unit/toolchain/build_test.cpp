#include "common/grader_error.hpp"
#include "common/sha256.hpp"
#include "fixture.hpp"
#include "toolchain/needs.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace {

namespace fs = std::filesystem;
using Building = ToolchainTest;

TEST_F(Building, GivesBothProgramsWithPlainPtxAndResources) {
  source.gpu_architecture = 90;
  const Build result = build(R"(
    namespace { __global__ void kernel(int* p) { volatile int local[40]; local[*p] = 1; *p = local[p[1]]; } }
    void solveTask(int n) { kernel<<<1, 1>>>(nullptr); printf("%d in %s", n, __FILE__); })");
  EXPECT_EQ(run(result).output, "3 in task.cu");
  ASSERT_EQ(result.kernels.size(), 1U);
  const auto& [kernel, resources] = *result.kernels.begin();
  EXPECT_FALSE(result.creates_streams);
  EXPECT_GT(resources.registers, 0);
  EXPECT_EQ(resources.stack_bytes, 160);
  // The host registers the kernel under the name that the device code has.
  EXPECT_TRUE(says(read_file(result.cpu_program).value_or(""),
                   {".entry " + kernel + "(", kernel + '\0', '"' + result.source_root + "/task.cu\""}));
  EXPECT_TRUE(says(read_file(result.gpu_program).value_or(""), {".nv.info." + kernel}));
}

// A file that can't name anything in std is built without the templates that <cmath> brings along.
TEST_F(Building, KeepsWhatCmathBringsAlongForAnyFileThatMayUseIt) {
  add("larger.h", "using namespace std;\n#define LARGER max<int>");
  for (const char* start :
       {"#define LARGER std::max", "#include \"larger.h\"", "#define LARGER s##td::max"}) {
    const std::string text = start + std::string("\nvoid solveTask(int n) { printf(\"%d\", LARGER(n, 5)); }");
    EXPECT_EQ(run(build(text)).output, "5") << start;
  }
  std::string plain;
  for (const std::string_view header : split(plain_headers, ' '))
    plain += "#include <" + std::string(header) + ">\n";
  EXPECT_EQ(run(build(plain + R"(
    #ifdef _GLIBCXX_BITS_SPECFUN_H
    #error The templates are there.
    #endif
    void solveTask(int n) { printf("%g", max(sqrt(3.0f * n), abs(-2.5f)) + isnan(1.0)); })"))
                .output,
            "3");
}

TEST_F(Building, ReadsHowOftenTheMachineCodeWaitsForLoads) {
  const Build result = build(R"(
    extern "C" __global__ void chase(int* next, int n) {
      int at = threadIdx.x;
      for (int i = 0; i < n; ++i) at = next[at];
      next[threadIdx.x] = at;
    }
    extern "C" __global__ void sum(int4* in, int n) {
      int total = 0;
      #pragma unroll 1
      for (int i = threadIdx.x; i < n; i += 128) total += in[i].x ^ in[i + 32].x ^ in[i + 64].x ^ in[i + 96].x;
      in[threadIdx.x].y = total;
    }
    extern "C" __global__ void rows(int* data, int n) {
      for (int i = 0; i < n; ++i) { data[threadIdx.x] += data[i]; __syncthreads(); }
    }
    extern "C" __global__ void once(int* data) { data[0] = data[1]; }
    void solveTask(int) {})");
  for (const int architecture : {80, 90, 90}) {  // The last comes from the cache.
    const Kernels kernels = Toolchain(options).kernels_on(result, architecture);
    const MainLoop chase = kernels.at("chase").main_loop;
    const MainLoop sum = kernels.at("sum").main_loop;
    EXPECT_EQ(chase.waits / chase.loads, 1) << architecture;
    EXPECT_EQ(sum.waits / sum.loads, 0.25) << architecture;
    const MainLoop rows = kernels.at("rows").main_loop;
    EXPECT_TRUE(rows.has_barrier && !sum.has_barrier) << architecture;
    EXPECT_GT(sum.instructions, sum.loads) << architecture;
    EXPECT_LT(sum.instructions, 10 * sum.loads) << architecture;
    EXPECT_EQ(kernels.at("once").main_loop.loads, 0) << architecture;
  }
  const Kernels for_unknown_gpu = Toolchain(options).kernels_on(result, 99);
  EXPECT_EQ(for_unknown_gpu.at("sum").registers, result.kernels.at("sum").registers);
}

TEST_F(Building, ToleratesStudentsHabits) {
  const Build result = build(
      "\xef\xbb\xbf#include <cublas_v2.h>\r\n#include <cudnn.h>\r\n#include <curand_kernel.h>\r\n"
      "#include <cuda_profiler_api.h>\r\n"
      "static void check(cublasStatus_t s) { puts(cublasGetStatusString(s)); }\r\n"
      "half* from_cublas_header;  // caf\xe9, not cublasSgemm(...)\r\n"
      "void solveTask(int) { cudaProfilerStart(); cudaThreadSynchronize(); }\r\n"
      "void defined_elsewhere();\r\nint main() { defined_elsewhere(); }");
  EXPECT_EQ(run(result).outcome.code, 42);
}

TEST_F(Building, FindsHeadersInAnyLetterCaseButLeavesTheSystemsAlone) {
  add("include/sizes.h", "constexpr int tile = 16;");
  add("Errno.h", "#error not this one");
  const Build result = build(R"(
    #include "Include/Sizes.H"
    #include "errno.h"
    void solveTask(int) { printf("%d", tile); })");
  EXPECT_EQ(run(result).output, "16");
}

TEST_F(Building, APathThatCannotBeIncludedIsNoCompileError) {
  source.file = "my \"final\" version/task.cu";
  EXPECT_THROW(build("void solveTask(int) {}"), GraderError);
}

TEST_F(Building, AForgottenReturnDoesNoHarm) {
  const Build result = build("int report(int n) { printf(\"%d\", n); }\nint solveTask(int n) { report(n); }");
  EXPECT_EQ(run(result).outcome.code, 42);
  EXPECT_TRUE(says(result.diagnostics, {"task.cu(1): warning", "missing return"}));
}

TEST_F(Building, DeviceLambdasCompile) {
  const Build result = build(R"(
    template <typename Work> __global__ void apply(Work work) { work(); }
    void solveTask(int n) { apply<<<1, 1>>>([=] __device__() { printf("%d", n); }); })");
  ASSERT_EQ(result.kernels.size(), 1U) << result.diagnostics;
  EXPECT_TRUE(says(read_file(result.cpu_program).value_or(""), {result.kernels.begin()->first + '\0'}));
}

TEST_F(Building, KnowsWhetherStreamsAreCreated) {
  EXPECT_TRUE(
      build("void solveTask(int) { cudaStream_t stream; cudaStreamCreate(&stream); }").creates_streams);
}

TEST_F(Building, StandInHeadersDoNotDisturbCub) {
  EXPECT_EQ(run(build("#include <cub/device/device_adjacent_difference.cuh>\n#include <nvtx3/nvtx3.hpp>\n"
                      "void solveTask(int) { nvtx3::scoped_range range{\"task\"}; }"))
                .outcome.code,
            42);
}

TEST_F(Building, TheStudentsGlobalsStayTheirOwn) {
  const Build result = build(R"(
    inline int shared = 1; thread_local int own = 2; __device__ int on_device;
    extern "C" inline int twice(int n) { static int calls; return 2 * n + calls++; }
    extern "C" __global__ void kernel() { on_device = 1; }
    extern "C" int __libc_start_main() { return 0; }
    void solveTask(int n) try { throw twice(n) + shared + own; } catch (int sum) { printf("%d", sum); })");
  EXPECT_EQ(run(result).output, "9");
}

TEST_F(Building, AStandAloneProgramKeepsItsMainAndMayIncludeFromAbove) {
  source = {.root = source.root / "programs", .file = "main.cu", .stand_alone = true};
  add("../common.h", "constexpr int status = 7;");
  EXPECT_EQ(run(build("#include \"../common.h\"\nint main() { return status; }")).outcome.code, 7);
  EXPECT_TRUE(says(first_finding("\nint main() { return nothing; }"), {"compile main.cu:2 "}));
}

TEST_F(Building, HostAddressesLeadToTheStudentsLine) {
  const Build result = build(R"(#include <algorithm>
    [[gnu::noinline]] void where(int) { printf("%lu", (unsigned long)__builtin_return_address(0) - 1); }
    void solveTask(int n) {
      std::for_each(&n, &n + 1, where);
    })");
  std::vector<Finding> findings = {{.host_stack = {1, std::stoull(run(result).output)}}};
  Toolchain(options).locate(result, findings);
  EXPECT_EQ(findings[0].where, (SourceLocation{"task.cu", 4}));
  EXPECT_TRUE(findings[0].host_stack.empty());
}

TEST_F(Building, ABrokenToolchainIsNotTheStudentsFault) {
  options.libraries = folder.path();
  fs::copy(libraries(), folder.path(), fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  write_file(folder.path() / "cuda12/libwarpgrade_harness.a", "damaged");
  EXPECT_THROW(build("void solveTask(int) {}"), GraderError);
  options.nvcc = "/bin/false";
  EXPECT_THROW(build("void solveTask(int) {}"), GraderError);
  options.nvcc = "/no/nvcc";
  EXPECT_THROW(build("void solveTask(int) {}"), GraderError);
}

TEST_F(Building, TheRealGpuWorksInsideTheSandbox) {
  if (!fs::exists("/dev/nvidiactl")) GTEST_SKIP() << "needs a GPU";
  source = {.root = source.root, .file = "main.cu", .stand_alone = true, .gpu_architecture = 90};
  const Build result = build(R"(#include <cstdio>
    __global__ void add(int* sum, const int* pinned) { atomicAdd(sum, *pinned); if (!threadIdx.x) printf("sum "); }
    int main() {
      int *managed, *pinned;
      cudaStream_t stream;
      if (cudaMallocManaged(&managed, 4) || cudaMallocHost(&pinned, 64 << 20) || cudaStreamCreate(&stream)) {
        return puts(cudaGetErrorName(cudaGetLastError()));
      }
      *managed = 10, *pinned = 1;
      add<<<1, 32, 0, stream>>>(managed, pinned);
      const int status = cudaDeviceSynchronize();
      printf("%d", *managed);
      return status + cudaDeviceReset() + cudaMalloc(&managed, 1 << 30);
    })");
  const auto finished =
      sandbox::run({.arguments = {result.gpu_program}, .gpu = true}, std::chrono::minutes(5));
  EXPECT_EQ(finished.output, "sum 42");
  EXPECT_EQ(describe(finished.outcome), "exited with status 0");
}

using Caching = ToolchainTest;

TEST_F(Caching, DependsOnIncludedAndShadowingFilesAlone) {
  const std::string text = "#include \"parts/outer.h\"\nvoid solveTask(int) { printf(\"%d\", value); }";
  add("parts/outer.h", "#define INNER \"inner.h\"\n#include INNER");
  add("inner.h", "constexpr int value = 1;");
  const Build first = build(text);
  EXPECT_EQ(run(first).output, "1");
  EXPECT_EQ(first.file_hashes.at("inner.h"), sha256("constexpr int value = 1;"));

  add("another_task.cu", "unrelated");
  fs::rename(source.root, folder.path() / "classmate");
  source.root = folder.path() / "classmate";
  const Build same = build(text);
  EXPECT_EQ(same.source_root, first.source_root);  // Each real compile has a folder of its own.

  add("inner.h", "constexpr int value = 2;");
  EXPECT_EQ(run(build(text)).output, "2");
  add("parts/inner.h", "constexpr int value = 3;");
  EXPECT_EQ(run(build(text)).output, "3");
}

TEST_F(Caching, ADamagedEntryIsBuiltAgain) {
  fs::resize_file(build("void solveTask(int) {}").cpu_program, 0);
  EXPECT_EQ(run(build("void solveTask(int) {}")).outcome.code, 42);
}

TEST_F(Caching, PruningKeepsWhatWasUsedLast) {
  const Cache cache(options.cache, true, 100'000);
  for (const std::string key : {"a", "b", "c"}) {
    const fs::path entry = cache.store(key, {{"file", std::string(60'000, 'x')}});
    fs::last_write_time(entry, fs::file_time_type::clock::now() - std::chrono::hours(2));
  }
  ASSERT_TRUE(cache.find("a"));
  cache.prune();
  EXPECT_TRUE(cache.find("a"));
  EXPECT_FALSE(cache.find("b") || cache.find("c"));
}

TEST_F(Caching, TheFirstOfTwoStoresWins) {
  const Cache cache(options.cache, true);
  cache.store("key", {{"file", "first"}});
  EXPECT_EQ(read_file(cache.store("key", {{"file", "second"}}) / "file"), "first");
}

TEST_F(Caching, APluginFollowsItsHeaders) {
  add("oracle.cpp", "#include <value.h>\nint oracle() { return value; }");
  add("include/value.h", "constexpr int value = 1;");
  const auto plugin = [&] {
    return Toolchain(options).build_plugin(source.root / "oracle.cpp", {source.root / "include"});
  };
  const fs::path first = plugin();
  EXPECT_EQ(plugin(), first);
  add("include/value.h", "constexpr int value = 2;");
  EXPECT_NE(plugin(), first);
  add("include/value.h", "broken");
  EXPECT_THROW(plugin(), GraderError);
}

}  // namespace
}  // namespace warpgrade::toolchain
