void draw(const float* discs, float* image, int count, int side) {
  Renderer renderer(reinterpret_cast<const Disc*>(discs), count, side);
  warpgrade_start_timing();
  renderer.render();
  warpgrade_stop_timing();
  renderer.read(image);
}
