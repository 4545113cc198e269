// What the test programs share: device arrays with repeatable contents, and scenarios chosen by name.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

template <class T = int>
class Array {
 public:
  // Element i starts as a small whole number below `limit`, so that float sums are exact in any order.
  explicit Array(int size, int limit = 1) : size_(size), host_(new T[size]) {
    for (int i = 0; i < size; ++i) host_[i] = T(int((i + size) * 2654435761u >> 12) % limit);
    cudaMalloc(&device_, size * sizeof(T));
    cudaMemcpy(device_, host_, size * sizeof(T), cudaMemcpyHostToDevice);
  }
  Array(const Array&) = delete;
  ~Array() {
    cudaFree(device_);
    delete[] host_;
  }
  operator T*() const { return device_; }
  T* get() const { return device_; }

  const T* fetch() {
    cudaMemcpy(host_, device_, size_ * sizeof(T), cudaMemcpyDeviceToHost);
    return host_;
  }

  void print(const char* name) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(fetch());
    unsigned digest = 2166136261u;
    for (size_t i = 0; i < size_ * sizeof(T); ++i) digest = (digest ^ bytes[i]) * 16777619u;
    printf("%s: first %.10g, last %.10g, digest %08x, %s\n", name, double(host_[0]), double(host_[size_ - 1]),
           digest, cudaGetErrorName(cudaGetLastError()));
  }

 private:
  int size_;
  T* host_;
  T* device_ = nullptr;
};

__device__ inline int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// For use in main(int, char** argv).
#define SCENARIO(name) if (strcmp(argv[1], #name) == 0)
