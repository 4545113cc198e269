// Stands in for libcuda.so.1. It describes one T4 with a driver for DRIVER_VERSION, and can run nothing.

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr int compute_capability_major = 75;
constexpr int compute_capability_minor = 76;

int give(int* result, int value) {
  *result = value;
  return 0;
}

}  // namespace

// NOLINTBEGIN: the names and types are the driver's.
extern "C" {
int cuInit(unsigned) { return 0; }
int cuDriverGetVersion(int* version) { return give(version, std::atoi(std::getenv("DRIVER_VERSION"))); }
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuDeviceGet(int* device, int index) { return give(device, index); }
int cuDeviceGetName(char* name, int size, int) { return std::snprintf(name, size, "Tesla T4") < 0; }
int cuDeviceGetUuid(char* uuid, int) { return std::memset(uuid, 0x75, 16) == nullptr; }
int cuDeviceGetUuid_v2(char* uuid, int device) { return cuDeviceGetUuid(uuid, device); }
int cuDeviceTotalMem_v2(std::size_t* bytes, int) { return (*bytes = std::size_t{15} << 30) == 0; }
int cuDeviceGetAttribute(int* value, int which, int) {
  return give(value, which == compute_capability_major ? 7 : which == compute_capability_minor ? 5 : 1 << 16);
}
}
// NOLINTEND
