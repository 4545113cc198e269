// Turns PTX syntax into kernels, once for each: resolves names, forms basic blocks, gives registers their
// rows and marks the idioms that the checks treat specially.
// May use: ir, isa, memory, ptx.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "cpu_device/ir/kernel.hpp"
#include "cpu_device/memory/device_memory.hpp"
#include "cpu_device/ptx/syntax.hpp"

namespace warpgrade::cpu_device {

// The PTX of one source file, loaded on the device. Everything here may throw Unsupported.
class Module {
 public:
  Module(std::string text, std::string source_root, DeviceMemory& memory,
         std::vector<std::string> staff_files = {});

  // Null when there is none of that mangled name.
  const Kernel* kernel(const std::string& name);
  Allocation* variable(std::string_view name) const;
  // Gives the variables their first values again, as after cudaDeviceReset.
  void initialise_variables();

  const ptx::Module& syntax() const { return syntax_; }
  u64 address_of_function(std::string_view name) const;
  // Empty for a file that is not the submission's.
  std::string submission_file(u32 number) const;
  bool is_staff_file(const std::string& name) const { return std::ranges::count(staff_files_, name) > 0; }
  bool is_library_file(u32 number) const;

 private:
  std::string text_;
  std::string source_root_;
  std::vector<std::string> staff_files_;
  ptx::Module syntax_;
  std::map<std::string_view, Allocation*> variables_;
  std::map<std::string, std::unique_ptr<Kernel>> kernels_;
};

// "_ZZ4gemmPfE4tile" gives "tile".
std::string source_name(std::string_view mangled);

}  // namespace warpgrade::cpu_device
