#include "sandbox/process.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <csignal>

#include "common/file_descriptor.hpp"
#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "sandbox/scratch.hpp"

namespace warpgrade::sandbox {
namespace {

namespace fs = std::filesystem;
using End = Outcome::End;
constexpr std::chrono::seconds time_limit{60};

Command shell(const std::string& script, const Limits& limits = {}) {
  return {.arguments = {"/bin/sh", "-c", script}, .limits = limits};
}

TEST(Process, GivesStatusAndBothStreams) {
  const Finished finished = run(shell("echo out; echo error >&2; exit 3"), time_limit);
  EXPECT_EQ(finished.outcome.end, End::exited);
  EXPECT_EQ(finished.outcome.code, 3);
  EXPECT_EQ(finished.output, "out\nerror\n");
}

TEST(Process, GivesTheSignalThatEndedIt) {
  const Outcome outcome = run(shell("kill -ABRT $$"), time_limit).outcome;
  EXPECT_EQ(outcome.end, End::signalled);
  EXPECT_EQ(outcome.code, SIGABRT);
}

TEST(Process, DoesNothingWhileSuspended) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
  const FileDescriptor input(ends[0]);
  const FileDescriptor feed(ends[1]);
  Command command = shell("read line; exit 4");
  command.descriptors[0] = input.get();
  Process process(command);
  process.suspend();
  ASSERT_EQ(::write(feed.get(), "\n", 1), 1);
  EXPECT_FALSE(process.wait_for(std::chrono::milliseconds(100)));
  process.resume();
  EXPECT_EQ(process.finish_within(time_limit).code, 4);
}

TEST(Process, AProgramThatCannotStartIsOurFault) {
  EXPECT_THROW(Process({.arguments = {"/no/such/program"}}), GraderError);
  EXPECT_THROW(Process({.arguments = {"/bin/sh"}, .directory = "/no/such/folder"}), GraderError);
}

TEST(Process, InheritsNoEnvironmentAndNoDescriptors) {
  ::setenv("WARPGRADE_TEST_TOKEN", "canary", 1);  // NOLINT(concurrency-mt-unsafe)
  const FileDescriptor leaky(::fcntl(STDERR_FILENO, F_DUPFD, 9));
  Command command = shell(
      "test -e /proc/self/fd/1 && echo $WARPGRADE_TEST_TOKEN$GIVEN; "
      "test -e /proc/self/fd/$0 -o -e /proc/self/fd/250");
  command.arguments.push_back(std::to_string(leaky.get()));
  command.environment["GIVEN"] = "given";
  const Finished finished = run(command, time_limit);
  EXPECT_EQ(finished.output, "given\n");
  EXPECT_EQ(finished.outcome.code, 1);
}

TEST(Process, AChannelClosesWhenTheProgramEnds) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), 0);
  const FileDescriptor ours(ends[0]);
  Command command = shell("printf x >&7");
  command.descriptors[7] = ends[1];
  const Process process(command);
  ::close(ends[1]);
  std::array<char, 2> received{};
  EXPECT_EQ(::recv(ours.get(), received.data(), received.size(), MSG_WAITALL), 1);
}

TEST(Process, ReachesFilesAndLinksBelowAPrivateFolder) {
  const Scratch private_folder;
  const fs::path linked = private_folder.path() / "linked";
  fs::create_directory(linked);
  write_file(linked / "text", "linked\n");
  fs::permissions(linked, fs::perms::all);
  fs::permissions(linked / "text", fs::perms::all);
  fs::copy_file("/bin/cat", private_folder.path() / "cat");
  fs::permissions(private_folder.path() / "cat", fs::perms::owner_all);
  const Command command{.arguments = {private_folder.path() / "cat", "a/given", "link/text"},
                        .files = {{"a/given", "given\n"}},
                        .links = {{"link", linked}}};
  EXPECT_EQ(run(command, time_limit).output, "given\nlinked\n");
}

TEST(Process, LeavesNoScratchFolderAndNoChild) {
  fs::path scratch;
  pid_t child = 0;
  {
    Process process(shell("mkdir -m 300 closed; : > closed/file; sleep 600 & echo $!"));
    process.finish_within(time_limit);
    scratch = process.scratch();
    child = std::stoi(process.take_output());
  }
  EXPECT_FALSE(fs::exists(scratch));
  EXPECT_NE(::kill(child, 0), 0);
}

TEST(Process, ConcurrentRunsShareNoUser) {
  if (::geteuid() != 0) GTEST_SKIP() << "needs root";
  Process first(shell("id -u"));
  first.finish_within(time_limit);
  const std::string user = first.take_output();
  EXPECT_NE(user, "0\n");
  EXPECT_NE(run(shell("id -u"), time_limit).output, user);
}

TEST(Limits, WallTime) {
  EXPECT_EQ(run(shell("sleep 600"), std::chrono::milliseconds(20)).outcome.end, End::out_of_time);
}

TEST(Limits, ProcessorTime) {
  const Outcome outcome = run(shell("while :; do :; done", {.cpu_seconds = 1}), time_limit).outcome;
  EXPECT_EQ(describe(outcome), "did not finish within 1 s of processor time");
}

TEST(Limits, Memory) {
  const Outcome outcome =
      run(shell("head -c 900M /dev/zero | tail", {.memory_bytes = 32 << 20}), time_limit).outcome;
  EXPECT_EQ(describe(outcome), "used more than 32 MB of memory");
}

TEST(Limits, Processes) {
  const Command command = shell("for i in $(seq 20); do sleep 600 & done; wait", {.processes = 8});
  EXPECT_EQ(run(command, time_limit).outcome.end, End::too_many_processes);
}

TEST(Limits, FilesCountTogether) {
  const Command command =
      shell("for i in 1 2 3; do head -c 500K /dev/zero > $i; done; sleep 600", {.file_bytes = 1 << 20});
  EXPECT_EQ(run(command, time_limit).outcome.end, End::too_much_disk);
}

TEST(Limits, EndlessOutputEndsTheProgram) {
  const Finished finished =
      run(shell("echo start; yes", {.output_bytes = 1 << 20, .kept_output_bytes = 100}), time_limit);
  EXPECT_EQ(finished.outcome.end, End::too_much_output);
  EXPECT_TRUE(finished.output.starts_with("start\ny\n"));
  EXPECT_LT(finished.output.size(), 200U);
}

TEST(Limits, LongOutputKeepsStartAndEnd) {
  EXPECT_EQ(run(shell("seq 100000", {.kept_output_bytes = 14}), time_limit).output,
            "1\n2\n3\n4\n[... 588881 bytes left out ...]\n100000\n");
}

}  // namespace
}  // namespace warpgrade::sandbox
