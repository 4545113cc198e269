// Texture objects, and CUDA arrays, which here are pitched device memory.
#include <bit>
#include <memory>

#include "cpu_device/ir/texture.hpp"
#include "cpu_device/runtime/channel.hpp"

struct cudaArray {
  cudaChannelFormatDesc format;
  std::size_t width;
  std::size_t height;
  std::size_t pitch = 0;
  void* rows = nullptr;

  std::size_t row_bytes() const { return width * (format.x + format.y + format.z + format.w) / 8; }
  char* at(std::size_t byte, std::size_t row) const { return static_cast<char*>(rows) + row * pitch + byte; }
};

namespace warpgrade::cpu_device::runtime {
namespace {

cudaError_t require_within(const char* function, cudaArray_const_t array, size_t byte, size_t row,
                           size_t width, size_t height) {
  if (array != nullptr && byte <= array->row_bytes() && width <= array->row_bytes() - byte &&
      row <= array->height && height <= array->height - row)
    return cudaSuccess;
  return refuse(function, cudaErrorInvalidValue,
                "the rectangle does not lie within the array; its width is in bytes");
}

// The deprecated copies take a number of bytes, which is part of one row or whole rows.
std::pair<size_t, size_t> rectangle_of(cudaArray_const_t array, size_t bytes) {
  if (array == nullptr || bytes % array->row_bytes() != 0) return {bytes, 1};
  return {array->row_bytes(), bytes / array->row_bytes()};
}

Texture texture_on(const void* rows, const cudaChannelFormatDesc& format, size_t width, size_t height,
                   size_t pitch) {
  return {.address = number(rows),
          .pitch = pitch,
          .width = static_cast<std::uint32_t>(width),
          .height = static_cast<std::uint32_t>(height),
          .channel = static_cast<Texture::Channel>(format.f),
          .channel_bytes = static_cast<std::uint8_t>(format.x / 8),
          .channels = static_cast<std::uint8_t>(format.w != 0   ? 4
                                                : format.z != 0 ? 3
                                                : format.y != 0 ? 2
                                                                : 1)};
}

Texture texture_on(const cudaResourceDesc& resource) {
  if (const auto& linear = resource.res.linear; resource.resType == cudaResourceTypeLinear) {
    Texture texture = texture_on(linear.devPtr, linear.desc, 0, 1, 0);
    if (texture.texel_bytes() != 0)
      texture.width = static_cast<std::uint32_t>(linear.sizeInBytes / texture.texel_bytes());
    return texture;
  }
  if (const auto& rows = resource.res.pitch2D; resource.resType == cudaResourceTypePitch2D)
    return texture_on(rows.devPtr, rows.desc, rows.width, rows.height, rows.pitchInBytes);
  const cudaArray* array = resource.resType == cudaResourceTypeArray ? resource.res.array.array : nullptr;
  return array != nullptr ? texture_on(array->rows, array->format, array->width, array->height, array->pitch)
                          : Texture{};
}

}  // namespace

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned) {
  if (array == nullptr || format == nullptr) return refuse_null(__func__);
  cudaArray made{*format, width, std::max<size_t>(height, 1)};
  if (made.row_bytes() == 0)
    return refuse(__func__, cudaErrorInvalidValue, "the array has no width, or its format no bits");
  const cudaError_t error = cudaMallocPitch(&made.rows, &made.pitch, made.row_bytes(), made.height);
  if (error == cudaSuccess) *array = new cudaArray(made);
  return error;
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  const std::unique_ptr<cudaArray> owned(array);
  return owned ? cudaFree(owned->rows) : cudaSuccess;
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t byte, size_t row, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  const cudaError_t error = require_within(__func__, to, byte, row, width, height);
  return error != cudaSuccess ? error
                              : cudaMemcpy2D(to->at(byte, row), to->pitch, from, pitch, width, height, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t byte, size_t row, const void* from, size_t pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaError_t error = require_within(__func__, to, byte, row, width, height);
  return error != cudaSuccess
             ? error
             : cudaMemcpy2DAsync(to->at(byte, row), to->pitch, from, pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t byte, size_t row,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
  const cudaError_t error = require_within(__func__, from, byte, row, width, height);
  return error != cudaSuccess
             ? error
             : cudaMemcpy2D(to, pitch, from->at(byte, row), from->pitch, width, height, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t byte, size_t row, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  const auto [width, height] = rectangle_of(to, bytes);
  return cudaMemcpy2DToArray(to, byte, row, from, width, width, height, kind);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t byte, size_t row, size_t bytes,
                                cudaMemcpyKind kind) {
  const auto [width, height] = rectangle_of(from, bytes);
  return cudaMemcpy2DFromArray(to, width, from, byte, row, width, height, kind);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc*) {
  if (object == nullptr || resource == nullptr || sampling == nullptr) return refuse_null(__func__);
  Texture texture = texture_on(*resource);
  texture.address_modes = {static_cast<Texture::AddressMode>(sampling->addressMode[0]),
                           static_cast<Texture::AddressMode>(sampling->addressMode[1])};
  texture.filters_linearly = sampling->filterMode == cudaFilterModeLinear ? 1 : 0;
  texture.normalises_coordinates = sampling->normalizedCoords != 0 ? 1 : 0;
  texture.normalises_values =
      sampling->readMode == cudaReadModeNormalizedFloat && texture.channel_bytes <= 2 ? 1 : 0;
  texture.border_colour = std::bit_cast<std::array<std::uint32_t, 4>>(sampling->borderColor);
  if (texture.filters_linearly != 0 && texture.channel != Texture::floating && texture.normalises_values == 0)
    return refuse(__func__, cudaErrorInvalidFilterSetting,
                  "only a texture that is read as floats can be filtered");
  const Result result = ask(__func__, Call::create_texture, {},
                            {.payload = {reinterpret_cast<const char*>(&texture), sizeof texture}});
  if (!result.failed()) *object = result.values[0];
  return result.error;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  return ask(__func__, Call::destroy_texture, {object}).error;
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
