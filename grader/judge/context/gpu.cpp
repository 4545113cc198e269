#include "judge/context/gpu.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "common/grader_error.hpp"

namespace warpgrade::judge {
namespace {

// The driver is loaded at run time, since most machines have none. It is never unloaded: it has threads.
class Driver {
 public:
  Driver() : library_(::dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) throw GraderError("no NVIDIA driver is installed");
  }

  template <typename... Arguments>
  void call(const char* function, Arguments... arguments) const {
    const auto entry = reinterpret_cast<CUresult (*)(Arguments...)>(::dlsym(library_, function));
    const CUresult status = entry != nullptr ? entry(arguments...) : CUDA_ERROR_NOT_FOUND;
    if (status == CUDA_ERROR_NO_DEVICE) throw GraderError("the NVIDIA driver finds no GPU");
    if (status == CUDA_SUCCESS) return;
    throw GraderError(
        fmt::format("the NVIDIA driver's {} failed with error {}", function, static_cast<int>(status)));
  }

  int attribute(CUdevice_attribute which, CUdevice device) const {
    int value = 0;
    call("cuDeviceGetAttribute", &value, which, device);
    return value;
  }

 private:
  void* library_;
};

InstalledGpu describe_gpu(const Driver& driver, int index) {
  CUdevice device = 0;
  driver.call("cuDeviceGet", &device, index);
  char name[256]{};
  driver.call("cuDeviceGetName", +name, int{sizeof name}, device);
  CUuuid uuid{};
  driver.call("cuDeviceGetUuid_v2", &uuid, device);
  CUuuid card{};
  driver.call("cuDeviceGetUuid", &card, device);
  // A slice of a partitioned card has an identity of its own.
  InstalledGpu gpu{.name = name, .uuid = std::memcmp(&uuid, &card, sizeof uuid) == 0 ? "GPU" : "MIG"};
  for (int at = 0; at < 16; ++at) {
    const bool starts_group = at == 0 || at == 4 || at == 6 || at == 8 || at == 10;
    gpu.uuid += fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<unsigned char>(uuid.bytes[at]));
  }
  driver.call("cuDeviceTotalMem_v2", &gpu.memory_bytes, device);
  const auto get = [&](CUdevice_attribute which) { return driver.attribute(which, device); };
  gpu.architecture = 10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                     get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  gpu.shared_bytes_opt_in = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  // Clock rates come in kHz, and memory moves data on both edges.
  gpu.multiprocessor_clocks_per_second =
      1e3 * get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) * get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  gpu.bytes_per_second =
      2e3 * get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) * get(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
  return gpu;
}

}  // namespace

GpuSurvey survey_gpus() try {
  const Driver driver;
  driver.call("cuInit", 0U);
  int version = 0;
  driver.call("cuDriverGetVersion", &version);
  int count = 0;
  driver.call("cuDeviceGetCount", &count);
  GpuSurvey survey{.problem = count == 0 ? "the NVIDIA driver finds no GPU" : "",
                   .driver_cuda_major = version / 1000};
  for (int index = 0; index < count; ++index) survey.gpus.push_back(describe_gpu(driver, index));
  return survey;
} catch (const GraderError& error) {
  return {.problem = error.what()};
}

GpuSurvey usable_with_nvcc(GpuSurvey survey, const std::string& nvcc_version) {
  int major = 0;
  std::from_chars(nvcc_version.data(), nvcc_version.data() + nvcc_version.size(), major);
  // A driver runs the programs of every toolkit of its own major version, and of earlier ones.
  if (survey.gpus.empty() || major <= survey.driver_cuda_major) return survey;
  return {
      .problem = fmt::format("the NVIDIA driver is for CUDA {}, which is too old for the CUDA {} compiler",
                             survey.driver_cuda_major, major),
      .driver_cuda_major = survey.driver_cuda_major};
}

}  // namespace warpgrade::judge
