// Texture objects on each kind of memory, in each address, filter and read mode.
#include <cuda_fp16.h>

#include "../support.cuh"

constexpr int kWidth = 8, kHeight = 4, kFetches = 256;

// In steps that a filter's weights hold exactly, from well before the texture to well past it.
__device__ float coordinate(int step, int size, bool normalised) {
  const float place = (step * 37 % (48 * size) - 16 * size) / 16.0F;
  return normalised ? place / size : place;
}

__global__ void sample(cudaTextureObject_t texture, bool normalised, bool flat, float* out) {
  const float x = coordinate(global_index(), kWidth, normalised);
  const float y = coordinate(global_index() * 5 + 3, kHeight, normalised);
  out[global_index()] = flat ? tex1D<float>(texture, x) : tex2D<float>(texture, x, y);
}

__global__ void sample_between_steps(cudaTextureObject_t texture, float* out) {
  out[global_index()] = tex2D<float>(texture, global_index() * 0.0317F, global_index() * 0.0139F);
}

template <class Texel>
__global__ void fetch(cudaTextureObject_t texture, float* out) {
  const Texel texel = tex1Dfetch<Texel>(texture, global_index() - 2);
  out[global_index()] = texel.x + 2.0 * texel.y;
}

cudaTextureObject_t create(const cudaResourceDesc& resource, const cudaTextureDesc& sampling) {
  cudaTextureObject_t texture = 0;
  const cudaError_t error = cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  if (error != cudaSuccess) printf("%s\n", cudaGetErrorName(error));
  return texture;
}

void try_modes(const char* name, const cudaResourceDesc& resource, bool flat) {
  Array<float> out(kFetches);
  for (int mode = 0; mode < 16; ++mode) {
    cudaTextureDesc sampling{};
    sampling.addressMode[0] = cudaTextureAddressMode(mode % 4);
    sampling.addressMode[1] = flat ? cudaAddressModeClamp : cudaTextureAddressMode((mode + 1) % 4);
    sampling.filterMode = cudaTextureFilterMode(mode / 4 % 2);
    sampling.normalizedCoords = mode / 8;
    sampling.borderColor[0] = 3;
    const cudaTextureObject_t texture = create(resource, sampling);
    sample<<<2, kFetches / 2>>>(texture, sampling.normalizedCoords, flat, out);
    printf("mode %d ", mode), out.print(name);
    if (mode == 5 && !flat) sample_between_steps<<<1, kFetches>>>(texture, out), out.print("between steps");
    cudaDestroyTextureObject(texture);
  }
}

template <class Texel>
void try_format(const char* name, cudaChannelFormatDesc format, void* data, cudaTextureReadMode mode) {
  Array<float> out(32);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {data, format, 64};
  cudaTextureDesc sampling{};
  sampling.readMode = mode;
  const cudaTextureObject_t texture = create(resource, sampling);
  fetch<Texel><<<1, 32>>>(texture, out);
  out.print(name);
  cudaDestroyTextureObject(texture);
}

int main() {
  Array<float> values(kWidth * kHeight, 100);
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  constexpr size_t kRowBytes = kWidth * sizeof(float);
  for (const int height : {0, kHeight}) {
    cudaResourceDesc resource{cudaResourceTypeArray};
    cudaArray_t& array = resource.res.array.array;
    cudaMallocArray(&array, &floats, kWidth, height);
    cudaMemcpy2DToArray(array, 0, 0, values, kRowBytes, kRowBytes, max(height, 1), cudaMemcpyDeviceToDevice);
    try_modes("array", resource, height == 0);
    cudaFreeArray(array);
  }
  cudaResourceDesc pitched{cudaResourceTypePitch2D};
  pitched.res.pitch2D = {values, floats, kWidth, kHeight, kRowBytes};
  try_modes("pitched", pitched, false);

  Array<unsigned char> bytes(64, 256);
  Array<half> halves(32, 50);
  try_format<float2>("floats", cudaCreateChannelDesc<float2>(), values, cudaReadModeElementType);
  try_format<float2>("halves", cudaCreateChannelDescHalf2(), halves, cudaReadModeElementType);
  try_format<int2>("integers", cudaCreateChannelDesc<int2>(), bytes, cudaReadModeElementType);
  try_format<char4>("signed bytes", cudaCreateChannelDesc<char4>(), bytes, cudaReadModeElementType);
  try_format<ushort2>("shorts", cudaCreateChannelDesc<ushort2>(), bytes, cudaReadModeElementType);
  try_format<float4>("normalised bytes", cudaCreateChannelDesc<uchar4>(), bytes, cudaReadModeNormalizedFloat);
  try_format<float2>("normalised shorts", cudaCreateChannelDesc<short2>(), bytes,
                     cudaReadModeNormalizedFloat);
}
