#include "renderer.h"

__device__ bool covers(const Disc& disc, int x, int y) {
  return (x - disc.x) * (x - disc.x) + (y - disc.y) * (y - disc.y) <= disc.radius * disc.radius;
}

__global__ void clear(float* image, int pixels) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < pixels) image[i] = 1;
}

// Discs that overlap are painted in any order, and at once.
__global__ void paint(const Disc* discs, int count, float* image, int side) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  if (i >= count) return;
  const Disc disc = discs[i];
  for (int y = 0; y < side; ++y)
    for (int x = 0; x < side; ++x)
      if (covers(disc, x, y)) image[y * side + x] += disc.opacity * (disc.grey - image[y * side + x]);
}

Renderer::Renderer(const Disc* discs, int count, int side) : count_(count), side_(side) {
  cudaMalloc(&image_, side * side * sizeof(float));
  cudaMalloc(&discs_, count * sizeof(Disc));
  cudaMemcpy(discs_, discs, count * sizeof(Disc), cudaMemcpyHostToDevice);
}

Renderer::~Renderer() {
  cudaFree(discs_);
  cudaFree(image_);
}

void Renderer::render() {
  clear<<<(side_ * side_ + 255) / 256, 256>>>(image_, side_ * side_);
  paint<<<(count_ + 31) / 32, 32>>>(discs_, count_, image_, side_);
}

void Renderer::read(float* image) const {
  cudaMemcpy(image, image_, side_ * side_ * sizeof(float), cudaMemcpyDeviceToHost);
}
