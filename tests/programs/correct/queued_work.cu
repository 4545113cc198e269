// Loops that poll, host functions, and graphs made by stream capture.
#include <atomic>

#include "../support.cuh"

__global__ void add(int* values, int amount) { values[global_index()] += amount; }
__global__ void combine(int* sum, const int* left, const int* right) {
  sum[global_index()] = left[global_index()] * 3 + right[global_index()];
}

void polling(cudaStream_t stream) {
  int* pinned;
  cudaEvent_t start, stop;
  float ms;
  cudaMallocHost(&pinned, sizeof(int)), cudaEventCreate(&start), cudaEventCreate(&stop);
  *pinned = 0;
  add<<<1, 1, 0, stream>>>(pinned, 1);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) continue;
  printf("after the stream: %d\n", *pinned);
  cudaEventRecord(start, stream), add<<<1, 1, 0, stream>>>(pinned, 2), cudaEventRecord(stop, stream);
  while (cudaEventQuery(stop) != cudaSuccess) continue;
  printf("after the event: %d, %s\n", *pinned, cudaGetErrorName(cudaEventElapsedTime(&ms, start, stop)));

  int* scratch;
  cudaMalloc(&scratch, 4);
  add<<<1, 1, 0, stream>>>(pinned, 4), cudaFree(scratch), cudaStreamSynchronize(stream);
  printf("a free before the wait: %d\n", *pinned);
  cudaFreeHost(pinned);
}

void host_functions(cudaStream_t stream) {
  Array values(64, 100);
  int *pinned, many[4096] = {};
  cudaMallocHost(&pinned, sizeof(int));
  cudaMemcpyAsync(pinned, values, sizeof(int), cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(
      stream, [](void* value) { *static_cast<int*>(value) += 1000; }, pinned);
  cudaMemcpyAsync(values + 63, pinned, sizeof(int), cudaMemcpyHostToDevice, stream);
  cudaMemcpy(values + 1, many, 32 * sizeof(int), cudaMemcpyHostToDevice);
  values.print("a host function between copies");

  static std::atomic<int> calls;
  for (int turn = 1; turn <= 20; ++turn) {
    add<<<1, 1, 0, stream>>>(pinned, 1);
    cudaStreamAddCallback(
        stream, [](cudaStream_t, cudaError_t, void*) { ++calls; }, nullptr, 0);
    while (calls != turn) continue;
  }
  printf("awaited with no CUDA call: %d\n", *pinned);
  cudaStreamSynchronize(stream), cudaFreeHost(pinned);
}

void graphs(cudaStream_t stream) {
  Array left(64, 10), right(64, 7), sum(64);
  int input[64] = {}, output[64] = {}, copy[64] = {}, calls = 0, *scratch;
  cudaStream_t beside;
  cudaEvent_t fork, join;
  cudaStreamCreate(&beside), cudaEventCreate(&fork), cudaEventCreate(&join);
  const auto capture = [&](int amount) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemcpyAsync(left, input, sizeof input, cudaMemcpyHostToDevice, stream);
    cudaEventRecord(fork, stream), cudaStreamWaitEvent(beside, fork);
    add<<<1, 64, 0, stream>>>(left, amount), add<<<2, 32, 0, beside>>>(right, 2);
    cudaEventRecord(join, beside), cudaStreamWaitEvent(stream, join);
    combine<<<1, 64, 0, stream>>>(sum, left, right);
    cudaMemcpyAsync(output, sum, sizeof output, cudaMemcpyDeviceToHost, stream);
    cudaMemcpyAsync(copy, output, sizeof output, cudaMemcpyHostToHost, stream);
    cudaLaunchHostFunc(
        stream, [](void* count) { ++*static_cast<int*>(count); }, &calls);
    cudaStreamEndCapture(stream, &graph);
    return graph;
  };
  cudaGraphExec_t instance;
  cudaGraphExecUpdateResultInfo update;
  cudaGraphInstantiate(&instance, capture(1), nullptr, nullptr, 0);
  right.print("captured, not run");
  for (int turn = 0; turn < 3; ++turn) {
    input[5] = 100 * turn;
    if (turn == 2) cudaGraphExecUpdate(instance, capture(50), &update);
    cudaGraphLaunch(instance, stream), cudaGraphLaunch(instance, stream), cudaStreamSynchronize(stream);
    printf("graph: %d %d, %d calls\n", output[5], copy[63], calls);
  }
  cudaGraphExecDestroy(instance);

  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, sizeof input, stream), cudaMemsetAsync(scratch, 1, sizeof input, stream);
  combine<<<1, 64, 0, stream>>>(sum, sum, scratch), cudaFreeAsync(scratch, stream);
  cudaStreamEndCapture(stream, &graph), cudaGraphInstantiateWithFlags(&instance, graph, 0);
  cudaGraphLaunch(instance, stream), cudaGraphLaunch(instance, stream);
  sum.print("a graph with memory of its own");
}

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  polling(stream), host_functions(stream), graphs(stream);
}
