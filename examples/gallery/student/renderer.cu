#include "renderer.h"

namespace gfx {

// A pixel starts at 1. Each disc that covers() it, in order, moves it towards its grey:
// pixel += opacity * (grey - pixel). Only render() is timed.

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
  // TODO
}

void Renderer::read(float* image) const {
  cudaMemcpy(image, image_, width_ * height_ * sizeof(float), cudaMemcpyDeviceToHost);
}

}  // namespace gfx
