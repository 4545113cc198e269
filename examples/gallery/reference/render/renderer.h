#pragma once

#include <vector>

namespace gfx {

struct Disc {
  int x, y, radius;
  float grey, opacity;
};

// From five numbers for each disc.
std::vector<Disc> discs_from(const float* numbers, int count);

__device__ inline bool covers(const Disc& disc, int x, int y) {
  return (x - disc.x) * (x - disc.x) + (y - disc.y) * (y - disc.y) <= disc.radius * disc.radius;
}

// Paints discs on a white image, in their order.
class Renderer {
 public:
  Renderer(int width, int height);
  ~Renderer();
  void load(const std::vector<Disc>& discs);
  void render();
  void read(float* image) const;  // Into host memory, row by row.

 private:
  int width_, height_, count_ = 0;
  Disc* discs_ = nullptr;
  float* image_ = nullptr;
};

}  // namespace gfx
