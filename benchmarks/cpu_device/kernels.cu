// Runs one kind of kernel some times: kernels NAME SIZE REPEATS. SIZE is a square's side.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

constexpr int tile = 16;
constexpr int threads = 256;

__global__ void naive(const float* a, const float* b, float* c, int n) {
  const int row = blockIdx.y * tile + threadIdx.y, column = blockIdx.x * tile + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float tile_a[tile][tile], tile_b[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    tile_a[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    tile_b[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += tile_a[y][k] * tile_b[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

__global__ void stencil(const float* in, float* out, int n) {
  const int row = blockIdx.y * tile + threadIdx.y, column = blockIdx.x * tile + threadIdx.x;
  if (row < 1 || column < 1 || row >= n - 1 || column >= n - 1) return;
  const int i = row * n + column;
  out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void reduction(const float* in, float* out) {
  __shared__ float partial[threads];
  const int t = threadIdx.x;
  partial[t] = in[blockIdx.x * threads + t];
  for (int step = threads / 2; step >= 32; step /= 2) {
    __syncthreads();
    if (t < step) partial[t] += partial[t + step];
  }
  if (t >= 32) return;
  float sum = partial[t];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (t == 0) atomicAdd(out, sum);
}

__global__ void histogram(const float* in, unsigned* bins, int count) {
  __shared__ unsigned local[threads];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * threads + threadIdx.x; i < count; i += gridDim.x * threads) {
    atomicAdd(&local[int(in[i] * 255)], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

__global__ void scan(const float* in, float* out) {
  __shared__ float sums[threads];
  const int t = threadIdx.x;
  sums[t] = in[blockIdx.x * threads + t];
  for (int step = 1; step < threads; step *= 2) {
    __syncthreads();
    const float before = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += before;
  }
  out[blockIdx.x * threads + t] = sums[t];
}

__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float staged[tile][tile + 1];
  const int x = threadIdx.x, y = threadIdx.y;
  staged[y][x] = in[(blockIdx.y * tile + y) * n + blockIdx.x * tile + x];
  __syncthreads();
  out[(blockIdx.x * tile + y) * n + blockIdx.y * tile + x] = staged[x][y];
}

// The threads of a block hand values to each other through global memory.
__global__ void exchange(float* data) {
  float* own = data + blockIdx.x * threads;
  own[threadIdx.x] += 1;
  __syncthreads();
  const float mirrored = own[threads - 1 - threadIdx.x];
  __syncthreads();
  own[threadIdx.x] = mirrored;
}

// The closest watch on memory is by the byte.
__global__ void brighten(unsigned char* image, int n) {
  image[(blockIdx.y * tile + threadIdx.y) * size_t(n) + blockIdx.x * tile + threadIdx.x] += 1;
}

// Each block goes on from what the one before it has written.
__global__ void relay(float* data, volatile unsigned* done) {
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  while (threadIdx.x == 0 && *done != blockIdx.x) continue;
  __syncthreads();
  data[i] += blockIdx.x == 0 ? 0 : data[i - threads] / 2;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) *done = (blockIdx.x + 1) % gridDim.x;
}

// The block that finishes last goes over one value from each of the others.
__global__ void last_block(float* data, unsigned* done) {
  __shared__ bool is_last;
  data[blockIdx.x * threads + threadIdx.x] += 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(done, gridDim.x - 1) == gridDim.x - 1;
  __syncthreads();
  for (unsigned block = threadIdx.x; is_last && block < gridDim.x; block += threads)
    data[block * threads] *= 2;
}

// The steps of the Collatz sequence: every lane takes its own way.
__global__ void divergent(float* out) {
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  int steps = 0;
  for (unsigned value = i % 50000 + 1; value != 1; ++steps) {
    if (value % 2 == 0) {
      while (value % 2 == 0) value /= 2;
    } else {
      value = 3 * value + 1;
    }
  }
  out[i] = steps;
}

template <class Element, class Precision, class Sum, int side, int depth>
__global__ void tensor(const Element* a, const Element* b, Sum* c, int n) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, side, side, depth, Precision, row_major> left;
  fragment<matrix_b, side, side, depth, Precision, row_major> right;
  fragment<accumulator, side, side, depth, Sum> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < n; k += depth) {
    load_matrix_sync(left, a + blockIdx.y * side * n + k, n);
    load_matrix_sync(right, b + k * n + blockIdx.x * side, n);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c + blockIdx.y * side * n + blockIdx.x * side, sum, n, mem_row_major);
}

// Repeats a short stretch of values, so that the host's memory stays out of the measurement.
template <class T>
T* upload(size_t count) {
  std::vector<T> values(1 << 16);
  for (T& value : values) value = T(float(drand48()));
  T* buffer;
  cudaMalloc(&buffer, count * sizeof(T));
  for (size_t done = 0; done < count; done += values.size()) {
    cudaMemcpy(buffer + done, values.data(), std::min(values.size(), count - done) * sizeof(T),
               cudaMemcpyHostToDevice);
  }
  return buffer;
}

template <class Element, class Sum, int side, int depth, class Precision = Element>
int run_tensor(int n, int repeats) {
  const Element *a = upload<Element>(n * n), *b = upload<Element>(n * n);
  Sum* c = upload<Sum>(n * n);
  while (repeats-- > 0)
    tensor<Element, Precision, Sum, side, depth><<<dim3(n / side, n / side), 32>>>(a, b, c, n);
  return cudaDeviceSynchronize();
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::string name = argv[1];
  const int n = atoi(argv[2]), count = n * n, repeats = atoi(argv[3]);
  if (name == "wmma") return run_tensor<half, float, 16, 16>(n, repeats);
  if (name == "bf16") return run_tensor<nv_bfloat16, float, 16, 16>(n, repeats);
  if (name == "tf32") return run_tensor<float, float, 16, 8, nvcuda::wmma::precision::tf32>(n, repeats);
  if (name == "int8") return run_tensor<signed char, int, 16, 16>(n, repeats);
  if (name == "fp64") return run_tensor<double, double, 8, 4>(n, repeats);
  const bool in_place = name == "exchange" || name == "brighten" || name == "relay" || name == "last_block";
  const float* a = upload<float>(in_place ? 1 : count);
  unsigned* counter;
  cudaMalloc(&counter, sizeof *counter);
  cudaMemset(counter, 0, sizeof *counter);
  const float* b = name == "naive" || name == "tiled" ? upload<float>(count) : nullptr;

  float* c = upload<float>(count);
  const dim3 grid(n / tile, n / tile), block(tile, tile);
  for (int repeat = repeats; repeat > 0; --repeat) {
    if (name == "naive") naive<<<grid, block>>>(a, b, c, n);
    if (name == "tiled") tiled<<<grid, block>>>(a, b, c, n);
    if (name == "stencil") stencil<<<grid, block>>>(a, c, n);
    if (name == "reduction") reduction<<<count / threads, threads>>>(a, c);
    if (name == "histogram") histogram<<<128, threads>>>(a, reinterpret_cast<unsigned*>(c), count);
    if (name == "scan") scan<<<count / threads, threads>>>(a, c);
    if (name == "transpose") transpose<<<grid, block>>>(a, c, n);
    if (name == "exchange") exchange<<<count / threads, threads>>>(c);
    if (name == "brighten")
      brighten<<<dim3(2 * grid.x, 2 * grid.y), block>>>(reinterpret_cast<unsigned char*>(c), 2 * n);
    if (name == "relay") relay<<<count / threads, threads>>>(c, counter);
    if (name == "last_block") last_block<<<count / threads, threads>>>(c, counter);
    if (name == "divergent") divergent<<<count / threads, threads>>>(c);
  }
  return cudaDeviceSynchronize();
}
