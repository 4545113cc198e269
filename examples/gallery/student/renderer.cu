#include "renderer.h"

// A pixel starts at 1. Each disc that covers it, in order, moves it towards its grey:
// pixel += opacity * (grey - pixel). Only render() is timed.
__device__ bool covers(const Disc& disc, int x, int y) {
  return (x - disc.x) * (x - disc.x) + (y - disc.y) * (y - disc.y) <= disc.radius * disc.radius;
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
  // TODO
}

void Renderer::read(float* image) const {
  cudaMemcpy(image, image_, side_ * side_ * sizeof(float), cudaMemcpyDeviceToHost);
}
