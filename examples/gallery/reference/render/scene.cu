#include "renderer.h"

std::vector<gfx::Disc> gfx::discs_from(const float* numbers, int count) {
  std::vector<Disc> discs;
  for (const float* n = numbers; n < numbers + 5 * count; n += 5)
    discs.push_back({int(n[0]), int(n[1]), int(n[2]), n[3], n[4]});
  return discs;
}
