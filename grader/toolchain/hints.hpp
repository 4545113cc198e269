#pragma once

#include "toolchain/compilation.hpp"
#include "toolchain/messages.hpp"

namespace warpgrade::toolchain {

// A finding for each file that is UTF-16, of which the compiler can make nothing.
std::vector<Finding> encoding_findings(const SubmissionFiles& files);

// Lines of code that the comment before them takes in. These are advice, since the program may not miss them.
std::vector<Finding> swallowed_lines(const SubmissionFiles& files);

// If the error lies in a library's header, in a line that has the name of one of the submission's macros.
std::optional<Finding> colliding_macro(const CompilerError& error, const SubmissionFiles& files,
                                       const Compilation& compilation);
// The likely cure for an error, or nothing.
std::string cure_for(const CompilerError& error, const SubmissionFiles& files);

// The name in a signature such as "void f(int n)".
std::string_view function_name(std::string_view signature);

// Explains why a function cannot be called: it is missing, misspelt or has other parameters. With no
// `signature`, the stub's is asked for.
Finding uncallable_function(std::string_view wanted, std::string_view signature, const SubmissionFiles& files,
                            const std::vector<CodeLine>& code);

std::string_view source_line(const SubmissionFiles& files, const SourceLocation& where);

}  // namespace warpgrade::toolchain
