#include "renderer.h"

void draw(const float* discs, float* image, int count, int side) {
  gfx::Renderer renderer(side, side);
  renderer.load(gfx::discs_from(discs, count));
  warpgrade_start_timing();
  renderer.render();
  warpgrade_stop_timing();
  renderer.read(image);
}
