#pragma once

struct Disc {
  float x, y, radius, grey, opacity;
};

class Renderer {
 public:
  Renderer(const Disc* discs, int count, int side);
  ~Renderer();
  void render();
  void read(float* image) const;

 private:
  int count_, side_;
  Disc* discs_;
  float* image_;
};
