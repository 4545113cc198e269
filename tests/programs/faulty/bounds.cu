// Accesses outside their object, misaligned, after a free, or on the wrong side of the bus.
#include <cuda_pipeline.h>
#include <mma.h>

#include <vector>

#include "../support.cuh"

__global__ void copy(int* to, const int* from, int shift) {
  // expect read_past_end read_before_start read_far_past_end: out_of_bounds
  // expect read_after_free read_after_reuse read_after_reset: use_after_free
  // expect heap_pointer stack_pointer: host_pointer
  const int value = from[global_index() + shift];
  // expect write_past_end write_into_neighbour write_past_pinned write_past_managed: out_of_bounds
  // expect write_to_null: out_of_bounds|host_pointer
  to[global_index()] = value;
}

__global__ void last_vector(const float4* in, float* out) {
  // expect vector_straddles_end: out_of_bounds
  // expect misaligned_vector: misaligned
  const float4 value = in[threadIdx.x];
  out[threadIdx.x] = value.x + value.y + value.z + value.w;
}

__global__ void count(int* bins, const int* keys) {
  // expect atomic_past_end: out_of_bounds
  atomicAdd(&bins[keys[threadIdx.x]], 1);
}

__global__ void two_tiles(int* out, int shift) {
  __shared__ int first[32], second[32];
  first[threadIdx.x] = second[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  // expect shared_into_next shared_before_start: out_of_bounds
  const int value = first[int(threadIdx.x) + shift];
  out[threadIdx.x] = value + second[31 - threadIdx.x];
}

__global__ void dynamic_tile(int* out, int byte_offset) {
  extern __shared__ char raw[];
  int* tile = reinterpret_cast<int*>(raw + byte_offset);
  // expect dynamic_shared_too_small dynamic_shared_not_given: out_of_bounds
  // expect misaligned_shared: misaligned
  tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[0];
}

__global__ void local_array(int* out, int length) {
  int values[8];
  // expect local_past_end: out_of_bounds
  for (int i = 0; i < length; ++i) values[i] = out[i] + i;
  out[0] = values[out[1]];
}

__constant__ int weights[8], more_weights[8];
__device__ int totals[8], more_totals[8];

__global__ void module_variables(int* out, int weight, int total) {
  // expect constant_past_end: out_of_bounds
  const int value = weights[weight] + more_weights[0];
  // expect device_variable_past_end: out_of_bounds
  totals[total] = value;
  *out = more_totals[0];
}

__device__ __noinline__ int element(const int* row, int index) {
  // expect inside_a_call: out_of_bounds
  return row[index];
}
__global__ void caller(int* data) { data[0] = element(data, 32 + threadIdx.x); }

// The line to name is the student's own, not one in NVIDIA's header.
__global__ void load_tile(const half* a, float* c, int stride) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0), fill_fragment(right, 1);
  // expect wmma_load_past_end: out_of_bounds
  // expect wmma_odd_stride wmma_odd_start: misaligned
  load_matrix_sync(left, a, stride);
  mma_sync(sum, left, right, sum);
  // expect wmma_store_past_end: out_of_bounds
  store_matrix_sync(c, sum, 16, mem_row_major);
}

__global__ void copy_async(const int* in, int* out) {
  __shared__ int4 stage[8];
  // expect async_past_end: out_of_bounds
  // expect async_misaligned: misaligned
  __pipeline_memcpy_async(&stage[threadIdx.x], in + 4 * threadIdx.x, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  out[threadIdx.x] = stage[threadIdx.x].x;
}

struct Matrix {
  int* values;
};
__global__ void through_struct(const Matrix* matrix) {
  // expect shallow_copy: host_pointer
  matrix->values[0] = 1;
}

int main(int, char** argv) {
  Array<> a(32, 9), b(32), large(128, 9);
  Array<float> floats(256), short_floats(30);
  Array<half> halves(256);
  std::vector<int> heap(32);
  int stack[32] = {}, *p;
  SCENARIO(read_past_end) copy<<<1, 32>>>(b, a, 1);
  SCENARIO(read_before_start) copy<<<1, 32>>>(b, a, -1);
  SCENARIO(read_far_past_end) copy<<<1, 32>>>(b, a, 4096);
  SCENARIO(write_past_end) copy<<<1, 33>>>(b, large, 0);
  SCENARIO(write_into_neighbour) copy<<<1, 32>>>(a.get() + 64, b, 0);
  SCENARIO(write_to_null) copy<<<1, 32>>>(nullptr, a, 0);
  SCENARIO(write_past_pinned) cudaMallocHost(&p, 128), copy<<<1, 33>>>(p, large, 0);
  SCENARIO(write_past_managed) cudaMallocManaged(&p, 128), copy<<<1, 33>>>(p, large, 0);
  SCENARIO(vector_straddles_end) last_vector<<<1, 8>>>((float4*)short_floats.get(), floats);
  SCENARIO(misaligned_vector) last_vector<<<1, 8>>>((float4*)(floats.get() + 2), short_floats);
  SCENARIO(atomic_past_end) count<<<1, 32>>>(b.get() + 28, a);
  SCENARIO(shared_into_next) two_tiles<<<1, 32>>>(a, 1);
  SCENARIO(shared_before_start) two_tiles<<<1, 32>>>(a, -1);
  SCENARIO(dynamic_shared_too_small) dynamic_tile<<<1, 32, 124>>>(a, 0);
  SCENARIO(dynamic_shared_not_given) dynamic_tile<<<1, 32>>>(a, 0);
  SCENARIO(misaligned_shared) dynamic_tile<<<1, 32, 256>>>(a, 2);
  SCENARIO(local_past_end) local_array<<<1, 1>>>(b, 9);
  SCENARIO(constant_past_end) module_variables<<<1, 1>>>(b, 8, 0);
  SCENARIO(device_variable_past_end) module_variables<<<1, 1>>>(b, 0, 8);
  SCENARIO(inside_a_call) caller<<<1, 1>>>(a);
  SCENARIO(wmma_load_past_end) load_tile<<<1, 32>>>(halves, floats, 24);
  SCENARIO(wmma_odd_stride) load_tile<<<1, 32>>>(halves, floats, 15);
  SCENARIO(wmma_odd_start) load_tile<<<1, 32>>>(halves.get() + 1, floats, 8);
  SCENARIO(wmma_store_past_end) load_tile<<<1, 32>>>(halves, floats.get() + 16, 16);
  SCENARIO(async_past_end) copy_async<<<1, 8>>>(a.get() + 4, b);
  SCENARIO(async_misaligned) copy_async<<<1, 8>>>(large.get() + 1, b);
  SCENARIO(heap_pointer) copy<<<1, 32>>>(b, heap.data(), 0);
  SCENARIO(stack_pointer) copy<<<1, 32>>>(b, stack, 0);
  SCENARIO(shallow_copy) {
    const Matrix matrix = {stack};
    cudaMemcpy(b, &matrix, sizeof matrix, cudaMemcpyHostToDevice);
    through_struct<<<1, 1>>>((Matrix*)b.get());
  }
  cudaMalloc(&p, 128), cudaMemset(p, 0, 128);
  SCENARIO(read_after_reset) {
    cudaDeviceReset();
    Array<> fresh(32);
    copy<<<1, 32>>>(fresh, p, 0);
  }
  cudaFree(p);
  SCENARIO(read_after_free) copy<<<1, 32>>>(b, p, 0);
  SCENARIO(read_after_reuse) {
    Array<> successor(32);
    copy<<<1, 32>>>(b, p, 0);
  }
  cudaDeviceSynchronize();
}
