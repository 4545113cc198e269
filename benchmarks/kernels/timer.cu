// Times solutions on a GPU. Each line of the input is "LIBRARY KIND M N K", and each line of the output is
// "MILLISECONDS ERROR", where ERROR is the largest difference from cuBLAS. The library "cublas" is cuBLAS
// itself.
//
//   timer call      the whole call by the host's clock, through a device sync
//   timer kernels   the time in which a kernel was running, from CUPTI

#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <cupti.h>
#include <dlfcn.h>
#include <thrust/device_vector.h>
#include <thrust/inner_product.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

using Entry = std::function<void(void*, void*, void*, int, int, int)>;

static bool kernels_only = false;
static std::vector<std::pair<uint64_t, uint64_t>> kernel_spans;

static void record_kernel_spans() {
  const auto give_buffer = [](uint8_t** buffer, size_t* size, size_t* records) {
    *size = 1 << 20;
    *buffer = new uint8_t[*size];
    *records = 0;
  };
  const auto read_buffer = [](CUcontext, uint32_t, uint8_t* buffer, size_t, size_t used) {
    for (CUpti_Activity* record = nullptr;
         cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
      const auto* kernel = reinterpret_cast<CUpti_ActivityKernel9*>(record);
      kernel_spans.emplace_back(kernel->start, kernel->end);
    }
    delete[] buffer;
  };
  cuptiActivityRegisterCallbacks(give_buffer, read_buffer);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

static double take_kernel_milliseconds() {
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  std::sort(kernel_spans.begin(), kernel_spans.end());
  uint64_t busy = 0, reached = 0;
  for (const auto [start, end] : kernel_spans) {
    if (end > reached) busy += end - std::max(start, reached);
    reached = std::max(reached, end);
  }
  kernel_spans.clear();
  return busy / 1e6;
}

static double median_milliseconds(const std::function<void()>& prepare, const std::function<void()>& call) {
  std::vector<double> samples;
  double spent = 0;
  call();
  while (samples.size() < 3 || (samples.size() < 15 && spent < 60)) {
    prepare();
    cudaDeviceSynchronize();
    if (kernels_only) take_kernel_milliseconds();
    const auto start = std::chrono::steady_clock::now();
    call();
    if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess) return NAN;
    const std::chrono::duration<double, std::milli> whole = std::chrono::steady_clock::now() - start;
    samples.push_back(kernels_only ? take_kernel_milliseconds() : whole.count());
    spent += whole.count();
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

template <typename T>
struct Uniform {
  __device__ T operator()(uint64_t i) const {
    i = (i + 1) * 0x9e3779b97f4a7c15;
    i = (i ^ i >> 31) * 0xbf58476d1ce4e5b9;
    return T(float(i >> 40) / (1 << 23) - 1.0f);
  }
};

struct Distance {
  __device__ float operator()(float a, float b) const { return a == a ? fabsf(a - b) : INFINITY; }
};

struct Larger {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <typename T>
static void cublas_product(void* a, void* b, void* c, int m, int n, int k) {
  static cublasHandle_t handle = nullptr;
  if (!handle) cublasCreate(&handle);
  const cudaDataType type = sizeof(T) == 2 ? CUDA_R_16F : CUDA_R_32F;
  const float one = 1, zero = 0;
  cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, type, n, a, type, k, &zero, c, CUDA_R_32F,
               n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

template <typename T>
static void time_on_device(Entry entry, bool is_product, int m, int n, int k) {
  if (!entry) entry = cublas_product<T>;
  thrust::device_vector<T> inputs(size_t(m) * k + size_t(k) * n + 128);
  thrust::device_vector<float> output(size_t(m) * n, NAN), expected(output.size());
  thrust::device_vector<char> flush(128 << 20);
  thrust::tabulate(inputs.begin(), inputs.end(), Uniform<T>{});
  T* a = inputs.data().get();
  T* b = a + (size_t(m) * k + 127) / 128 * 128;

  std::cout << median_milliseconds([&] { cudaMemset(flush.data().get(), 1, flush.size()); },
                                   [&] { entry(a, b, output.data().get(), m, n, k); });
  float error = 0;
  if (is_product) {
    cublas_product<T>(a, b, expected.data().get(), m, n, k);
    error = thrust::inner_product(output.begin(), output.end(), expected.begin(), 0.0f, Larger{}, Distance{});
  }
  std::cout << ' ' << error << std::endl;
}

static void time_from_host(const Entry& entry, int n) {
  std::vector<unsigned> a(size_t(n) * n), output(a.size() / 2);
  std::generate(a.begin(), a.end(),
                [state = 1u]() mutable { return (state = state * 1664525 + 1013904223) >> 24; });
  std::vector<unsigned> b(a.rbegin(), a.rend());
  std::cout << median_milliseconds([] {}, [&] { entry(a.data(), b.data(), output.data(), n, n, n); });

  int wrong = 0;
  for (size_t row = 0, side = n / 2; row < side; row += 7) {
    const size_t column = row * 31 % side;
    unsigned sum = 0;
    for (size_t k = 0; k < size_t(n); ++k)
      sum += (a[2 * row * n + k] + a[(2 * row + 1) * n + k]) *
             (b[k * n + 2 * column] + b[k * n + 2 * column + 1]);
    wrong += sum != output[row * side + column];
  }
  std::cout << ' ' << wrong << std::endl;
}

int main(int argc, char** argv) {
  kernels_only = argc > 1 && std::string(argv[1]) == "kernels";
  if (kernels_only) record_kernel_spans();
  std::string library, kind;
  for (int m, n, k; std::cin >> library >> kind >> m >> n >> k;) {
    Entry entry;
    if (library != "cublas") {
      void* loaded = dlopen(library.c_str(), RTLD_NOW);
      if (!loaded) {
        std::cerr << dlerror() << '\n';
        std::cout << "nan nan" << std::endl;
        continue;
      }
      entry = reinterpret_cast<void (*)(void*, void*, void*, int, int, int)>(dlsym(loaded, "entry"));
    }
    if (kind == "rmm") {
      time_from_host(entry, m);
    } else if (kind == "hgemm") {
      time_on_device<half>(entry, true, m, n, k);
    } else {
      time_on_device<float>(entry, kind != "solve", m, n, k);
    }
  }
}
