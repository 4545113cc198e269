#include <warpgrade/oracle.hpp>

void warpgrade::oracle(Call& call) {
  const long rows = call.integer("rows"), columns = call.integer("columns"), radius = call.integer("radius");
  const auto image = call.input<float>("image");
  const auto filter = call.input<float>("filter");
  const auto out = call.expected("out");
  const long side = 2 * radius + 1;
  for (long pixel = 0; pixel < rows * columns; ++pixel) {
    for (long tap = 0; tap < side * side; ++tap) {
      const long y = pixel / columns + tap / side - radius, x = pixel % columns + tap % side - radius;
      if (y < 0 || y >= rows || x < 0 || x >= columns) continue;
      out.add(pixel, double{filter[tap]} * image[y * columns + x]);
    }
  }
}
