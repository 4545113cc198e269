// Task convolve: out[y][x] is the sum of filter[i][j] * image[y + i - radius][x + j - radius].
//
// - The filter has 2 * radius + 1 rows and columns, and radius is 1 to 4. Pixels outside the image count as
// 0.
// - All three are row-major DEVICE pointers. Leave the inputs unchanged. out arrives holding garbage.
// - Reuse the pixels through shared memory.

void convolve(const float* image, const float* filter, float* out, int rows, int columns, int radius) {
  // TODO
}
