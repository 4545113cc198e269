#include "renderer.h"

__device__ bool covers(const Disc& disc, int x, int y) {
  return (x - disc.x) * (x - disc.x) + (y - disc.y) * (y - disc.y) <= disc.radius * disc.radius;
}

__global__ void paint(const Disc* discs, int count, float* image, int side) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x >= side || y >= side) return;
  float grey = 1;
  for (int i = 0; i < count; ++i) {
    const Disc disc = discs[i];
    if (covers(disc, x, y)) grey += disc.opacity * (disc.grey - grey);
  }
  image[y * side + x] = grey;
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
  paint<<<dim3((side_ + 31) / 32, (side_ + 7) / 8), dim3(32, 8)>>>(discs_, count_, image_, side_);
}

void Renderer::read(float* image) const {
  cudaMemcpy(image, image_, side_ * side_ * sizeof(float), cudaMemcpyDeviceToHost);
}
