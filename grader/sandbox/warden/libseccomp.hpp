#pragma once

#include <dlfcn.h>

#include <cstdint>

namespace warpgrade::sandbox {

// The part of libseccomp's stable interface that we use. It is loaded at run time: nearly every system has
// the library but few have its header, and a prebuilt package should get the system's own, newer list of
// calls.
class Libseccomp {
  void* library_ = ::dlopen("libseccomp.so.2", RTLD_NOW);

  template <typename Function>
  Function* find(const char* name) const {
    return library_ != nullptr ? reinterpret_cast<Function*>(::dlsym(library_, name)) : nullptr;
  }

 public:
  static constexpr std::uint32_t allow = 0x7fff0000U;
  static constexpr std::uint32_t kill_process = 0x80000000U;
  static constexpr std::uint32_t fail_with(std::uint32_t error) { return 0x00050000U | error; }

  enum Operation : int { less = 2, equal = 4, greater = 6, masked_equal = 7 };
  struct Comparison {
    unsigned argument;
    Operation operation;
    std::uint64_t first;       // The value, or the mask.
    std::uint64_t second = 0;  // The value under the mask.
  };

  using Init = void*(std::uint32_t default_action);
  using Resolve = int(const char* name);
  using AddRule = int(void* filter, std::uint32_t action, int call, unsigned count, const Comparison*);
  using Load = int(void* filter);

  Init* init = find<Init>("seccomp_init");
  Resolve* resolve = find<Resolve>("seccomp_syscall_resolve_name");
  AddRule* add_rule = find<AddRule>("seccomp_rule_add_array");
  Load* load = find<Load>("seccomp_load");

  explicit operator bool() const { return library_ != nullptr; }
};

}  // namespace warpgrade::sandbox
