#include "renderer.h"

namespace gfx {

__global__ void paint(const Disc* discs, int count, float* image, int width, int height) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x >= width || y >= height) return;
  float grey = 1;
  for (int i = 0; i < count; ++i) {
    const Disc disc = discs[i];
    if (covers(disc, x, y)) grey += disc.opacity * (disc.grey - grey);
  }
  image[y * width + x] = grey;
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
  paint<<<dim3((width_ + 31) / 32, (height_ + 7) / 8), dim3(32, 8)>>>(discs_, count_, image_, width_,
                                                                      height_);
}

void Renderer::read(float* image) const {
  cudaMemcpy(image, image_, width_ * height_ * sizeof(float), cudaMemcpyDeviceToHost);
}

}  // namespace gfx
