// The private view that stands in for Landlock, as root and as an ordinary user.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <seccomp.h>
#include <sys/syscall.h>

#include <functional>
#include <thread>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "sandbox/process.hpp"
#include "sandbox/scratch.hpp"

namespace warpgrade::sandbox {
namespace {

namespace fs = std::filesystem;

enum class Caller { root, ordinary_user };

// Holds for this thread and what it starts.
void make_call_fail(int call, int error) {
  const std::unique_ptr<void, void (*)(scmp_filter_ctx)> filter(::seccomp_init(SCMP_ACT_ALLOW),
                                                                ::seccomp_release);
  ASSERT_EQ(::seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(error), call, 0), 0);
  ASSERT_EQ(::seccomp_load(filter.get()), 0);
}

class FileView : public testing::TestWithParam<Caller> {
 protected:
  // Every user may read and write all of these, so only the view can protect them.
  FileView() {
    for (const char* name : {"tools/bin/tool", "tools/lib/library", "secret"}) {
      fs::create_directories((top / name).parent_path());
      write_file(top / name, fs::path(name).filename().string() + '\n');
    }
    fs::copy_file("/bin/sh", top / "sh");
    fs::permissions(top, fs::perms::all);
    for (const auto& entry : fs::recursive_directory_iterator(top)) fs::permissions(entry, fs::perms::all);
  }

  void SetUp() override {
    if (GetParam() == Caller::root && ::geteuid() != 0) GTEST_SKIP() << "needs root";
    // Asked of another program, so that a broken view fails these tests and does not skip them.
    const std::string trial =
        fmt::format("test -x '{}' && unshare {} --mount true", fs::read_symlink("/proc/self/exe").string(),
                    GetParam() == Caller::root ? "" : "--map-root-user");
    int status = 1;
    // NOLINTNEXTLINE(concurrency-mt-unsafe, cert-env33-c, bugprone-command-processor)
    without_landlock([&] { status = std::system(trial.c_str()); });
    if (status != 0) GTEST_SKIP() << "needs namespaces, and a build folder that the user can reach";
  }

  // The kernel keeps filters and user IDs for each thread, so other tests are left as they were.
  static void without_landlock(const std::function<void()>& action) {
    std::thread([&] {
      constexpr int landlock_create_ruleset = 444;
      constexpr long user = 54321;
      make_call_fail(landlock_create_ruleset, ENOSYS);
      if (GetParam() == Caller::ordinary_user && ::geteuid() == 0) {
        ASSERT_EQ(::syscall(SYS_setresgid, user, user, user), 0);
        ASSERT_EQ(::syscall(SYS_setresuid, user, user, user), 0);
      }
      EXPECT_NO_THROW(action());
    }).join();
  }

  // The script finds the test's folder in $0.
  std::string output_of(const std::string& script, Command command = {}) const {
    command.arguments = {top / "sh", "-c", "exec 2> /dev/null; " + script, top};
    std::string output;
    without_landlock([&] { output = run(command, std::chrono::minutes(1)).output; });
    return output;
  }

  Scratch folder;
  fs::path top = folder.path();
};

TEST_P(FileView, ShowsOnlyWhatIsAllowed) {
  EXPECT_EQ(output_of("cat $0/secret $0/tools/bin/tool $0/tools/lib/library; ls $0",
                      {.readable = {top / "tools/bin", top / "missing"}}),
            "tool\nsh\ntools\n");
}

TEST_P(FileView, AllowsWritingOnlyWhereAsked) {
  EXPECT_EQ(output_of("for file in own $0/tools/lib/new $0/tools/bin/new $0/tools/bin/tool $0/new "
                      "/proc/self/comm; do echo x > $file && echo ${file#$0/}; done",
                      {.readable = {top / "tools"}, .writable = {top / "tools/lib"}}),
            "own\ntools/lib/new\n");
  EXPECT_EQ(read_file(top / "tools/lib/new"), "x\n");
}

TEST_P(FileView, MountsBelowAReadableFolderAreReadOnlyToo) {
  ASSERT_EQ(::access("/dev/shm", W_OK), 0);
  EXPECT_EQ(
      output_of("test -d /dev/shm && echo there; test -w /dev/shm || echo closed", {.readable = {"/dev"}}),
      "there\nclosed\n");
}

TEST_P(FileView, ALinkReachesAllowedNeighboursAndNoFurther) {
  EXPECT_EQ(output_of("cat link/tool link/../lib/library link/../../secret; echo x > link/tool",
                      {.readable = {top / "tools/lib"}, .links = {{"link", top / "tools/bin"}}}),
            "tool\nlibrary\n");
  EXPECT_EQ(read_file(top / "tools/bin/tool"), "tool\n");
}

TEST_P(FileView, AProgramCannotRewriteItself) {
  EXPECT_EQ(
      output_of("exec /bin/sh -c 'test -x /proc/self/fd/251 && ! echo x > /proc/self/fd/251 && echo kept'"),
      "kept\n");
}

TEST_P(FileView, ProcIsNoWayOut) {
  EXPECT_EQ(output_of("cat /proc/$PPID/root$0/secret /proc/self/root/..$0/secret "
                      "/proc/self/root$0/tools/bin/tool",
                      {.readable = {top / "tools"}}),
            "tool\n");
}

TEST_P(FileView, KeepsTheSymbolicLinksOnTheWay) {
  fs::create_directory_symlink("tools/lib", top / "near");
  fs::create_directory_symlink(top / "near", top / "far away");
  fs::create_symlink("loop", top / "loop");
  EXPECT_EQ(output_of("cat \"$0/far away/../bin/tool\" $0/near/library",
                      {.readable = {top / "far away/../bin", top / "loop"}}),
            "tool\n");
}

TEST_P(FileView, AnAllowedFolderIsFoundAsOurPathSpellsIt) {
  fs::create_directory_symlink("tools", top / "current");
  const char* search_path = ::secure_getenv("PATH");
  const std::string before = search_path != nullptr ? search_path : "";
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs between tests.
  ::setenv("PATH", fmt::format("{0}/current/bin:{0}/current/lib", top.string()).c_str(), 1);
  EXPECT_EQ(output_of("cat $0/current/bin/tool $0/current/lib/library", {.readable = {top / "tools/bin"}}),
            "tool\n");
  ::setenv("PATH", before.c_str(), 1);
  // NOLINTEND(concurrency-mt-unsafe)
}

TEST_P(FileView, EachChildHasItsOwnProcSelfAndStreams) {
  EXPECT_EQ(output_of("cat /proc/self/comm > /dev/stdout; echo piped | cat /dev/stdin"), "cat\npiped\n");
}

TEST_P(FileView, AGpuProgramReadsSysAndNamesItsThreads) {
  EXPECT_EQ(output_of("test -d /sys/bus && printf named > /proc/self/task/$$/comm; cat /proc/$$/comm",
                      {.gpu = true}),
            "named\n");
}

TEST_P(FileView, WhereNamespacesAreForbiddenAProgramRunsWithoutIt) {
  without_landlock([&] {
    make_call_fail(SCMP_SYS(unshare), EPERM);
    EXPECT_EQ(run({.arguments = {"/bin/cat", top / "secret"}}, std::chrono::minutes(1)).output, "secret\n");
  });
}

TEST_P(FileView, WhereNamespacesHaveRunOutNoProgramRuns) {
  without_landlock([] {
    make_call_fail(SCMP_SYS(unshare), ENOSPC);
    EXPECT_THROW(Process({.arguments = {"/bin/true"}}), GraderError);
  });
}

INSTANTIATE_TEST_SUITE_P(As, FileView, testing::Values(Caller::root, Caller::ordinary_user),
                         [](const auto& test) {
                           return test.param == Caller::root ? "Root" : "OrdinaryUser";
                         });

}  // namespace
}  // namespace warpgrade::sandbox
