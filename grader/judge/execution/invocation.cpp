#include "judge/execution/invocation.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include "common/files.hpp"
#include "harness/protocol.hpp"

namespace warpgrade::judge {
namespace {

namespace fs = std::filesystem;

FileDescriptor file_in_memory(std::string_view text) {
  FileDescriptor file(::memfd_create("stream", MFD_CLOEXEC));
  for (std::size_t done = 0; done < text.size() && file;) {
    const ssize_t count = ::pwrite(file.get(), &text[done], text.size() - done, static_cast<off_t>(done));
    if (count <= 0) throw_system_error("write a program's standard input");
    done += count;
  }
  if (!file) throw_system_error("make a program's standard streams");
  return file;
}

std::string zero_terminated(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += word + '\0';
  return text;
}

}  // namespace

Invocation::Invocation(const Inputs& inputs, sandbox::Command& command)
    : command_line_(file_in_memory(zero_terminated(inputs.args))),
      input_(file_in_memory(inputs.files.contains("stdin") ? std::string_view(inputs.files.at("stdin").bytes)
                                                           : "")),
      output_(file_in_memory("")) {
  command.descriptors[harness::command_line_descriptor] = command_line_.get();
  command.descriptors[STDIN_FILENO] = input_.get();
  command.descriptors[STDOUT_FILENO] = output_.get();
  for (const auto& [name, file] : inputs.files) {
    if (name != "stdin") command.files[name] = file.bytes;
  }
  for (const auto& [name, file] : inputs.expected) {
    if (const fs::path folder = fs::path(name).parent_path(); !folder.empty())
      command.files[folder / ".keep"];
  }
  command.limits.file_bytes += static_cast<std::uint64_t>(inputs.scalars.at(input_bytes));
}

std::string Invocation::standard_output(std::size_t most_bytes) const {
  struct stat status {};
  ::fstat(output_.get(), &status);
  std::string text(std::min<std::size_t>(status.st_size, most_bytes), '\0');
  text.resize(std::max<ssize_t>(0, ::pread(output_.get(), text.data(), text.size(), 0)));
  return text;
}

// Links are not followed: the judge can read what the program can't.
Arrays Invocation::written(const fs::path& folder) const {
  Arrays texts;
  std::uintmax_t room = 2 * sandbox::Limits{}.file_bytes;  // A file with holes takes none of the disk's.
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    const std::string name = entry.path().lexically_relative(folder);
    if (name.starts_with('.') || !fs::is_regular_file(entry.symlink_status()) ||
        entry.hard_link_count() > 1 || entry.file_size() > room)
      continue;
    room -= entry.file_size();
    texts[name] = text_array(read_file(entry.path()).value_or(""));
  }
  texts["stdout"] = text_array(standard_output());
  return texts;
}

}  // namespace warpgrade::judge
