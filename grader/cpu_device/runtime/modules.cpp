// The calls with which nvcc's generated code announces a file's PTX, kernels and variables.
#include "cpu_device/runtime/modules.hpp"

#include <cstring>
#include <map>
#include <optional>

#include "cpu_device/runtime/host_memory.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

struct FatBinaryWrapper {
  std::int32_t magic;
  std::int32_t version;
  const char* image;
};

struct FatBinaryHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t content_bytes;
};

struct FatBinaryEntry {
  static constexpr std::uint16_t ptx = 1;
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t content_bytes;
};

std::string_view ptx_in(const char* image) {
  const auto* header = reinterpret_cast<const FatBinaryHeader*>(image);
  const char* next = image + header->header_bytes;
  for (const char* end = next + header->content_bytes; next < end;) {
    const auto* entry = reinterpret_cast<const FatBinaryEntry*>(next);
    next += entry->header_bytes;
    if (entry->kind == FatBinaryEntry::ptx) return {next, strnlen(next, entry->content_bytes)};
    next += entry->content_bytes;
  }
  return {};
}

struct AnnouncedModule {
  std::string ptx;  // With -rdc, that of all files, each ending in a zero byte.
  std::optional<std::uint64_t> id;
};

struct AnnouncedName {
  AnnouncedModule* module;
  const char* name;
};

struct Announcements {
  std::map<const void*, AnnouncedName> kernels;
  std::map<const void*, AnnouncedName> variables;
  std::map<const void*, KernelOnDevice> found_kernels;
};

Result look_up(const char* function, Call call, const AnnouncedName& name, Attachments attachments = {}) {
  if (!name.module->id) {
    const Result loaded =
        ask(function, Call::load_module, {}, {.payload = name.module->ptx, .stack = attachments.stack});
    if (loaded.failed()) return loaded;
    name.module->id = loaded.values[0];
  }
  attachments.payload = name.name;
  return ask(function, call, {*name.module->id}, attachments);
}

}  // namespace

KernelOnDevice find_kernel(const char* function, const void* host_function, const protocol::Stack* stack) {
  const std::lock_guard lock(runtime_mutex());
  auto& known = never_destroyed<Announcements>();
  if (known.found_kernels.contains(host_function)) return known.found_kernels[host_function];
  if (!known.kernels.contains(host_function)) {
    return {refuse(function, cudaErrorInvalidResourceHandle, "the function is not a kernel")};
  }
  const Result result = look_up(function, Call::find_kernel, known.kernels[host_function], {.stack = stack});
  if (result.failed()) return {result.error};
  KernelOnDevice kernel{.id = result.values[0], .parameter_bytes = result.values[2]};
  kernel.parameters.resize(result.values[1]);
  ask(function, Call::list_parameters, {kernel.id}, {.answer = kernel.parameters.data(), .stack = stack});
  return known.found_kernels[host_function] = kernel;
}

bool is_variable(const void* symbol) {
  const std::lock_guard lock(runtime_mutex());
  return never_destroyed<Announcements>().variables.contains(symbol);
}

Result find_variable(const char* function, const void* symbol) {
  const std::lock_guard lock(runtime_mutex());
  auto& variables = never_destroyed<Announcements>().variables;
  if (variables.contains(symbol)) return look_up(function, Call::find_variable, variables[symbol]);
  return {refuse(function, cudaErrorInvalidSymbol,
                 "the symbol must be a __device__ or __constant__ variable itself, without & or quotes")};
}

extern "C" {

AnnouncedModule* __cudaRegisterFatBinary(const FatBinaryWrapper* wrapper) {
  return new AnnouncedModule{std::string(ptx_in(wrapper->image))};
}
// What each file that was compiled with -rdc calls. They all make one module.
void warpgrade_register_relocatable(void (*announce)(AnnouncedModule*), const FatBinaryWrapper* wrapper) {
  auto& linked = never_destroyed<AnnouncedModule>();
  linked.ptx += ptx_in(wrapper->image);
  linked.ptx += '\0';
  announce(&linked);
}
void __cudaRegisterFatBinaryEnd(AnnouncedModule*) {}
void __cudaUnregisterFatBinary(AnnouncedModule*) {}
char __cudaInitModule(AnnouncedModule*) { return 1; }

void __cudaRegisterFunction(AnnouncedModule* module, const void* host_function, char*, const char* name, int,
                            uint3*, uint3*, dim3*, dim3*, int*) {
  never_destroyed<Announcements>().kernels[host_function] = {module, name};
}

void __cudaRegisterVar(AnnouncedModule* module, const void* symbol, char*, const char* name, int, size_t, int,
                       int) {
  never_destroyed<Announcements>().variables[symbol] = {module, name};
}

void __cudaRegisterManagedVar(AnnouncedModule* module, void** pointer, char*, const char* name, int, size_t,
                              int, int) {
  FileDescriptor file;
  const Result variable = look_up("__managed__", Call::find_variable, {module, name}, {.file = &file});
  if (variable.failed()) return;
  map_host_visible(variable.values[0], variable.values[1], file);
  *pointer = reinterpret_cast<void*>(variable.values[0]);
  never_destroyed<Announcements>().variables[*pointer] = {module, name};
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  const Result variable = find_variable(__func__, symbol);
  return variable.failed() ? variable.error
                           : give(address, __func__, reinterpret_cast<void*>(variable.values[0]));
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  const Result variable = find_variable(__func__, symbol);
  return variable.failed() ? variable.error : give(bytes, __func__, variable.values[1]);
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
