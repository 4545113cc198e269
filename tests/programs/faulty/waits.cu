// Calls that look as if they wait, and do not.
#include "../support.cuh"

__global__ void add(int* values) { values[threadIdx.x] += 1; }

// expect call_in_a_host_function: api_error advice
void clear(void* values) { cudaMemset(values, 0, 4); }
// expect crash_in_a_host_function: device_pointer_on_host
void follow(void* values) { *static_cast<int*>(values) = 1; }

int main(int, char** argv) {
  Array data(64, 9), spare(64, 5);
  int host[64] = {-1}, *managed;
  float ms;
  cudaStream_t apart, beside;
  cudaEvent_t start, stop;
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking), cudaStreamCreate(&beside);
  cudaEventCreate(&start), cudaEventCreate(&stop);
  SCENARIO(memset_before_a_non_blocking_stream) {
    cudaMemset(data, 0, sizeof host);
    // expect memset_before_a_non_blocking_stream: race
    add<<<1, 64, 0, apart>>>(data);
  }
  SCENARIO(device_copy_before_a_non_blocking_stream) {
    cudaMemcpy(data, spare, sizeof host, cudaMemcpyDeviceToDevice);
    // expect device_copy_before_a_non_blocking_stream: race
    add<<<1, 64, 0, apart>>>(data);
  }
  SCENARIO(large_upload_before_a_non_blocking_stream) {
    Array large(1 << 18, 7);
    // expect large_upload_before_a_non_blocking_stream: race
    add<<<1, 64, 0, apart>>>(large);
  }
  SCENARIO(query_as_a_wait) {
    add<<<1, 64, 0, apart>>>(data), cudaStreamQuery(apart);
    // expect query_as_a_wait: race
    cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  }
  SCENARIO(time_read_too_early) {
    cudaEventRecord(start), add<<<1, 64>>>(data), cudaEventRecord(stop);
    // expect time_read_too_early: api_error advice
    cudaEventElapsedTime(&ms, start, stop);
  }
  SCENARIO(only_free_waits) {
    cudaMallocManaged(&managed, sizeof host), memset(managed, 0, sizeof host);
    // expect only_free_waits: race advice
    add<<<1, 64>>>(managed);
    printf("%d\n", managed[0]), cudaFree(spare), cudaFree(managed);
  }
  SCENARIO(call_in_a_host_function) cudaLaunchHostFunc(0, clear, data);
  SCENARIO(crash_in_a_host_function) cudaLaunchHostFunc(0, follow, data);
  SCENARIO(branches_of_a_graph) {
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    cudaStreamBeginCapture(apart, cudaStreamCaptureModeGlobal);
    cudaEventRecord(start, apart), cudaStreamWaitEvent(beside, start);
    add<<<1, 64, 0, apart>>>(data);
    // expect branches_of_a_graph: race
    add<<<1, 64, 0, beside>>>(data);
    cudaEventRecord(stop, beside), cudaStreamWaitEvent(apart, stop), cudaStreamEndCapture(apart, &graph);
    cudaGraphInstantiate(&instance, graph, 0), cudaGraphLaunch(instance, 0);
  }
  cudaDeviceSynchronize();
}
