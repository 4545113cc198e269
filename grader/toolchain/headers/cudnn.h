// Enough of cuDNN for error-checking helpers and unused code to compile without it.
#pragma once

#include <cuda_runtime.h>

using cudnnHandle_t = struct cudnnHandleOpaque*;
using cudnnTensorDescriptor_t = struct cudnnTensorDescriptorOpaque*;
using cudnnFilterDescriptor_t = struct cudnnFilterDescriptorOpaque*;
using cudnnConvolutionDescriptor_t = struct cudnnConvolutionDescriptorOpaque*;
enum cudnnStatus_t {
  CUDNN_STATUS_SUCCESS,
  CUDNN_STATUS_NOT_INITIALIZED,
  CUDNN_STATUS_ALLOC_FAILED,
  CUDNN_STATUS_BAD_PARAM,
  CUDNN_STATUS_INTERNAL_ERROR,
  CUDNN_STATUS_EXECUTION_FAILED,
  CUDNN_STATUS_NOT_SUPPORTED
};

extern "C" {
cudnnStatus_t cudnnCreate(...), cudnnDestroy(...), cudnnSetStream(...), cudnnConvolutionForward(...);
const char* cudnnGetErrorString(...);
}
