// Streams, events and each kind of allocation, all used in a sound order.
#include "../support.cuh"

constexpr int kSize = 256, kBytes = kSize * sizeof(int);

__global__ void step(int* data, int add) { data[global_index()] = data[global_index()] * 3 + add; }
__global__ void combine(int* a, const int* b) { a[global_index()] += b[kSize - 1 - global_index()]; }
__global__ void number_rows(char* base, size_t pitch) {
  reinterpret_cast<int*>(base + blockIdx.x * pitch)[threadIdx.x] += 100 * blockIdx.x;
}

void print(const char* name, const int* values, int count = kSize) {
  unsigned digest = 0;
  for (int i = 0; i < count; ++i) digest = digest * 31 + values[i];
  printf("%s: %u, %s\n", name, digest, cudaGetErrorName(cudaGetLastError()));
}

void streams() {
  Array<> a(kSize, 10), b(kSize, 7);
  cudaStream_t first, second, blocking;
  cudaEvent_t ready;
  cudaDeviceSynchronize();
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaStreamCreate(&blocking);
  cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
  step<<<4, 64, 0, first>>>(a, 1);
  step<<<4, 64, 0, second>>>(b, 2);
  cudaEventRecord(ready, second);
  cudaStreamWaitEvent(first, ready);
  combine<<<4, 64, 0, first>>>(a, b);
  cudaStreamSynchronize(first);
  combine<<<4, 64, 0, second>>>(b, a);
  cudaEventRecord(ready, second);
  while (cudaEventQuery(ready) == cudaErrorNotReady) {
  }
  // The default stream orders itself with blocking streams.
  step<<<4, 64, 0, blocking>>>(b, 3);
  combine<<<4, 64>>>(a, b);
  step<<<4, 64, 0, blocking>>>(a, 4);
  a.print("streams and events");

  int *scratch, called = 0;
  cudaMallocAsync(&scratch, kBytes, first);
  cudaMemsetAsync(scratch, 1, kBytes, first);
  cudaLaunchConfig_t config = {dim3(4), dim3(64), 0, first};
  cudaLaunchKernelEx(&config, combine, a.get(), scratch);
  cudaFreeAsync(scratch, first);
  cudaLaunchHostFunc(
      first, [](void* flag) { ++*static_cast<int*>(flag); }, &called);
  cudaStreamSynchronize(first);
  a.print(called == 1 ? "stream-ordered memory" : "the host function did not run");
  for (cudaStream_t stream : {first, second, blocking}) cudaStreamDestroy(stream);
  cudaEventDestroy(ready);
}

__global__ void fill_column(int4* out, const int* in, int column) {
  const int value = in[threadIdx.x + 61 * column];
  out[threadIdx.x * 3 + column] = make_int4(value, 1, 2, in[200]);
}
__global__ void count(int* total) { atomicAdd(total, 1); }

// Streams that use the same allocations, but no byte in a way that depends on their order.
void independent_streams() {
  Array<> in(kSize), out(61 * 3 * 4), total(1);
  int host[kSize];
  for (int i = 0; i < kSize; ++i) host[i] = 7 * i + 1;
  for (int part = 0; part < 3; ++part) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMemcpyAsync(in + 61 * part, host + 61 * part, 61 * sizeof(int), cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(in + 200, host + 200, 4 * sizeof(int), cudaMemcpyHostToDevice, stream);
    fill_column<<<1, 61, 0, stream>>>(reinterpret_cast<int4*>(out.get()), in, part);
    count<<<2, 32, 0, stream>>>(total);
    cudaStreamDestroy(stream);
  }
  out.print("independent streams"), total.print("atomics in several streams");
}

void pinned() {
  int *host, *mapped, *alias;
  Array<> device(kSize);
  cudaMallocHost(&host, kBytes);
  for (int i = 0; i < kSize; ++i) host[i] = i;
  cudaMemcpyAsync(device, host, kBytes, cudaMemcpyHostToDevice);
  step<<<4, 64>>>(device, 5);
  cudaMemcpyAsync(host, device, kBytes, cudaMemcpyDeviceToHost);
  cudaStreamSynchronize(0);
  print("pinned", host);
  step<<<4, 64>>>(host, 6);
  cudaDeviceSynchronize();
  print("pinned, used by a kernel", host);
  cudaHostAlloc(&mapped, kBytes, cudaHostAllocMapped);
  memcpy(mapped, host, kBytes);
  cudaHostGetDevicePointer(&alias, mapped, 0);
  combine<<<4, 64>>>(alias, device);
  cudaDeviceSynchronize();
  print("mapped", mapped);
  static int registered[kSize] = {1, 2, 3};
  cudaHostRegister(registered, kBytes, cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&alias, registered, 0);
  step<<<4, 64>>>(alias, 7);
  cudaDeviceSynchronize();
  cudaHostUnregister(registered);
  print("registered", registered);
  cudaFreeHost(host), cudaFreeHost(mapped);
}

void pitched() {
  int rows[6][10];
  char* device;
  size_t pitch;
  for (int i = 0; i < 60; ++i) rows[i / 10][i % 10] = i;
  cudaMallocPitch(&device, &pitch, sizeof rows[0], 6);
  cudaMemcpy2D(device, pitch, rows, sizeof rows[0], sizeof rows[0], 6, cudaMemcpyHostToDevice);
  cudaMemset2D(device + pitch + 8, pitch, 0, 12, 2);
  number_rows<<<6, 10>>>(device, pitch);
  cudaMemcpy2DAsync(rows, sizeof rows[0], device, pitch, 9 * sizeof(int), 6, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  print("pitched", rows[0], 60);
  cudaFree(device);

  const cudaExtent extent = make_cudaExtent(sizeof rows[0], 2, 3);
  cudaMemcpy3DParms copy = {};
  cudaMalloc3D(&copy.srcPtr, extent);
  cudaMemset3D(copy.srcPtr, 0, extent);
  number_rows<<<6, 10>>>(static_cast<char*>(copy.srcPtr.ptr), copy.srcPtr.pitch);
  copy.dstPtr = make_cudaPitchedPtr(rows, sizeof rows[0], 10, 2);
  copy.extent = extent, copy.kind = cudaMemcpyDeviceToHost;
  cudaMemcpy3D(&copy);
  print("three dimensions", rows[0], 60);
  cudaFree(copy.srcPtr.ptr);
}

struct Node {
  int value;
  Node* next;
};
__global__ void sum_list(Node* head) {
  for (Node* node = head->next; node; node = node->next) head->value += node->value;
}

void managed() {
  int* data;
  Node* nodes;
  cudaMallocManaged(&data, kBytes);
  cudaMallocManaged(&nodes, 4 * sizeof(Node));
  for (int i = 0; i < kSize; ++i) data[i] = -i;
#if CUDART_VERSION >= 13000
  cudaMemPrefetchAsync(data, kBytes, {cudaMemLocationTypeDevice, 0}, 0);
  cudaMemAdvise(data, kBytes, cudaMemAdviseSetReadMostly, {cudaMemLocationTypeDevice, 0});
#else
  cudaMemPrefetchAsync(data, kBytes, 0);
  cudaMemAdvise(data, kBytes, cudaMemAdviseSetReadMostly, 0);
#endif
  for (int round = 0; round < 2; ++round) {
    step<<<4, 64>>>(data, round);
    cudaDeviceSynchronize();
    data[round] = 99;
  }
  print("managed", data);
  for (int i = 0; i < 4; ++i) nodes[i] = {i + 1, i < 3 ? &nodes[i + 1] : nullptr};
  sum_list<<<1, 1>>>(nodes);
  cudaDeviceSynchronize();
  print("managed list", &nodes->value, 1);
  cudaFree(data), cudaFree(nodes);
}

int main() { streams(), independent_streams(), pinned(), pitched(), managed(); }
