// Memory that both sides can reach: pinned, managed and registered.
#include "cpu_device/runtime/host_memory.hpp"

#include <sys/mman.h>

#include <cstring>
#include <map>
#include <vector>

#include "cpu_device/runtime/crashes.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

struct Registration {
  char* start;
  std::size_t bytes;
  void* mirror = nullptr;
};

struct HostMemory {
  std::map<void*, std::size_t> mappings;
  std::map<std::uint64_t, Registration> registrations;  // By the address of their last byte.
};

Registration* registration_within(std::uint64_t address, std::size_t bytes = 1) {
  auto& registrations = never_destroyed<HostMemory>().registrations;
  const auto found = registrations.lower_bound(address);
  return found != registrations.end() && number(found->second.start) < address + bytes ? &found->second
                                                                                       : nullptr;
}

char* mirrored(Registration& registration, std::uint64_t address) {
  if (registration.mirror == nullptr) {
    allocate_host_visible("cudaHostRegister", &registration.mirror, registration.bytes,
                          protocol::Memory::pinned);
  }
  return static_cast<char*>(registration.mirror) + (address - number(registration.start));
}

}  // namespace

void map_host_visible(std::uint64_t address, std::size_t bytes, const FileDescriptor& file) {
  if (mmap(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
           file.get(), 0) == MAP_FAILED) {
    throw std::bad_alloc();
  }
}

cudaError_t allocate_host_visible(const char* function, void** pointer, std::size_t bytes,
                                  protocol::Memory memory) {
  if (pointer == nullptr) return refuse_null(function);
  const RuntimeWork work;
  const std::lock_guard lock(runtime_mutex());
  FileDescriptor file;
  const Result result =
      ask(function, Call::allocate, {bytes, static_cast<std::uint64_t>(memory)}, {.file = &file});
  *pointer = reinterpret_cast<void*>(result.values[0]);
  if (*pointer != nullptr) {
    map_host_visible(result.values[0], bytes, file);
    // Real pinned memory is there at once, so its page faults are no time of the program's.
    if (is_metered() && memory == protocol::Memory::pinned)
      probe_host_rows(function, *pointer, bytes, bytes, 1, false);
    never_destroyed<HostMemory>().mappings[*pointer] = bytes;
  }
  return result.error;
}

void unmap_host_visible(void* pointer) {
  const std::lock_guard lock(runtime_mutex());
  if (const auto mapping = never_destroyed<HostMemory>().mappings.extract(pointer))
    munmap(pointer, mapping.mapped());
}

void forget_host_memory() {
  const std::lock_guard lock(runtime_mutex());
  for (const auto& [pointer, bytes] : never_destroyed<HostMemory>().mappings) munmap(pointer, bytes);
  never_destroyed<HostMemory>() = {};
}

bool is_registered(const void* pointer) {
  const std::lock_guard lock(runtime_mutex());
  return registration_within(number(pointer)) != nullptr;
}

cudaError_t launch_with_mirrors(const char* function, std::span<char> parameters, cudaStream_t stream,
                                const std::function<cudaError_t()>& launch) {
  const std::lock_guard lock(runtime_mutex());
  for (std::size_t offset = 0; offset + sizeof(void*) <= parameters.size(); offset += sizeof(void*)) {
    std::uint64_t address = 0;
    std::memcpy(&address, &parameters[offset], sizeof address);
    if (Registration* registration = registration_within(address)) {
      address = number(mirrored(*registration, address));
      std::memcpy(&parameters[offset], &address, sizeof address);
    }
  }
  std::vector<Registration> visible;
  for (const auto& [last, registration] : never_destroyed<HostMemory>().registrations) {
    if (registration.mirror != nullptr) visible.push_back(registration);
  }
  for (const auto& [start, bytes, mirror] : visible) std::memcpy(mirror, start, bytes);
  const cudaError_t error = launch();
  if (error == cudaSuccess && !visible.empty()) ask(function, Call::synchronise_stream, {number(stream)});
  for (const auto& [start, bytes, mirror] : visible) {
    if (std::memcmp(start, mirror, bytes) != 0) std::memcpy(start, mirror, bytes);  // It may be read-only.
  }
  return error;
}

extern "C" {

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  if (flags > (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)) {
    return refuse(__func__, cudaErrorInvalidValue, "there is no such flag");
  }
  return allocate_host_visible(__func__, pointer, bytes, protocol::Memory::pinned);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return allocate_host_visible(__func__, pointer, bytes, protocol::Memory::pinned);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) {
    return refuse(__func__, cudaErrorInvalidValue,
                  "the flag must be cudaMemAttachGlobal or cudaMemAttachHost");
  }
  return allocate_host_visible(__func__, pointer, bytes, protocol::Memory::managed);
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
  if (pointer == nullptr || bytes == 0 || belongs_to_device(pointer)) {
    return refuse(__func__, cudaErrorInvalidValue, "only ordinary host memory can be registered");
  }
  const std::lock_guard lock(runtime_mutex());
  if (registration_within(number(pointer), bytes) != nullptr) {
    return refuse(__func__, cudaErrorHostMemoryAlreadyRegistered, "part of the range is registered already");
  }
  never_destroyed<HostMemory>().registrations[number(pointer) + bytes - 1] = {static_cast<char*>(pointer),
                                                                              bytes};
  return ask(__func__, Call::note, {bytes}).error;
}

cudaError_t cudaHostUnregister(void* pointer) {
  const std::lock_guard lock(runtime_mutex());
  const Registration* registration = registration_within(number(pointer));
  if (registration == nullptr) {
    return refuse(__func__, cudaErrorHostMemoryNotRegistered, "the memory is not registered");
  }
  ask(__func__, Call::note, {registration->bytes});
  void* mirror = registration->mirror;
  never_destroyed<HostMemory>().registrations.erase(number(registration->start) + registration->bytes - 1);
  return mirror != nullptr ? cudaFreeHost(mirror) : cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  const std::lock_guard lock(runtime_mutex());
  if (Registration* registration = registration_within(number(on_host))) {
    return give(on_device, __func__, mirrored(*registration, number(on_host)));
  }
  if (belongs_to_device(on_host)) return give(on_device, __func__, on_host);
  return refuse(__func__, cudaErrorInvalidValue, "the memory is neither pinned nor registered");
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
