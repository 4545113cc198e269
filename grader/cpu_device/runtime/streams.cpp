// Streams and events.
#include "cpu_device/runtime/channel.hpp"

namespace warpgrade::cpu_device::runtime {

extern "C" {

cudaError_t cudaDeviceSynchronize() { return ask(__func__, Call::synchronise_device, {}).error; }

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return ask_for(stream, __func__, Call::create_stream, {});
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return ask_for(stream, __func__, Call::create_stream, {flags});
}
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
  return ask_for(stream, __func__, Call::create_stream, {flags});
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return ask(__func__, Call::destroy_stream, {number(stream)}).error;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return ask(__func__, Call::synchronise_stream, {number(stream)}).error;
}
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return ask(__func__, Call::query_stream, {number(stream)}).error;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return ask_for(flags, __func__, Call::describe_stream, {number(stream)});
}
cudaError_t cudaStreamGetPriority(cudaStream_t, int* priority) { return give(priority, __func__, 0); }
// The attributes only tune speed.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID, const cudaStreamAttrValue*) {
  return ask(__func__, Call::describe_stream, {number(stream)}).error;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return ask_for(event, __func__, Call::create_event, {true});
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  if (flags > (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) {
    return refuse(__func__, cudaErrorInvalidValue, "there is no such flag");
  }
  return ask_for(event, __func__, Call::create_event, {(flags & cudaEventDisableTiming) == 0});
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return ask(__func__, Call::destroy_event, {number(event)}).error;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return ask(__func__, Call::record_event, {number(event), number(stream)}).error;
}
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return ask(__func__, Call::synchronise_event, {number(event)}).error;
}
cudaError_t cudaEventQuery(cudaEvent_t event) {
  return ask(__func__, Call::query_event, {number(event)}).error;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return ask(__func__, Call::await_event, {number(event), number(stream)}).error;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (milliseconds == nullptr) return refuse_null(__func__);
  const Result result = ask(__func__, Call::elapsed_time, {number(start), number(end)});
  if (!result.failed())
    *milliseconds = static_cast<float>(static_cast<std::int64_t>(result.values[0])) / 1e6F;
  return result.error;
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
