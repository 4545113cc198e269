// Copies and fills. Each is a rectangle of rows; a plain one has a single row.
#include <cstring>
#include <optional>
#include <string>

#include "cpu_device/runtime/crashes.hpp"
#include "cpu_device/runtime/host_functions.hpp"
#include "cpu_device/runtime/modules.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

// Empty for a call that is not asynchronous, in the default stream.
using Queue = std::optional<cudaStream_t>;

struct Rectangle {
  void* to;
  std::size_t to_pitch;
  const void* from;
  std::size_t from_pitch;
  std::size_t width;
  std::size_t height;
};

void copy_on_host(const Rectangle& rows) {
  for (std::size_t row = 0; row < rows.height; ++row) {
    std::memmove(static_cast<char*>(rows.to) + row * rows.to_pitch,
                 static_cast<const char*>(rows.from) + row * rows.from_pitch, rows.width);
  }
}

cudaError_t copy_rows(const char* function, Rectangle rows, cudaMemcpyKind kind, Queue queue = {}) {
  const RuntimeWork work;
  auto& [to, to_pitch, from, from_pitch, width, height] = rows;
  const auto send_copy = [&](Call call, const Attachments& attachments) {
    return ask(function, call,
               {number(rows.to), rows.to_pitch, number(rows.from), rows.from_pitch, rows.width, rows.height,
                kind, number(queue.value_or(nullptr)), queue.has_value()},
               attachments);
  };
  const bool uploads = !belongs_to_device(from);
  const bool downloads = !belongs_to_device(to);
  if (!uploads && !downloads) return send_copy(Call::copy, {}).error;

  const bool on_device = kind == cudaMemcpyDeviceToDevice;
  if (width * height != 0 && downloads && (on_device || kind == cudaMemcpyHostToDevice) && is_variable(to))
    return refuse(function, cudaErrorInvalidValue,
                  "the destination is a __device__ or __constant__ variable, which needs cudaMemcpyToSymbol");
  if (width * height != 0 && uploads && (on_device || kind == cudaMemcpyDeviceToHost) && is_variable(from))
    return refuse(function, cudaErrorInvalidValue,
                  "the source is a __device__ or __constant__ variable, which needs cudaMemcpyFromSymbol");

  const Result check = send_copy(Call::check_copy, {});
  width = check.values[0];
  height = check.values[1];
  if (check.failed() || width == 0 || height == 0) return check.error;
  if (uploads) probe_host_rows(function, from, from_pitch, width, height, false);
  if (downloads) probe_host_rows(function, to, to_pitch, width, height, true);
  // A graph reaches for host memory each time that it runs.
  if (check.values[2] != 0 && uploads != downloads) return send_copy(Call::copy, {}).error;
  if (check.values[2] != 0) {
    const auto copy_later = [](void* kept) { copy_on_host(*static_cast<Rectangle*>(kept)); };
    return queue_host_function(function, *queue, copy_later, new Rectangle(rows));
  }
  if (uploads && downloads) {
    const Result result = ask(function, Call::synchronise_stream, {number(queue.value_or(nullptr))});
    if (!result.failed()) copy_on_host(rows);
    return result.error;
  }

  if (height == 1 || width == (uploads ? from_pitch : to_pitch)) {
    const std::string_view source(static_cast<const char*>(from), uploads ? width * height : 0);
    return send_copy(Call::copy, {.payload = source, .answer = to}).error;
  }
  std::string packed(width * height, '\0');
  if (uploads) {
    copy_on_host({packed.data(), width, from, from_pitch, width, height});
    return send_copy(Call::copy, {.payload = packed}).error;
  }
  const Result result = send_copy(Call::copy, {.answer = packed.data()});
  if (!result.failed()) copy_on_host({to, to_pitch, packed.data(), width, width, height});
  return result.error;
}

cudaError_t copy_bytes(const char* function, void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                       Queue queue = {}) {
  return copy_rows(function, {to, bytes, from, bytes, bytes, 1}, kind, queue);
}

// `outward` is the kind that copies between the symbol and the host in this function's direction.
cudaError_t copy_symbol(const char* function, const void* symbol, const void* other, size_t bytes,
                        size_t offset, cudaMemcpyKind kind, cudaMemcpyKind outward, Queue queue = {}) {
  const Result variable = find_variable(function, symbol);
  if (variable.failed()) return variable.error;
  if (kind != outward && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
    return refuse(function, cudaErrorInvalidMemcpyDirection,
                  "this cudaMemcpyKind treats the symbol as host memory, but it is on the device");
  }
  auto* on_device = reinterpret_cast<void*>(variable.values[0] + offset);
  if (outward == cudaMemcpyHostToDevice) return copy_bytes(function, on_device, other, bytes, kind, queue);
  return copy_bytes(function, const_cast<void*>(other), on_device, bytes, kind, queue);
}

char* slice_of(const cudaPitchedPtr& block, const cudaPos& corner, std::size_t slice) {
  return static_cast<char*>(block.ptr) + ((corner.z + slice) * block.ysize + corner.y) * block.pitch +
         corner.x;
}

cudaError_t copy_slices(const char* function, const cudaMemcpy3DParms* copy, Queue queue = {}) {
  if (copy == nullptr) return refuse(function, cudaErrorInvalidValue, "its parameters are null");
  cudaError_t error = cudaSuccess;
  for (std::size_t slice = 0; slice < copy->extent.depth && error == cudaSuccess; ++slice) {
    error = copy_rows(function,
                      {slice_of(copy->dstPtr, copy->dstPos, slice), copy->dstPtr.pitch,
                       slice_of(copy->srcPtr, copy->srcPos, slice), copy->srcPtr.pitch, copy->extent.width,
                       copy->extent.height},
                      copy->kind, queue);
  }
  return error;
}

cudaError_t fill_rows(const char* function, void* to, size_t pitch, int value, size_t width, size_t height,
                      Queue queue = {}) {
  return ask(function, Call::fill,
             {number(to), pitch, static_cast<unsigned char>(value), width, height,
              number(queue.value_or(nullptr)), queue.has_value()})
      .error;
}

cudaError_t fill_slices(const char* function, cudaPitchedPtr block, int value, cudaExtent extent,
                        Queue queue = {}) {
  cudaError_t error = cudaSuccess;
  for (std::size_t slice = 0; slice < extent.depth && error == cudaSuccess; ++slice) {
    error = fill_rows(function, slice_of(block, {}, slice), block.pitch, value, extent.width, extent.height,
                      queue);
  }
  return error;
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_bytes(__func__, to, from, bytes, kind);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_bytes(__func__, to, from, bytes, kind, stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return copy_rows(__func__, {to, to_pitch, from, from_pitch, width, height}, kind);
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(__func__, {to, to_pitch, from, from_pitch, width, height}, kind, stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) { return copy_slices(__func__, copy); }
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return copy_slices(__func__, copy, stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_symbol(__func__, symbol, from, bytes, offset, kind, cudaMemcpyHostToDevice);
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(__func__, symbol, from, bytes, offset, kind, cudaMemcpyHostToDevice, stream);
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_symbol(__func__, symbol, to, bytes, offset, kind, cudaMemcpyDeviceToHost);
}
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(__func__, symbol, to, bytes, offset, kind, cudaMemcpyDeviceToHost, stream);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return fill_rows(__func__, to, bytes, value, bytes, 1);
}
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fill_rows(__func__, to, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill_rows(__func__, to, pitch, value, width, height);
}
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill_rows(__func__, to, pitch, value, width, height, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr block, int value, cudaExtent extent) {
  return fill_slices(__func__, block, value, extent);
}
cudaError_t cudaMemset3DAsync(cudaPitchedPtr block, int value, cudaExtent extent, cudaStream_t stream) {
  return fill_slices(__func__, block, value, extent, stream);
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
