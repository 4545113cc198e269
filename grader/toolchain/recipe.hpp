#pragma once

#include <span>

#include "sandbox/process.hpp"
#include "toolchain/submission_files.hpp"
#include "toolchain/toolkit.hpp"

namespace warpgrade::toolchain {

// How the compiler names the harness's text around the student's file.
inline constexpr std::string_view prelude_name = "<prelude>";
inline constexpr std::string_view postlude_name = "<the grader's call>";

bool is_relocatable(const Toolkit& toolkit);

// The archives that the programs are linked with.
std::vector<std::filesystem::path> libraries_for(const Toolkit& toolkit, const Options& options,
                                                 const Source& source);

// How to compile the first file, and then each of the others.
std::vector<Toolkit> toolkits_for(const Options& options, const Source& source, const SubmissionFiles& files,
                                  const Cache& cache);

// One confined command that compiles and links. It holds all of its inputs but the libraries.
sandbox::Command build_command(std::span<const Toolkit> toolkits, const Options& options,
                               const Source& source, const SubmissionFiles& files);

// Runs ptxas alone, which leaves unit.cubin.
sandbox::Command assembly_command(const Toolkit& toolkit, const Options& options,
                                  const std::filesystem::path& ptx, int architecture);

}  // namespace warpgrade::toolchain
