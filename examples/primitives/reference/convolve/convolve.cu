// Each block stages its tile with a border of `radius` pixels, and filters from shared memory.

constexpr int kWidth = 32, kHeight = 8, kMaxRadius = 4;

__global__ void filter_tile(const float* image, const float* filter, float* out, int rows, int columns,
                            int radius) {
  __shared__ float tile[kHeight + 2 * kMaxRadius][kWidth + 2 * kMaxRadius];
  const int top = blockIdx.y * kHeight, left = blockIdx.x * kWidth;
  for (int i = threadIdx.y; i < kHeight + 2 * radius; i += kHeight) {
    for (int j = threadIdx.x; j < kWidth + 2 * radius; j += kWidth) {
      const int y = top + i - radius, x = left + j - radius;
      tile[i][j] = y >= 0 && y < rows && x >= 0 && x < columns ? image[y * columns + x] : 0;
    }
  }
  __syncthreads();

  const int side = 2 * radius + 1, y = top + threadIdx.y, x = left + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) sum += filter[i * side + j] * tile[threadIdx.y + i][threadIdx.x + j];
  }
  if (y < rows && x < columns) out[y * columns + x] = sum;
}

void convolve(const float* image, const float* filter, float* out, int rows, int columns, int radius) {
  const dim3 grid((columns + kWidth - 1) / kWidth, (rows + kHeight - 1) / kHeight);
  filter_tile<<<grid, dim3(kWidth, kHeight)>>>(image, filter, out, rows, columns, radius);
}
