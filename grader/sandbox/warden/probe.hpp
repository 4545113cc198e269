#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

// Finds out which protections this machine has, by trying each in a child.
namespace warpgrade::sandbox {

struct Protections {
  int landlock = 0;        // The version of its interface, or zero.
  bool file_view = false;  // Tried only where there is no Landlock.
  bool seccomp = false;
  bool separate_user = false;

  bool hide_files() const { return landlock > 0 || file_view; }
};

Protections probe_protections();

// False where the machine forbids the namespaces or mounts. A passing shortage is a GraderError, so that it
// never leaves one run of a batch without its view.
bool file_view_works(const std::filesystem::path& scratch, std::optional<uid_t> user);

}  // namespace warpgrade::sandbox
