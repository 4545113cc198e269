// PTX as people write it by hand, which is looser than what nvcc writes.
#include "../support.cuh"

__device__ int bias = 11;

__device__ __forceinline__ int count_down(int from) {
  int steps;
  asm volatile(
      "{\n"
      "  .reg .pred more, odd;  // two at once\n"
      "  .reg .u32 left, t<2>;\n"
      "  mov.u32 left, %1; mov.u32 %0, 0;\n"
      "AGAIN: /* a label in its own scope may appear many times */\n"
      "  and.b32 t0, left, 0X1; setp.ne.u32 odd, t0, 0U;\n"
      "  @!odd add.s32 %0, %0, (3 << 2) - 2 * 5;\n"
      "  { .reg .u32 left; mov.u32 left, WARP_SZ; @odd add.s32 %0, %0, left; }\n"
      "  sub.u32 left, left, 1; setp.gt.s32 more, left, 0;\n"
      "  @more bra AGAIN;\n"
      "}"
      : "=r"(steps)
      : "r"(from));
  return steps;
}

__global__ void syntax(int* data) {
  int value = count_down(threadIdx.x) + count_down(data[threadIdx.x] % 5);
  float scaled = value;
  asm("fma.rn.f32 %0, %0, 0.5, 0F40000000; mul.f32 %0, %0, -2.0e0;" : "+f"(scaled));
  asm("{.reg .s32 b; ld.global.s32 b, [bias]; add.s32 %0, %0, b;}" : "+r"(value));
  asm("{.reg .b16 lo, hi; mov.b32 {lo,hi}, %0; mov.b32 %0, {hi,lo};}" : "+r"(value));
  asm("{.reg .b8 a,b,c,d; mov.b32 {a,b,c,d}, %0; mov.b32 %0, {d,a,b,c};}" : "+r"(value));
  asm("{.reg .pred p; setp.lt.and.s32 p|_, %0, %1, 1; selp.s32 %0, %0, -1, p;}" : "+r"(value) : "n"(1 << 30));
  data[threadIdx.x] = value + int(scaled) + bias;
}

__global__ void addressing(const float* in, float* out) {
  __shared__ __align__(16) float tile[128];
  unsigned shared;
  float a, b, c, d;
  asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(shared) : "l"(tile));
  asm volatile("ld.global.nc.L2::128B.v4.f32 {%0, %1, %2, %3}, [%4 + -16];"
               : "=f"(a), "=f"(b), "=f"(c), "=f"(d)
               : "l"(in + 4 + 4 * threadIdx.x));
  asm volatile("st.shared::cta.v4.f32 [%0 + %1], {%2, %3, 1.0, %4};" ::"r"(shared + 16 * threadIdx.x - 64),
               "n"(64), "f"(a + d), "f"(b), "f"(c)
               : "memory");
  asm volatile("barrier.cta.sync.aligned 0;" ::: "memory");
  asm volatile("ld.shared.v2.f32 {%0, _}, [%1];"
               : "=f"(a)
               : "l"(__cvta_generic_to_shared(tile + 124 - 4 * threadIdx.x)));
  asm volatile("ldu.global.f32 %0, [%1];" : "=f"(b) : "l"(in));
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %2, 20; @p ld.global.f32 %0, [%1]; @!p mov.b32 %0, 0; }"
               : "=f"(c)
               : "l"(in + 108 + threadIdx.x), "r"(threadIdx.x));
  asm volatile(
      "{ .shared .align 4 .f32 own[32]; .reg .u32 at; mov.u32 at, own; mad.lo.u32 at, %1, 4, at;"
      "st.shared.f32 [at], %0; bar.cta.sync 0; ld.shared.f32 %0, [own+8]; }"
      : "+f"(d)
      : "r"(threadIdx.x));
  out[threadIdx.x] = a + 10 * b + 100 * c + 1000 * d + tile[4 * threadIdx.x + 2];
}

// A guarded copy, a copy that is told to ignore its source, and a barrier that is awaited by its phase.
__global__ void copies(const int* in, int* out) {
  __shared__ __align__(16) int stage[2][64];
  __shared__ unsigned long long barrier;
  const unsigned first = __cvta_generic_to_shared(&stage[0][2 * threadIdx.x]),
                 at = __cvta_generic_to_shared(&barrier);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared::cta.b64 [%0], 32;" ::"r"(at) : "memory");
  __syncthreads();
  asm volatile(
      "{ .reg .pred p; setp.ge.u32 p, %2, 20;"
      "@!p cp.async.ca.shared::cta.global.L2::64B [%0], [%1], 8;"
      "@p st.shared.v2.b32 [%0], {5, 6};"
      "cp.async.ca.shared.global [%0+256], [%1+8], 8, p;"
      "cp.async.mbarrier.arrive.noinc.shared.b64 [%3];"
      "mbarrier_wait: mbarrier.test_wait.parity.shared.b64 p, [%3], 0; @!p bra mbarrier_wait; }" ::"r"(first),
      "l"(in + 2 * threadIdx.x), "r"(threadIdx.x), "r"(at)
      : "memory");
  __syncthreads();
  out[threadIdx.x] = stage[0][63 - threadIdx.x] * 1000 + stage[1][2 * threadIdx.x];
}

__global__ void clocks(int* out) {
  unsigned multiprocessor, count, dynamic;
  const long long start = clock64();
  asm("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid; mov.u32 %2, %%dynamic_smem_size;"
      : "=r"(multiprocessor), "=r"(count), "=r"(dynamic));
  while (clock64() - start < 2000) {
  }
  *out = (multiprocessor < count) + dynamic;
}

int main() {
  Array<> data(128, 90), out(32);
  Array<float> in(128, 9), sums(32);
  syntax<<<1, 40>>>(data);
  data.print("syntax");
  addressing<<<1, 32>>>(in, sums);
  sums.print("addressing");
  copies<<<1, 32>>>(data, out);
  out.print("copies");
  clocks<<<1, 1, 96>>>(out);
  out.print("clocks");
}
