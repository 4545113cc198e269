#pragma once

#include <gtest/gtest.h>

#include "common/files.hpp"
#include "sandbox/scratch.hpp"
#include "toolchain/toolchain.hpp"
#include "toolchain/toolkit.hpp"

namespace warpgrade::toolchain {

// A submission folder and a cache, below a private folder. The libraries are the least that can be linked:
// a harness that calls the task, and a runtime that lacks every function but those of start-up and launch.
class ToolchainTest : public testing::Test {
 protected:
  static const std::filesystem::path& libraries() {
    static const sandbox::Scratch folder;
    if (std::filesystem::is_empty(folder.path())) {
      write_file(folder.path() / "harness.c",
                 "void warpgrade_call(void); int main(void) { warpgrade_call(); return 42; }");
      std::string runtime;
      for (const std::string name : {"RegisterFatBinary", "RegisterFatBinaryEnd", "UnregisterFatBinary",
                                     "RegisterFunction", "RegisterVar", "InitModule", "PushCallConfiguration",
                                     "PopCallConfiguration", "GetKernel", "LaunchKernel"}) {
        runtime += "int __cuda" + name + "(void) { return 1; }\n";
      }
      write_file(
          folder.path() / "cudart.c",
          runtime + "int cudaLaunchKernel(void) { return 1; } int cudaDeviceSynchronize(void) { return 0; }");
      auto command = trusted_command({"/bin/sh", "-c",
                                      "mkdir cuda12 && ln -s cuda12 cuda13 && for x in harness cudart; do "
                                      "\"$0\" -x c -c $x.c && ar rc cuda12/libwarpgrade_$x.a $x.o; done",
                                      host_compiler()});
      command.directory = folder.path();
      command.writable = {folder.path()};
      EXPECT_EQ(sandbox::run(command, std::chrono::minutes(5)).output, "");
    }
    return folder.path();
  }

  void add(const std::filesystem::path& name, std::string_view text) const {
    std::filesystem::create_directories((source.root / name).parent_path());
    write_file(source.root / name, text);
  }

  Build build(std::string_view text) const {
    add(source.file, text);
    return Toolchain(options).build(source);
  }

  static sandbox::Finished run(const Build& build) {
    EXPECT_TRUE(build.findings.empty()) << build.diagnostics;
    return sandbox::run({.arguments = {build.cpu_program}}, std::chrono::minutes(5));
  }

  // The first finding, as "kind file:line message | cure".
  std::string first_finding(std::string_view text) const {
    const Build result = build(text);
    if (result.findings.empty()) return "none";
    EXPECT_TRUE(result.cpu_program.empty());
    const Finding& first = result.findings.front();
    return std::string(name(first.kind)) + ' ' + first.where.file + ':' + std::to_string(first.where.line) +
           ' ' + first.message + " | " + first.cure;
  }

  sandbox::Scratch folder;
  Options options{
      .nvcc = ::secure_getenv("WARPGRADE_NVCC") != nullptr ? ::secure_getenv("WARPGRADE_NVCC") : "nvcc",
      .libraries = libraries(),
      .cache = folder.path() / "cache"};
  Source source{.root = folder.path() / "a student's work",
                .file = "task.cu",
                .prelude = "#include <cstdio>",
                .postlude = "extern \"C\" void warpgrade_call() { solveTask(3); }",
                .signature = "void solveTask(int n)",
                .forbidden_libraries = {"cublas", "cudnn"}};
};

// Whether the text holds each of the parts.
inline testing::AssertionResult says(const std::string& text, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (text.find(part) == std::string::npos)
      return testing::AssertionFailure() << "no '" << part << "' in: " << text.substr(0, 1000);
  }
  return testing::AssertionSuccess();
}

}  // namespace warpgrade::toolchain
