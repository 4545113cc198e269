// Calls, branches, and each kind of variable that device code can have.
#include <cassert>
#include <cmath>

#include "../support.cuh"

struct Mixed {
  char tag;
  double weight;
  short counts[5];
};

__device__ __noinline__ Mixed reweigh(Mixed m, int* calls, float factor) {
  ++*calls;
  m.weight = m.weight * factor + m.counts[m.tag % 5];
  return m;
}
__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ int walk(const int* parent, int depth) {
  int mine[3] = {parent[1] + depth, parent[2], parent[0] * 2};
  return depth == 0 ? mine[parent[0] % 3] : walk(mine, depth - 1) + mine[depth % 3];
}
__device__ __noinline__ int exchange(int* box, int value) {
  box[threadIdx.x] = value;
  __syncthreads();
  return box[63 - threadIdx.x] + __shfl_down_sync(~0u, value, 1);
}

__global__ void calls(int* data, int* results, Mixed start) {
  __shared__ int box[64];
  const int t = threadIdx.x, seed[3] = {t, data[t], 1};
  // First, since a GPU's warps need not come together again after recursion, and a barrier needs that.
  results[192 + t] = exchange(box, data[t]);
  int count = 0;
  start.tag = t;
  if (t % 3) start = reweigh(start, &count, 0.5f);
  start = reweigh(start, &data[t], 4);
  results[t] = int(start.weight) + count;
  results[64 + t] = fibonacci(t % 9);
  results[128 + t] = walk(seed, t % 4);
}

__device__ int twice(int x) { return 2 * x; }
__device__ int square(int x) { return x * x; }
__device__ int negated(int x) { return -x; }
using Function = int (*)(int);
__device__ Function functions[] = {twice, square, negated};

struct Shape {
  __device__ virtual int area(int side) const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  __device__ int area(int side) const override { return side * side; }
};
struct Strip : Shape {
  int width = 3;
  __device__ int area(int side) const override { return side * width; }
};

__global__ void indirect(int* data, Function chosen) {
  const int t = threadIdx.x;
  Square square;
  Strip strip;
  const Shape* shapes[] = {&square, &strip};
  data[t] = chosen(functions[data[t] % 3](t)) + shapes[data[t] % 2]->area(t);
}

__global__ void heap(int* data) {
  int* numbers = new int[threadIdx.x + 1];
  for (int i = 0; i <= threadIdx.x; ++i) numbers[i] = i * i;
  data[threadIdx.x] = numbers[threadIdx.x / 2];
  delete[] numbers;
}

__global__ void branches(int* data) {
  int value = data[threadIdx.x] & 1023;
  for (int step = 0; step < threadIdx.x; ++step) {
    switch ((value + step) % 11) {
      case 0: value += 17; break;
      case 1: value ^= 0x55; [[fallthrough]];
      case 2: value *= 3; break;
      case 3: value = __popc(value); break;
      case 4: continue;
      case 5: value /= step + 1; break;
      case 6: value = __brev(value) >> 22; break;
      case 7: value += data[64 + step]; break;
      case 8:
        if (value % 7 == 0) goto done;
        break;
      case 9: value <<= 2; break;
      default: value += step;
    }
    value &= 1023;
  }
done:
  asm("{ .reg .u32 i; and.b32 i, %0, 1; table: .branchtargets even, odd; brx.idx i, table;"
      "odd: mul.lo.s32 %0, %0, 3; even: add.s32 %0, %0, 1; }"
      : "+r"(value));
  data[threadIdx.x] = value;
}

__constant__ float weights[4] = {0.5f, -2};
__constant__ Mixed preset = {'a', 2.5, {1, 2, 3, 4, 5}};
__constant__ int uploaded[8];
__device__ int table[2][3] = {{1, 2, 3}, {4}};
__device__ int* row = table[1];
__device__ const char* word = "constant";
__device__ long long zeroed[4];
__managed__ int shared_with_host = 5;

__device__ __noinline__ int read_anywhere(const int* p) { return *p; }

__global__ void variables(int* data, const __grid_constant__ Mixed given) {
  extern __shared__ int dynamic[];
  __shared__ int fixed[32];
  static int launches;
  const int t = threadIdx.x;
  int local[20] = {};
  for (int i = 0; i < 20; ++i) local[(i * 7 + t) % 20] += i;
  dynamic[t] = t, fixed[t] = -3 * t;
  __syncthreads();
  const int* places[] = {&local[t % 20], &dynamic[31 - t], &fixed[t / 2], &uploaded[t % 8], row, &data[t]};
  data[t] = read_anywhere(places[t % 6]) + weights[t % 4] * 2 + preset.counts[t % 5] + word[t % 8] +
            zeroed[t % 4] + given.counts[t % 5] + __isShared(places[t % 6]);
  if (t == 0) shared_with_host += ++launches;
  assert(t < 32);
}

__global__ void print(double real, const char* text) {
  printf("plain\n");
  printf("%d %u %5d|%-5d|%05d %+d %x %#X %o %c %%\n", -1, ~0u, 42, 42, 42, 42, 255, 255, 8, 'z');
  printf("%ld %lld %llu %llx %hd\n", -5L, -(1LL << 40), ~0ULL, 1ULL << 36, short(-3));
  printf("%f %.2f %10.3e %g %G %a %lf\n", real, float(real), real, real * 1e20, 1e-10, 0.5, real * INFINITY);
  printf("%s|%10s|%-6.3s|%p\n", text, "literal", text, (void*)0);
  printf("returns %d\n", printf("%d %s\n", 1, "two"));
}

int main() {
  Array<> data(128, 100);
  const Mixed mixed = {1, 8.0, {5, 6, 7, 8, 9}};
  Array<> results(256);
  calls<<<1, 64>>>(data, results, mixed);
  results.print("calls");
  Array<> small(64, 50);
  Function chosen;
  cudaMemcpyFromSymbol(&chosen, functions, sizeof chosen, 2 * sizeof chosen);
  indirect<<<1, 64>>>(small, chosen);
  small.print("indirect calls");
  heap<<<1, 40>>>(small);
  small.print("heap");
  Array<> seeds(128, 1000);
  branches<<<1, 64>>>(seeds);
  seeds.print("branches");
  const int upload[8] = {8, 7, 6, 5, 4, 3, 2, 1};
  cudaMemcpyToSymbol(uploaded, upload, sizeof upload);
  shared_with_host *= 10;
  for (int launch = 0; launch < 2; ++launch) variables<<<1, 32, 128>>>(data, mixed);
  data.print("variables");
  printf("managed variable: %d\n", shared_with_host);
  Array<char> text(8);
  cudaMemcpy(text, "string", 7, cudaMemcpyHostToDevice);
  print<<<1, 1>>>(3.14159, text);
  cudaDeviceSynchronize();
}
