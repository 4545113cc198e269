// Exact intrinsics, whatever instructions the headers make of them.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "../support.cuh"

// clang-format off
#define PACKED(name) X(__v##name##2(a, b)) X(__v##name##4(a, b))
#define EXPRESSIONS \
  PACKED(absdiffs) PACKED(absdiffu) PACKED(add) PACKED(addss) PACKED(addus) PACKED(avgs) PACKED(avgu) \
  PACKED(cmpeq) PACKED(cmpges) PACKED(cmpltu) PACKED(haddu) PACKED(maxs) PACKED(minu) PACKED(sads) PACKED(sadu) \
  PACKED(setne) PACKED(setles) PACKED(sub) PACKED(subss) PACKED(subus) X(__vabsss2(a)) X(__vnegss4(a)) \
  X(__vimax3_s32(a, b, 5)) X(__viaddmin_s16x2_relu(a, b, a ^ b)) X(__hadd(int(a), int(b))) X(__urhadd(a, b)) \
  X(__byte_perm(a, b, a)) X(__ffsll(wide)) X(__clzll(wide)) X(__fns(a, b % 32, 2)) X(__funnelshift_rc(a, b, a % 50)) \
  X(__mul24(a, b)) X(__umul64hi(wide, ~wide)) X(__usad(a, b, 1)) X(__dp4a(int(a), int(b), 3)) \
  X(wide / (b | 1)) X((long long)wide % int(b | 1)) X((__int128)wide * wide / (b | 1) >> 20) X(short(a) / (char(b) | 1)) \
  X(__float2int_rd(x)) X(__float2ull_ru(x)) X(llrintf(x)) X(lroundf(x)) X(__double2hiint(x)) X(ilogbf(x)) \
  X(__float_as_uint(__ull2float_rz(wide))) X(__float_as_uint(__fmaf_ru(x, y, x))) X(__float_as_uint(x / y)) \
  X(__float_as_uint(nextafterf(x, y))) X(__float_as_uint(ldexpf(x, b % 9))) X(__double2loint(__ddiv_rd(x, y))) \
  X(__half_as_ushort(__hfma(h, g, h))) X(__half_as_ushort(hrint(h))) X(__half2int_rz(h)) X(h < g) X(__hisnan(h)) \
  X(__half_as_ushort(__low2half(__hmax2(__half2(h, g), __half2(g, -h))))) X(__hbgt2(__half2(h, g), __half2(g, g))) \
  X(__hlt2_mask(__half2(h, g), __half2(g, h))) X(__half_as_ushort(__shfl_xor_sync(~0u, h, 3))) \
  X(__bfloat16_as_ushort(__nv_bfloat16(x) - __nv_bfloat16(y))) X(__bfloat16_as_ushort(__float2bfloat16_rd(x))) \
  X(__nv_bfloat16(x) >= __nv_bfloat16(y)) X(__bfloat16_as_ushort(__ll2bfloat16_rn(wide))) X(__nv_fp8_e4m3(x).__x) \
  X(__shfl_up_sync(~0u, wide, 2, 8)) X(__reduce_min_sync(~0u, a)) X(__match_any_sync(~0u, x > 0))
// clang-format on

__global__ void evaluate(unsigned long long* digests) {
  const unsigned a = threadIdx.x * 2654435761u, b = (a >> 7) * 0x85ebca6bu + 1;
  const unsigned long long wide = (0ull + a << 32 | b) >> threadIdx.x % 64;
  const float x = int(a) / 4e7f, y = int(b) / 3e8f;
  const __half h = x, g = y;
#define X(expression) atomicAdd(digests++, (unsigned long long)(expression) * (2 * threadIdx.x + 1));
  EXPRESSIONS
#undef X
}

__global__ void accumulate(__half* halves, __nv_bfloat16* brains, double* doubles, unsigned short* shorts) {
  atomicAdd(&halves[threadIdx.x % 3], __half(2));
  atomicAdd(reinterpret_cast<__half2*>(halves) + 2, __half2(1, 3));
  atomicAdd(&brains[threadIdx.x % 2], __nv_bfloat16(1));
  atomicAdd(doubles, 0.25 * threadIdx.x);
  atomicCAS(&shorts[threadIdx.x], 1, threadIdx.x);
}

int main() {
#define X(expression) #expression,
  const char* names[] = {EXPRESSIONS};
  Array<unsigned long long> digests(sizeof names / sizeof names[0]);
  evaluate<<<1, 128>>>(digests);
  const unsigned long long* digest = digests.fetch();
  for (const char* name : names) printf("%s: %llx\n", name, *digest++);

  Array<__half> halves(6);
  Array<__nv_bfloat16> brains(2);
  Array<double> doubles(1);
  Array<unsigned short> shorts(64, 3);
  accumulate<<<1, 64>>>(halves, brains, doubles, shorts);
  halves.print("half atomics"), brains.print("bf16 atomics"), doubles.print("double atomics");
  shorts.print("16-bit compare and swap");
}
