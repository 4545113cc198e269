// Enough of cuRAND for error-checking helpers and unused code to compile without it.
#pragma once

#include <cuda_runtime.h>

using curandGenerator_t = struct curandGeneratorOpaque*;
enum curandStatus_t {
  CURAND_STATUS_SUCCESS,
  CURAND_STATUS_VERSION_MISMATCH,
  CURAND_STATUS_NOT_INITIALIZED,
  CURAND_STATUS_ALLOCATION_FAILED,
  CURAND_STATUS_TYPE_ERROR,
  CURAND_STATUS_OUT_OF_RANGE,
  CURAND_STATUS_LENGTH_NOT_MULTIPLE,
  CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
  CURAND_STATUS_LAUNCH_FAILURE,
  CURAND_STATUS_PREEXISTING_FAILURE,
  CURAND_STATUS_INITIALIZATION_FAILED,
  CURAND_STATUS_ARCH_MISMATCH,
  CURAND_STATUS_INTERNAL_ERROR
};
enum curandRngType_t {
  CURAND_RNG_PSEUDO_DEFAULT,
  CURAND_RNG_PSEUDO_XORWOW,
  CURAND_RNG_PSEUDO_MRG32K3A,
  CURAND_RNG_PSEUDO_MTGP32,
  CURAND_RNG_PSEUDO_MT19937,
  CURAND_RNG_PSEUDO_PHILOX4_32_10
};

extern "C" {
curandStatus_t curandCreateGenerator(...), curandDestroyGenerator(...),
    curandSetPseudoRandomGeneratorSeed(...), curandGenerate(...), curandGenerateUniform(...),
    curandGenerateUniformDouble(...), curandGenerateNormal(...);
}
