// Prints what the CUDA runtime answers to right and wrong calls. Nothing printed depends on the card's model.
#include <cuda_profiler_api.h>

#include <cassert>
#include <cstdio>
#include <cstring>

// Each line has the call, its result and the error that it left behind.
void show(const char* call, cudaError_t result) {
  printf("%s -> %s, then %s\n", call, cudaGetErrorName(result), cudaGetErrorName(cudaGetLastError()));
}
#define CALL(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) (__VA_ARGS__), show(#__VA_ARGS__, cudaPeekAtLastError())
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

__global__ void idle() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void store(int* target) { *target = 1; }
__global__ void trap() { __trap(); }
__global__ void require(int value) { assert(value); }
__global__ void staged(int* target) {
  __shared__ int tile[1024];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (target) *target = tile[1];
}
__constant__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 7;
int host[1024], other[1024];
constexpr auto kIn = cudaMemcpyHostToDevice, kOut = cudaMemcpyDeviceToHost, kOn = cudaMemcpyDeviceToDevice;

void allocation() {
  char *p = nullptr, *pinned = nullptr, *managed = nullptr;
  size_t pitch = 0, free_bytes = 0, total_bytes = 0;
  CALL(cudaFree(nullptr));
  CALL(cudaFree(host));
  CALL(cudaMalloc(&p, 0));
  VALUE(p == nullptr);
  CALL(cudaMalloc(&p, size_t(1) << 50));
  CALL(cudaMalloc(&p, size_t(-4)));
  CALL(cudaMalloc((void**)nullptr, 16));
  CALL(cudaMalloc(&p, 100));
  VALUE(size_t(p) % 256);
  CALL(cudaFree(p + 4));
  CALL(cudaFreeHost(p));
  CALL(cudaFree(p));
  CALL(cudaFree(p));
  CALL(cudaMallocHost(&pinned, 0));
  CALL(cudaMallocHost(&pinned, 64));
  CALL(cudaHostGetDevicePointer(&p, pinned, 0));
  VALUE(p == pinned);
  CALL(cudaHostGetDevicePointer(&p, host, 0));
  CALL(cudaFree(pinned));
  CALL(cudaFreeHost(pinned));
  CALL(cudaFreeHost(pinned));
  CALL(cudaFreeHost(host));
  CALL(cudaFreeHost(nullptr));
  CALL(cudaHostAlloc(&pinned, 64, 0x100));
  CALL(cudaHostUnregister(host));
  CALL(cudaHostRegister(host, sizeof host, cudaHostRegisterDefault));
  CALL(cudaHostRegister(host, sizeof host, cudaHostRegisterDefault));
  CALL(cudaHostUnregister(host));
  CALL(cudaMallocManaged(&managed, 0));
  CALL(cudaMallocManaged(&managed, 64, 0));
  CALL(cudaMallocManaged(&managed, 64));
  CALL(cudaFreeHost(managed));
  CALL(cudaFree(managed));
  for (size_t width : {1, 512, 513}) {
    CALL(cudaMallocPitch(&p, &pitch, width, 3));
    VALUE(pitch);
    cudaFree(p);
  }
  CALL(cudaMallocAsync(&p, 64, 0));
  CALL(cudaFreeAsync(p, 0));
  CALL(cudaMemGetInfo(&free_bytes, &total_bytes));
  VALUE(free_bytes > 0 && free_bytes <= total_bytes);
}

void pointer_attributes() {
  char *device, *pinned, *managed;
  cudaMalloc(&device, 64), cudaMallocHost(&pinned, 64), cudaMallocManaged(&managed, 64);
  for (char* p : {device + 8, pinned, managed, (char*)host}) {
    cudaPointerAttributes attributes;
    CALL(cudaPointerGetAttributes(&attributes, p));
    VALUE(attributes.type), VALUE(attributes.device);
    VALUE(attributes.devicePointer == p), VALUE(attributes.hostPointer == p);
  }
  cudaFree(device), cudaFreeHost(pinned), cudaFree(managed);
}

void copies() {
  char *p, *q, *freed;
  size_t size = 0;
  cudaMalloc(&p, 1024), cudaMalloc(&q, 1024), cudaMalloc(&freed, 8 << 20), cudaFree(freed);
  CALL(cudaMemset(p, 0x101, 1024));
  CALL(cudaMemset(p, 0, 1025));
  CALL(cudaMemset(host, 0, 16));
  CALL(cudaMemset(nullptr, 0, 16));
  CALL(cudaMemset(nullptr, 0, 0));
  CALL(cudaMemset(freed, 0, 16));
  CALL(cudaMemcpy(host, p, 1024, kOut));
  VALUE(host[255]);
  CALL(cudaMemcpy(p, host, 1025, kIn));
  CALL(cudaMemcpy(host, p + 1000, 100, kOut));
  CALL(cudaMemcpy(q, p, 2048, kOn));
  CALL(cudaMemcpy(q, p, 1024, kOn));
  CALL(cudaMemcpy(p, host, 16, kOut));
  CALL(cudaMemcpy(host, p, 16, kIn));
  CALL(cudaMemcpy(q, p, 16, kIn));
  CALL(cudaMemcpy(q, p, 16, kOut));
  CALL(cudaMemcpy(p, host, 16, kOn));
  CALL(cudaMemcpy(host, p, 16, kOn));
  CALL(cudaMemcpy(other, host, 16, kIn));
  CALL(cudaMemcpy(other, host, 16, kOut));
  CALL(cudaMemcpy(other, host, 16, kOn));
  CALL(cudaMemcpy(other, host, 16, cudaMemcpyHostToHost));
  CALL(cudaMemcpy(p, host, 16, cudaMemcpyHostToHost));
  CALL(cudaMemcpy(host, p, 16, cudaMemcpyHostToHost));
  CALL(cudaMemcpy(p, host, 16, cudaMemcpyDefault));
  CALL(cudaMemcpy(other, host, 16, cudaMemcpyDefault));
  CALL(cudaMemcpy(p, host, 16, cudaMemcpyKind(9)));
  CALL(cudaMemcpy(nullptr, host, 16, kIn));
  CALL(cudaMemcpy(p, nullptr, 16, kIn));
  CALL(cudaMemcpy(nullptr, p, 16, kOut));
  CALL(cudaMemcpy(nullptr, nullptr, 0, kIn));
  CALL(cudaMemcpy(freed, host, 16, kIn));
  CALL(cudaMemcpyAsync(p, host, 1025, kIn));
  CALL(cudaMemcpy2D(p, 64, host, 32, 32, 16, kIn));
  CALL(cudaMemcpy2D(p, 64, host, 32, 32, 17, kIn));
  CALL(cudaMemcpy2D(p, 16, host, 32, 32, 2, kIn));
  CALL(cudaMemcpy2D(p, 64, host, 16, 32, 2, kIn));
  CALL(cudaMemcpy2D(p, 16, host, 16, 32, 1, kIn));
  CALL(cudaMemcpy2D(p, 64, host, 32, 0, 0, kIn));
  CALL(cudaMemset2D(p, 64, 0, 32, 16));
  CALL(cudaMemset2D(p, 64, 0, 32, 17));
  CALL(cudaMemset2D(p, 16, 0, 32, 2));
  CALL(cudaMemcpyFromSymbol(host, table, 8, 8));
  VALUE(host[1]);
  CALL(cudaMemcpyToSymbol(table, host, 20));
  CALL(cudaMemcpyToSymbol(table, host, 8, 12));
  CALL(cudaMemcpyToSymbol(table, host, 8, 0, kOut));
  CALL(cudaMemcpyToSymbol(table, p, 8, 0, kOn));
  CALL(cudaMemcpyToSymbol(other, host, 8));
  CALL(cudaMemcpyToSymbol("table", host, 4));
  CALL(cudaMemcpyFromSymbol(host, counter, 4, 0, kIn));
  CALL(cudaMemcpy(&counter, host, 4, kIn));
  CALL(cudaGetSymbolSize(&size, table));
  VALUE(size);
  CALL(cudaGetSymbolAddress((void**)&freed, other));
  CALL(cudaGetSymbolAddress((void**)&freed, counter));
  CALL(cudaMemcpy(host, freed, 4, kOut));
  VALUE(host[0]);
  CALL(cudaFree(freed));
  cudaFree(p), cudaFree(q);
}

void launches() {
  LAUNCH(idle<<<0, 1>>>());
  LAUNCH(idle<<<1, 0>>>());
  LAUNCH(idle<<<1, 1024>>>());
  LAUNCH(idle<<<1, 1025>>>());
  LAUNCH(idle<<<1, dim3(32, 33)>>>());
  LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(idle<<<dim3(1, 65536), 1>>>());
  LAUNCH(idle<<<dim3(1, 1, 65536), 1>>>());
  LAUNCH(idle<<<0x80000000u, 1>>>());
  LAUNCH(bounded<<<1, 129>>>());
  LAUNCH(idle<<<1, 1, 49152>>>());
  LAUNCH(idle<<<1, 1, 49153>>>());
  LAUNCH(staged<<<1, 32, 45057>>>(nullptr));
  CALL(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
  LAUNCH(staged<<<1, 32, 65536>>>(nullptr));
  LAUNCH(staged<<<1, 32, 65537>>>(nullptr));
  CALL(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
  LAUNCH(staged<<<1, 32, 2048>>>(nullptr));
  CALL(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  CALL(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
  CALL(cudaFuncSetAttribute(staged, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  CALL(cudaFuncSetAttribute(staged, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  CALL(cudaFuncSetCacheConfig(idle, cudaFuncCachePreferShared));
  CALL(cudaLaunchKernel((void*)idle, 1, 1, nullptr, 0, 0));
  CALL(cudaLaunchKernel((void*)copies, 1, 1, nullptr, 0, 0));
  CALL(cudaLaunchCooperativeKernel((void*)idle, 2, 32, nullptr, 0, 0));
  CALL(cudaLaunchCooperativeKernel((void*)idle, 100000, 1024, nullptr, 0, 0));
  idle<<<0, 1>>>();
  idle<<<1, 1>>>();
  CALL(cudaDeviceSynchronize());
  cudaFuncAttributes attributes;
  CALL(cudaFuncGetAttributes(&attributes, staged));
  VALUE(attributes.sharedSizeBytes), VALUE(attributes.maxDynamicSharedSizeBytes),
      VALUE(attributes.ptxVersion);
  CALL(cudaFuncGetAttributes(&attributes, bounded));
  VALUE(attributes.maxThreadsPerBlock), VALUE(attributes.maxDynamicSharedSizeBytes);
  CALL(cudaFuncGetAttributes(&attributes, (void*)copies));
  int blocks = -1, threads = -1;
  for (int size : {0, 1, 96, 100, 256, 1024, 1025}) {
    CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, size, 0));
    VALUE(blocks);
  }
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 32, 1 << 20));
  VALUE(blocks);
  CALL(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, idle));
  VALUE(threads);
  CALL(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, bounded));
  VALUE(threads);
}

void devices() {
  int value = -1;
  size_t limit = 0;
  cudaDeviceProp p;
  CALL(cudaSetDevice(0));
  CALL(cudaSetDevice(64));
  CALL(cudaSetDevice(-1));
  CALL(cudaGetDevice(&value));
  VALUE(value);
  CALL(cudaGetDevice(nullptr));
  CALL(cudaGetDeviceCount(nullptr));
  CALL(cudaGetDeviceProperties(&p, 64));
  CALL(cudaGetDeviceProperties(nullptr, 0));
  CALL(cudaGetDeviceProperties(&p, 0));
  VALUE(p.warpSize), VALUE(p.maxThreadsPerBlock), VALUE(p.sharedMemPerBlock), VALUE(p.regsPerBlock);
  VALUE(p.maxThreadsDim[2]), VALUE(p.maxGridSize[0]), VALUE(p.maxGridSize[1]), VALUE(p.totalConstMem);
  VALUE(p.maxThreadsPerMultiProcessor), VALUE(p.maxBlocksPerMultiProcessor), VALUE(p.regsPerMultiprocessor);
  VALUE(p.unifiedAddressing), VALUE(p.managedMemory), VALUE(p.canMapHostMemory), VALUE(p.cooperativeLaunch);
  VALUE(p.concurrentKernels), VALUE(p.memPitch), VALUE(p.textureAlignment),
      VALUE(p.reservedSharedMemPerBlock);
  for (int attribute :
       {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 18, 19, 31, 39, 41, 82, 83, 89, 95, 106, 111}) {
    cudaDeviceGetAttribute(&value, cudaDeviceAttr(attribute), 0);
    printf("attribute %d = %d\n", attribute, value);
  }
  CALL(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 64));
  CALL(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
  CALL(cudaSetDeviceFlags(cudaDeviceMapHost));
  CALL(cudaSetDeviceFlags(0xffff));
  CALL(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  for (cudaLimit which : {cudaLimitStackSize, cudaLimitMallocHeapSize}) {
    CALL(cudaDeviceGetLimit(&limit, which));
    VALUE(limit);
  }
  CALL(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  CALL(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  VALUE(limit);
  CALL(cudaDeviceCanAccessPeer(&value, 0, 0));
  VALUE(value);
  CALL(cudaProfilerStart());
  CALL(cudaProfilerStop());
}

void streams_and_events() {
  cudaStream_t stream;
  cudaEvent_t start, stop, untimed;
  float ms = -1;
  unsigned flags = 9;
  cudaStreamCaptureStatus capture;
  CALL(cudaStreamCreate(nullptr));
  CALL(cudaStreamCreateWithFlags(&stream, 8));
  CALL(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -1));
  CALL(cudaStreamGetFlags(stream, &flags));
  VALUE(flags);
  CALL(cudaStreamIsCapturing(stream, &capture));
  VALUE(capture);
  CALL(cudaStreamQuery(stream));
  CALL(cudaStreamSynchronize(cudaStreamPerThread));
  CALL(cudaStreamSynchronize(cudaStreamLegacy));
  CALL(cudaStreamDestroy(nullptr));
  CALL(cudaEventCreate(nullptr));
  CALL(cudaEventCreateWithFlags(&start, 64));
  cudaEventCreate(&start), cudaEventCreate(&stop), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  CALL(cudaEventQuery(start));
  CALL(cudaEventSynchronize(start));
  CALL(cudaStreamWaitEvent(stream, start));
  CALL(cudaStreamWaitEvent(stream, nullptr));
  CALL(cudaEventElapsedTime(&ms, start, stop));
  CALL(cudaEventRecord(nullptr));
  cudaEventRecord(start, stream), cudaEventRecord(stop, stream), cudaEventRecord(untimed, stream);
  CALL(cudaStreamSynchronize(stream));
  CALL(cudaEventElapsedTime(&ms, start, untimed));
  CALL(cudaEventElapsedTime(nullptr, start, stop));
  CALL(cudaEventElapsedTime(&ms, start, stop));
  VALUE(ms >= 0);
  CALL(cudaEventDestroy(nullptr));
  CALL(cudaEventDestroy(start));
  CALL(cudaStreamDestroy(stream));
}

// Slow enough that a GPU's host gets ahead of it every time.
__global__ void store_late(volatile int* target) {
  for (int turn = 0; turn < 20000; ++turn) __nanosleep(1000);
  *target = 1;
}

#define WAITS(...)                                                                             \
  *done = 0, store_late<<<1, 1>>>(done), result = (__VA_ARGS__);                               \
  printf("%s -> %s, waits: %d, then %s\n", #__VA_ARGS__, cudaGetErrorName(result), int(*done), \
         cudaGetErrorName(cudaPeekAtLastError())),                                             \
      cudaDeviceSynchronize(), cudaGetLastError()

void waits() {
  int *a, *b, *pinned, *managed, *spare;
  volatile int* done;
  cudaError_t result;
  cudaEvent_t start, stop;
  cudaStream_t apart;
  float ms;
  cudaMalloc(&a, 4096), cudaMalloc(&b, 4096), cudaMalloc(&spare, 4096), cudaMallocManaged(&managed, 4096);
  cudaMallocHost(&pinned, 4096), cudaMallocHost((void**)&done, 4);
  cudaEventCreate(&start), cudaEventCreate(&stop), cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  // A first use loads code, which waits.
  store_late<<<1, 1>>>(done), cudaMemset(a, 0, 4096), cudaMemcpy(b, a, 4096, kOn),
      cudaMemset2D(a, 64, 0, 32, 4);
  cudaMemcpy2D(b, 64, a, 64, 32, 4, kOn), cudaMemcpyToSymbol(counter, a, 4, 0, kOn),
      cudaMemset(managed, 0, 4096);
  cudaLaunchHostFunc(
      0, [](void*) {}, nullptr),
      cudaEventRecord(start), cudaDeviceSynchronize();
  WAITS(cudaMemset(a, 0, 4096));
  WAITS(cudaMemset2D(a, 64, 0, 32, 4));
  WAITS(cudaMemset(pinned, 0, 4096));
  WAITS(cudaMemset(managed, 0, 4096));
  WAITS(cudaMemsetAsync(pinned, 0, 4096));
  WAITS(cudaMemcpy(b, a, 4096, kOn));
  WAITS(cudaMemcpy(b, a, 4096, cudaMemcpyDefault));
  WAITS(cudaMemcpy2D(b, 64, a, 64, 32, 4, kOn));
  WAITS(cudaMemcpyToSymbol(counter, a, 4, 0, kOn));
  WAITS(cudaMemcpy(managed, a, 4096, cudaMemcpyDefault));
  WAITS(cudaMemcpy(a, managed, 4096, cudaMemcpyDefault));
  WAITS(cudaMemcpy(a, pinned, 4096, kIn));
  WAITS(cudaMemcpy(pinned, a, 4096, kOut));
  WAITS(cudaMemcpy(a, host, 4096, kIn));
  WAITS(cudaMemcpy(host, a, 4096, kOut));
  WAITS(cudaMemcpy(host, other, 4096, cudaMemcpyHostToHost));
  WAITS(cudaMemcpyAsync(a, host, 4096, kIn));
  WAITS(cudaMemcpyAsync(host, a, 4096, kOut));
  WAITS(cudaMemcpyAsync(pinned, a, 4096, kOut));
  WAITS(cudaMemcpyAsync(host, other, 4096, cudaMemcpyHostToHost));
  WAITS(cudaMemcpyAsync(pinned, host, 4096, cudaMemcpyHostToHost));
  WAITS(cudaMemcpyAsync(host, pinned, 4096, cudaMemcpyHostToHost));
  WAITS(cudaMemcpyAsync(pinned, pinned + 512, 2048, cudaMemcpyHostToHost));
  WAITS(cudaStreamQuery(0));
  WAITS(cudaStreamQuery(apart));
  WAITS(cudaStreamSynchronize(apart));
  WAITS(cudaEventQuery(start));
  WAITS(cudaEventRecord(stop), cudaEventQuery(stop));
  WAITS(cudaEventRecord(stop), cudaEventElapsedTime(&ms, start, stop));
  WAITS(cudaEventRecord(stop), cudaEventSynchronize(stop));
  WAITS(cudaEventRecord(stop), cudaEventDestroy(stop));
  WAITS(cudaLaunchHostFunc(
      0, [](void*) {}, nullptr));
  WAITS(cudaStreamAddCallback(
      0, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  WAITS(cudaFree(nullptr));
  WAITS(cudaFree(spare));
  WAITS(cudaFreeHost(pinned));
}

#define WHILE_CAPTURING(...)                                   \
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); \
  CALL(__VA_ARGS__);                                           \
  cudaStreamIsCapturing(stream, &state), VALUE(state);         \
  CALL(cudaStreamEndCapture(stream, &graph))

void captures() {
  int *p, *spare;
  cudaStream_t stream, second;
  cudaEvent_t event, earlier;
  cudaGraph_t graph, longer;
  cudaGraphExec_t instance;
  cudaGraphExecUpdateResultInfo update;
  cudaStreamCaptureStatus state;
  size_t nodes;
  cudaMalloc(&p, 64), cudaStreamCreate(&stream), cudaStreamCreate(&second), cudaEventCreate(&event);
  cudaEventCreate(&earlier), cudaEventRecord(earlier, second), idle<<<1, 1>>>(), cudaDeviceSynchronize();
  CALL(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  CALL(cudaStreamEndCapture(stream, &graph));
  WHILE_CAPTURING(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  WHILE_CAPTURING(cudaStreamSynchronize(stream));
  WHILE_CAPTURING(cudaStreamQuery(stream));
  WHILE_CAPTURING(cudaDeviceSynchronize());
  WHILE_CAPTURING(cudaMalloc(&spare, 64));
  WHILE_CAPTURING(cudaMemcpy(host, p, 64, kOut));
  WHILE_CAPTURING(cudaMemset(p, 0, 64));
  WHILE_CAPTURING(idle<<<1, 1>>>(), cudaGetLastError());
  WHILE_CAPTURING(cudaStreamSynchronize(stream), cudaMemsetAsync(p, 0, 64, stream));
  WHILE_CAPTURING(cudaMemcpyAsync(host, p, 64, kOut, stream));
  WHILE_CAPTURING(cudaStreamAddCallback(
      stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  WHILE_CAPTURING(cudaStreamWaitEvent(stream, earlier));
  WHILE_CAPTURING(cudaEventRecord(event, stream), cudaEventSynchronize(event));
  WHILE_CAPTURING(cudaEventRecord(event, stream), cudaStreamWaitEvent(second, event),
                  cudaMemsetAsync(p, 0, 4, second));
  WHILE_CAPTURING(cudaEventRecord(event, stream));
  CALL(cudaEventSynchronize(event));
  WHILE_CAPTURING(cudaMemsetAsync(p, 0, 64, stream), cudaMemsetAsync(p, 1, 64, stream));
  longer = graph;
  CALL(cudaGraphGetNodes(graph, nullptr, &nodes));
  VALUE(nodes);
  WHILE_CAPTURING(cudaMemsetAsync(p, 2, 64, stream));
  CALL(cudaGraphInstantiate(&instance, graph, 0));
  CALL(cudaGraphExecUpdate(instance, longer, &update));
  VALUE(update.result);
  CALL(cudaGraphDestroy(graph));
  CALL(cudaGraphLaunch(instance, 0));
  CALL(cudaMemcpy(host, p, 64, kOut));
  VALUE(host[0]);
  CALL(cudaGraphLaunch(nullptr, stream));
  CALL(cudaGraphExecDestroy(instance));
}

void reset() {
  int* p;
  cudaMalloc(&p, 8 << 20);
  cudaMemcpyToSymbol(counter, other + 100, 4);
  cudaSetDevice(64);
  CALL(cudaDeviceReset());
  CALL(cudaMemset(p, 0, 4));
  CALL(cudaFree(p));
  CALL(cudaMemcpyFromSymbol(host, counter, 4));
  VALUE(host[0]);
}

void sticky(const char* fault) {
  int *p, device;
  cudaStream_t stream;
  cudaMalloc(&p, 64);
  if (!strcmp(fault, "illegal_address")) store<<<1, 1>>>(nullptr);
  if (!strcmp(fault, "misaligned")) store<<<1, 1>>>((int*)((char*)p + 2));
  if (!strcmp(fault, "trap")) trap<<<1, 1>>>();
  if (!strcmp(fault, "assert")) require<<<1, 1>>>(0);
  CALL(cudaDeviceSynchronize());
  CALL(cudaGetLastError());
  CALL(cudaDeviceSynchronize());
  CALL(cudaMemcpy(host, p, 4, kOut));
  CALL(cudaFree(p));
  CALL(cudaMalloc(&p, 4));
  CALL(cudaStreamCreate(&stream));
  CALL(cudaGetDevice(&device));
  LAUNCH(idle<<<1, 1>>>());
}

void textures() {
  char* data = nullptr;
  cudaTextureObject_t texture = 0;
  cudaTextureDesc sampling{};
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  CALL(cudaMalloc(&data, 4096));
  const auto create = [&](char* start, cudaChannelFormatDesc format, size_t pitch) {
    resource.res.pitch2D = {start, format, 8, 4, pitch};
    return cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  };
  CALL(create(data, cudaCreateChannelDesc<float>(), 32));
  CALL(cudaDestroyTextureObject(texture));
  CALL(create(data, cudaCreateChannelDesc<float>(), 36));
  CALL(create(data + 4, cudaCreateChannelDesc<float>(), 32));
  sampling.filterMode = cudaFilterModeLinear;
  CALL(create(data, cudaCreateChannelDesc<int>(), 32));
  sampling.readMode = cudaReadModeNormalizedFloat;
  CALL(create(data, cudaCreateChannelDesc<int>(), 32));
  CALL(create(data, cudaCreateChannelDesc<short>(), 32));
}

int main(int, char** argv) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  if (!strcmp(argv[1], "calls")) {
    devices(), allocation(), pointer_attributes(), copies(), launches(), streams_and_events(), reset();
  } else if (!strcmp(argv[1], "waits")) {
    waits();
  } else if (!strcmp(argv[1], "captures")) {
    captures();
  } else if (!strcmp(argv[1], "textures")) {
    textures();
  } else if (!strcmp(argv[1], "names")) {
    for (int code : {0,   1,   2,   3,     4,   9,   12,  13,  17,  21,  35,  98,  100, 101, 209,
                     217, 400, 600, 700,   701, 702, 710, 712, 713, 714, 715, 716, 717, 718, 719,
                     720, 801, 999, 12345, 401, 800, 900, 901, 902, 903, 904, 905, 906, 907, 910}) {
      printf("%d %s: %s\n", code, cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));
    }
  } else {
    sticky(argv[1]);
  }
}
