// CUDA's maths library is built on approximate instructions, so its results are held to the host's.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>

#include "../support.cuh"

constexpr int kSize = 96;

#define LIBM(name, low, high) \
  X(float, low, high, 1e-6, name##f(x), name(x)) X(double, low, high, 1e-14, name(x), name(x))
// clang-format off
#define FUNCTIONS \
  LIBM(sin, -1e6, 1e6) LIBM(cos, -1e12, 1e12) LIBM(tan, -1.5, 1.5) LIBM(asin, -1, 1) LIBM(atan, -9, 9) \
  LIBM(exp, -80, 80) LIBM(exp2, -99, 99) LIBM(expm1, -1, 1) LIBM(log, 1e-3, 50) LIBM(log1p, -0.5, 3) \
  LIBM(log10, 1e-3, 1e9) LIBM(sinh, -9, 9) LIBM(tanh, -5, 5) LIBM(cbrt, -99, 99) LIBM(erf, -3, 3) \
  LIBM(tgamma, 0.5, 9) LIBM(round, -9, 9) LIBM(sqrt, 0, 1e9) \
  X(float, 0.1, 9, 1e-6, powf(x, 2.5f), pow(x, 2.5)) X(double, 0.1, 9, 1e-14, pow(x, -x), pow(x, -x)) \
  X(float, -99, 99, 0, fmodf(x, 0.75f), fmod(x, 0.75)) X(double, -99, 99, 0, fmod(x, 0.1), fmod(x, 0.1)) \
  X(float, -9, 9, 1e-6, atan2f(x, -2), atan2(x, -2)) X(double, -9, 9, 1e-14, hypot(x, 3.0), hypot(x, 3)) \
  X(float, 0.1, 9, 1e-6, rsqrtf(x), 1 / sqrt(x)) X(double, 0.1, 9, 1e-14, rsqrt(x), 1 / sqrt(x)) \
  X(float, -3, 3, 1e-6, __sinf(x), sin(x)) X(float, -3, 3, 1e-6, __cosf(x), cos(x)) \
  X(float, -1, 1, 1e-5, __tanf(x), tan(x)) X(float, -9, 9, 1e-5, __expf(x), exp(x)) \
  X(float, 0.1, 99, 1e-6, __logf(x), log(x)) X(float, 0.1, 9, 1e-5, __powf(x, 3), x * x * x) \
  X(float, 1, 9, 1e-6, __fdividef(3, x), 3 / x) X(float, -2, 2, 0, __saturatef(x), fmin(fmax(x, 0), 1)) \
  X(float, 0.1, 9, 1e-7, __frsqrt_rn(x), 1 / sqrt(x)) \
  X(float, -3, 3, 3e-3, hexp(__half(x)), exp(x)) X(float, -3, 3, 3e-3, hsin(__half(x)), sin(x)) \
  X(float, 1, 9, 3e-3, __half(5) / hsqrt(__half(x)), 5 / sqrt(x)) \
  X(float, 1, 9, 3e-3, __high2float(h2log(__floats2half2_rn(1, x))), log(x)) \
  X(float, 1, 9, 2e-2, __nv_bfloat16(x) * __nv_bfloat16(x) + __nv_bfloat16(1) / __nv_bfloat16(x), x * x + 1 / x)
// clang-format on

__global__ void evaluate(double* values) {
#define X(Type, low, high, tolerance, on_device, on_host) \
  {                                                       \
    const Type x = values[threadIdx.x];                   \
    values[threadIdx.x] = Type(on_device);                \
    values += kSize;                                      \
  }
  FUNCTIONS
#undef X
}

struct Function {
  const char* name;
  double low, high, tolerance;
  double (*expected)(double);

  // Floats, so that both precisions see the same argument.
  double argument(int index) const { return float(low + (high - low) * (index + 0.37) / kSize); }
};

int main() {
#define X(Type, low, high, tolerance, on_device, on_host) \
  {#Type " " #on_device, low, high, tolerance, [](double x) -> double { return on_host; }},
  const Function functions[] = {FUNCTIONS};
  constexpr int kValues = sizeof functions / sizeof functions[0] * kSize;
  static double arguments[kValues];
  for (int i = 0; i < kValues; ++i) arguments[i] = functions[i / kSize].argument(i % kSize);
  Array<double> values(kValues);
  cudaMemcpy(values, arguments, sizeof arguments, cudaMemcpyHostToDevice);
  evaluate<<<1, kSize>>>(values);
  const double* got = values.fetch();
  for (const Function& function : functions) {
    int close = 0;
    for (int i = 0; i < kSize; ++i, ++got) {
      const double expected = function.expected(function.argument(i));
      close += fabs(*got - expected) <= function.tolerance * fmax(1, fabs(expected));
    }
    printf("%s: %d of %d close\n", function.name, close, kSize);
  }
}
