// Runs one kind of kernel some times: kernels NAME SIZE REPEATS. SIZE is a square's side.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>
#include <cstdlib>
#include <cuda/barrier>
#include <string>
#include <vector>

#pragma nv_diag_suppress static_var_with_dynamic_init

constexpr int tile = 16;
constexpr int threads = 256;

template <bool swapped>
__global__ void naive(const float* a, const float* b, float* c, int n) {
  const int x = blockIdx.x * tile + threadIdx.x, y = blockIdx.y * tile + threadIdx.y;
  const int row = swapped ? x : y, column = swapped ? y : x;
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

// Each thread has 6x6 results. The side must be a multiple of 96.
__global__ void register_tiles(const float* a, const float* b, float* c, int n) {
  constexpr int each = 6, across = 16, side = each * across, depth = 8;
  __shared__ float tile_a[side][depth], tile_b[depth][side];
  const int t = threadIdx.x, x = t % across * each, y = t / across * each;
  a += blockIdx.y * side * n, b += blockIdx.x * side, c += blockIdx.y * side * n + blockIdx.x * side;
  float sums[each][each] = {};
  for (int start = 0; start < n; start += depth) {
    for (int pass = 0; pass < side * depth; pass += threads) {
      const int i = pass + t;
      tile_a[i / depth][i % depth] = a[i / depth * n + start + i % depth];
      tile_b[i / side][i % side] = b[(start + i / side) * n + i % side];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      for (int i = 0; i < each; ++i) {
        for (int j = 0; j < each; ++j) sums[i][j] += tile_a[y + i][k] * tile_b[k][x + j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < each; ++i) {
    for (int j = 0; j < each; ++j) c[(y + i) * n + x + j] = sums[i][j];
  }
}

// One warp for each row.
__global__ void softmax(const float* in, float* out, int n) {
  in += blockIdx.x * n, out += blockIdx.x * n;
  float largest = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < n; i += 32) largest = fmaxf(largest, in[i]);
  for (int step = 16; step > 0; step /= 2) largest = fmaxf(largest, __shfl_xor_sync(~0u, largest, step));
  for (int i = threadIdx.x; i < n; i += 32) sum += expf(in[i] - largest);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  for (int i = threadIdx.x; i < n; i += 32) out[i] = expf(in[i] - largest) / sum;
}

struct Roots {
  __device__ float operator()(float x) const { return rsqrtf(x + 1); }
};
struct HalfPairs {
  __device__ float operator()(float x) const {
    const half2 pair = __floats2half2_rn(x, 1 - x);
    return __low2float(__hfma2(pair, __hadd2(pair, pair), __hmul2(pair, pair)) * __float2half2_rn(0.3f));
  }
};
struct Bfloats {
  __device__ float operator()(float x) const { return __bfloat162float(__float2bfloat16(x * 1.01f)); }
};
struct Quotients {
  __device__ float operator()(double x) const { return x > 0.5 ? 1.0 / (x + 1) : x / 0.7; }
};

template <class Step>
__global__ void iterate(const float* in, float* out) {
  const float start = in[blockIdx.x * threads + threadIdx.x];
  float value = start;
  for (int round = 0; round < 32; ++round) value = 0.5f * Step()(value) + start;
  out[blockIdx.x * threads + threadIdx.x] = value;
}

__global__ void global_histogram(const float* in, unsigned* bins) {
  atomicAdd(&bins[int(in[blockIdx.x * threads + threadIdx.x] * 255)], 1);
}

template <bool with_object>
__global__ void mirror(float* out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int values[threads];
  int value = threadIdx.x;
  if (threadIdx.x == 0) init(&barrier, threads);
  __syncthreads();
  for (int round = 0; round < 64; ++round) {
    values[threadIdx.x] = value;
    with_object ? barrier.arrive_and_wait() : __syncthreads();
    value += values[threads - 1 - threadIdx.x];
    with_object ? barrier.arrive_and_wait() : __syncthreads();
  }
  out[blockIdx.x * threads + threadIdx.x] = value;
}

// One thread for each query, with a running softmax over tiles of keys.
__global__ void attention(const float* in, float* out, int length) {
  constexpr int size = 32;
  __shared__ float keys[size][size], values[size][size];
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float query[size], sums[size] = {}, largest = -INFINITY, total = 0;
  for (int d = 0; d < size; ++d) query[d] = in[row * size + d];
  for (int start = 0; start < length; start += size) {
    for (int i = threadIdx.x; i < size * size; i += blockDim.x) {
      keys[i / size][i % size] = in[(length + start) * size + i];
      values[i / size][i % size] = in[(2 * length + start) * size + i];
    }
    __syncthreads();
    for (int key = 0; key < size; ++key) {
      float score = 0;
      for (int d = 0; d < size; ++d) score += query[d] * keys[key][d];
      const float top = fmaxf(largest, score), fading = expf(largest - top), weight = expf(score - top);
      for (int d = 0; d < size; ++d) sums[d] = sums[d] * fading + weight * values[key][d];
      total = total * fading + weight, largest = top;
    }
    __syncthreads();
  }
  for (int d = 0; d < size; ++d) out[row * size + d] = sums[d] / total;
}

__global__ void bitonic_step(float* data, unsigned run, unsigned distance) {
  const unsigned i = blockIdx.x * threads + threadIdx.x, other = i ^ distance;
  if (other < i) return;
  const float first = data[i], second = data[other];
  if ((first > second) == ((i & run) == 0)) data[i] = second, data[other] = first;
}

// One thread for each row, of 4 to 27 entries in scattered columns.
__global__ void sparse_product(const float* in, float* out, int count) {
  const int row = blockIdx.x * threads + threadIdx.x, entries = 4 + int(in[row] * 24);
  float sum = 0;
  for (int at = row * 28; at < row * 28 + entries; ++at) sum += in[at] * in[int(in[at + 1] * (count - 1))];
  out[row] = sum;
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
  const bool is_product = name == "naive" || name == "swapped" || name == "tiled" || name == "registers";
  const bool in_place = name == "exchange" || name == "brighten" || name == "relay" || name == "last_block";
  const float* a = upload<float>(in_place ? 1 : count);
  unsigned *counter, *bins;
  cudaMalloc(&bins, 256 * sizeof *bins);
  cudaMemset(bins, 0, 256 * sizeof *bins);
  cudaMalloc(&counter, sizeof *counter);
  cudaMemset(counter, 0, sizeof *counter);
  const float* b = is_product ? upload<float>(count) : nullptr;

  float* c = upload<float>(count);
  const dim3 grid(n / tile, n / tile), block(tile, tile);
  for (int repeat = repeats; repeat > 0; --repeat) {
    if (name == "naive") naive<false><<<grid, block>>>(a, b, c, n);
    if (name == "swapped") naive<true><<<grid, block>>>(a, b, c, n);
    if (name == "registers") register_tiles<<<dim3(n / 96, n / 96), threads>>>(a, b, c, n);
    if (name == "softmax") softmax<<<n, 32>>>(a, c, n);
    if (name == "rsqrt") iterate<Roots><<<count / threads, threads>>>(a, c);
    if (name == "half2") iterate<HalfPairs><<<count / threads, threads>>>(a, c);
    if (name == "to_bf16") iterate<Bfloats><<<count / threads, threads>>>(a, c);
    if (name == "doubles") iterate<Quotients><<<count / threads, threads>>>(a, c);
    if (name == "atomics") global_histogram<<<count / threads, threads>>>(a, bins);
    if (name == "syncthreads") mirror<false><<<count / threads, threads>>>(c);
    if (name == "barrier") mirror<true><<<count / threads, threads>>>(c);
    if (name == "attention") attention<<<n / 64, 64>>>(a, c, n);
    if (name == "spmv") sparse_product<<<count / 32 / threads, threads>>>(a, c, count);
    for (int run = 2; name == "sort" && run <= count; run *= 2) {
      for (int distance = run / 2; distance > 0; distance /= 2)
        bitonic_step<<<count / threads, threads>>>(c, run, distance);
    }
    for (int launch = 0; name == "launches" && launch < 1000; ++launch) scan<<<1, threads>>>(a, c);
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
