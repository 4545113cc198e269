#include "renderer.h"

namespace gfx {

__global__ void clear(float* image, int pixels) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < pixels) image[i] = 1;
}

// Discs that overlap are painted in any order, and at once.
__global__ void paint(const Disc* discs, int count, float* image, int width, int height) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  if (i >= count) return;
  const Disc disc = discs[i];
  for (int y = max(0, disc.y - disc.radius); y <= min(height - 1, disc.y + disc.radius); ++y)
    for (int x = max(0, disc.x - disc.radius); x <= min(width - 1, disc.x + disc.radius); ++x)
      if (covers(disc, x, y)) image[y * width + x] += disc.opacity * (disc.grey - image[y * width + x]);
}

Renderer::Renderer(int width, int height) : width_(width), height_(height) {
  cudaMalloc(&image_, width * height * sizeof(float));
}

Renderer::~Renderer() {
  cudaFree(discs_);
  cudaFree(image_);
}

void Renderer::load(const std::vector<Disc>& discs) {
  count_ = discs.size();
  cudaMalloc(&discs_, count_ * sizeof(Disc));
  cudaMemcpy(discs_, discs.data(), count_ * sizeof(Disc), cudaMemcpyHostToDevice);
}

void Renderer::render() {
  clear<<<(width_ * height_ + 255) / 256, 256>>>(image_, width_ * height_);
  paint<<<(count_ + 31) / 32, 32>>>(discs_, count_, image_, width_, height_);
}

void Renderer::read(float* image) const {
  cudaMemcpy(image, image_, width_ * height_ * sizeof(float), cudaMemcpyDeviceToHost);
}

}  // namespace gfx
