// Enough of cuBLAS for error-checking helpers and unused code to compile without it.
#pragma once

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <library_types.h>

using cublasHandle_t = struct cublasHandleOpaque*;
using cublasLtHandle_t = struct cublasLtHandleOpaque*;
using cublasDataType_t = cudaDataType;
enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS,
  CUBLAS_STATUS_NOT_INITIALIZED,
  CUBLAS_STATUS_ALLOC_FAILED,
  CUBLAS_STATUS_INVALID_VALUE,
  CUBLAS_STATUS_ARCH_MISMATCH,
  CUBLAS_STATUS_MAPPING_ERROR,
  CUBLAS_STATUS_EXECUTION_FAILED,
  CUBLAS_STATUS_INTERNAL_ERROR,
  CUBLAS_STATUS_NOT_SUPPORTED,
  CUBLAS_STATUS_LICENSE_ERROR
};
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasMath_t {
  CUBLAS_DEFAULT_MATH,
  CUBLAS_TENSOR_OP_MATH,
  CUBLAS_PEDANTIC_MATH,
  CUBLAS_TF32_TENSOR_OP_MATH
};
enum cublasGemmAlgo_t {
  CUBLAS_GEMM_DEFAULT,
  CUBLAS_GEMM_DFALT,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP,
  CUBLAS_GEMM_DFALT_TENSOR_OP
};
enum cublasComputeType_t {
  CUBLAS_COMPUTE_16F,
  CUBLAS_COMPUTE_32F,
  CUBLAS_COMPUTE_32F_PEDANTIC,
  CUBLAS_COMPUTE_32F_FAST_16F,
  CUBLAS_COMPUTE_32F_FAST_16BF,
  CUBLAS_COMPUTE_32F_FAST_TF32,
  CUBLAS_COMPUTE_64F,
  CUBLAS_COMPUTE_32I
};

extern "C" {
cublasStatus_t cublasCreate(...), cublasDestroy(...), cublasSetStream(...), cublasSetMathMode(...),
    cublasSetMatrix(...), cublasGetMatrix(...), cublasSetVector(...), cublasGetVector(...), cublasSgemm(...),
    cublasDgemm(...), cublasHgemm(...), cublasSgemmEx(...), cublasGemmEx(...), cublasSgemmBatched(...),
    cublasSgemmStridedBatched(...), cublasGemmStridedBatchedEx(...), cublasSgemv(...), cublasDgemv(...),
    cublasSgeam(...), cublasSger(...), cublasSaxpy(...), cublasSdot(...), cublasSscal(...),
    cublasLtCreate(...), cublasLtDestroy(...), cublasLtMatmul(...);
const char* cublasGetStatusName(...);
const char* cublasGetStatusString(...);
}
