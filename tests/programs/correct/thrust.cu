// Thrust's containers, iterators and common algorithms.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cstdio>

struct Scramble {
  __device__ int operator()(int index) const { return index * 2654435761u >> 24; }
};
struct ByLowBits {
  __device__ bool operator()(int a, int b) const { return a % 64 < b % 64; }
};

int main() {
  constexpr int kSize = 6007;
  thrust::device_vector<int> values(kSize), keys(kSize), sums(kSize);
  const thrust::counting_iterator<int> zero(0);
  thrust::transform(zero, zero + kSize, values.begin(), Scramble());
  values[5] = 1000;
  printf("reduce: %d\n", thrust::reduce(values.begin(), values.end()));
  thrust::stable_sort(values.begin(), values.end(), ByLowBits());
  printf("sort: %d %d\n", int(values[100]), int(values.back()));
  const auto ends = thrust::reduce_by_key(values.begin(), values.end(), zero, keys.begin(), sums.begin());
  printf("reduce by key: %d runs\n", int(ends.first - keys.begin()));
  printf("inner product: %lld\n", thrust::inner_product(keys.begin(), keys.end(), values.begin(), 0LL));
  const thrust::host_vector<int> host = sums;
  printf("copy back: %d %d\n", host[1], host[2000]);
}
