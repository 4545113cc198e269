// How far a GPU's tensor cores drift from the exact sum, in units of 2^-24 of the sum of the terms'
// magnitudes.
//
//   nvcc -std=c++17 -arch=native tensor_drift.cu && ./a.out

#include <cuda_bf16.h>
#include <mma.h>
#include <thrust/universal_vector.h>

#include <cstdio>
#include <random>

namespace wmma = nvcuda::wmma;

constexpr int kSide = 16;

template <typename Operand, typename Stored, int kStep>
__global__ void multiply(const Stored* a, const Stored* b, float* c, int terms) {
  wmma::fragment<wmma::matrix_a, kSide, kSide, kStep, Operand, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, kSide, kSide, kStep, Operand, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, kSide, kSide, kStep, float> sum;
  wmma::fill_fragment(sum, 0);
  for (int k = 0; k < terms; k += kStep) {
    wmma::load_matrix_sync(left, a + k, terms);
    wmma::load_matrix_sync(right, b + k * kSide, kSide);
    wmma::mma_sync(sum, left, right, sum);
  }
  wmma::store_matrix_sync(c, sum, kSide, wmma::mem_row_major);
}

template <typename Operand, typename Stored, int kStep>
double worst_drift(float lowest, int terms) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(lowest, 1);
  thrust::universal_vector<Stored> a(kSide * terms), b(kSide * terms);
  thrust::universal_vector<float> c(kSide * kSide);
  for (int i = 0; i < kSide * terms; ++i) {
    a[i] = Stored(float(half(uniform(random))));  // So that tf32 loses no digit of them.
    b[i] = Stored(float(half(uniform(random))));
  }
  multiply<Operand, Stored, kStep><<<1, 32>>>(a.data().get(), b.data().get(), c.data().get(), terms);
  cudaDeviceSynchronize();
  double worst = 0;
  for (int cell = 0; cell < kSide * kSide; ++cell) {
    double exact = 0, scale = 0;
    for (int k = 0; k < terms; ++k) {
      const double term = double(float(a[cell / kSide * terms + k])) * float(b[k * kSide + cell % kSide]);
      exact += term;
      scale += std::fabs(term);
    }
    worst = std::max(worst, std::fabs(c[cell] - exact) / scale * 0x1p24);
  }
  return worst;
}

int main() {
  for (const float lowest : {0.0F, -1.0F}) {
    for (const int terms : {16, 256, 4096, 16384}) {
      std::printf("%5d terms from %2.0f to 1: half %6.1f, bfloat16 %6.1f, tf32 %6.1f\n", terms, lowest,
                  worst_drift<half, half, 16>(lowest, terms),
                  worst_drift<__nv_bfloat16, __nv_bfloat16, 16>(lowest, terms),
                  worst_drift<wmma::precision::tf32, float, 8>(lowest, terms));
    }
  }
}
