// Graphs made by stream capture. To the device, an instance is a copy of its graph.
#include <algorithm>

#include "cpu_device/runtime/channel.hpp"

namespace warpgrade::cpu_device::runtime {

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return ask(__func__, Call::begin_capture, {number(stream), mode}).error;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  if (graph != nullptr) *graph = nullptr;
  return ask_for(graph, __func__, Call::end_capture, {number(stream)});
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  const Result result = ask(__func__, Call::describe_stream, {number(stream)});
  return result.failed() ? result.error
                         : give(status, __func__, static_cast<cudaStreamCaptureStatus>(result.values[1]));
}

// Nothing that takes a node is supported, so its handle only has to differ from the others.
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  if (nodes == nullptr || count == nullptr)
    return ask_for(count, __func__, Call::count_nodes, {number(graph)});
  const Result result = ask(__func__, Call::count_nodes, {number(graph)});
  for (std::size_t index = 0; index < *count; ++index)
    nodes[index] = reinterpret_cast<cudaGraphNode_t>(index < result.values[0] ? index + 1 : 0);
  *count = std::min<std::size_t>(*count, result.values[0]);
  return result.error;
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return ask_for(clone, __func__, Call::copy_graph, {number(graph)});
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long) {
  return ask_for(instance, __func__, Call::copy_graph, {number(graph)});
}
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long) {
  return ask_for(instance, __func__, Call::copy_graph, {number(graph)});
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  const Result result = ask(__func__, Call::update_graph, {number(instance), number(graph)});
  if (info != nullptr)
    *info = {result.failed() ? cudaGraphExecUpdateErrorTopologyChanged : cudaGraphExecUpdateSuccess};
  return result.error;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t instance, cudaStream_t) {
  return ask(__func__, Call::count_nodes, {number(instance)}).error;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
  return ask(__func__, Call::launch_graph, {number(instance), number(stream)}).error;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return ask(__func__, Call::destroy_graph, {number(graph)}).error;
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  return ask(__func__, Call::destroy_graph, {number(instance)}).error;
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
