// Reads pixels beyond the image's edges.

__global__ void filter_pixel(const float* image, const float* filter, float* out, int columns, int radius) {
  const int y = blockIdx.y, x = blockIdx.x;
  float sum = 0;
  for (int i = -radius; i <= radius; ++i) {
    for (int j = -radius; j <= radius; ++j) sum += *filter++ * image[(y + i) * columns + x + j];
  }
  out[y * columns + x] = sum;
}

void convolve(const float* image, const float* filter, float* out, int rows, int columns, int radius) {
  filter_pixel<<<dim3(columns, rows), 1>>>(image, filter, out, columns, radius);
}
