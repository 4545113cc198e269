// Transposes an image 4096 wide, directly or through a shared tile whose rows are PITCH long.

constexpr int kWidth = 4096;

__global__ void turn(const float* in, float* out, int height) {
  const int top = blockIdx.y * 32, left = blockIdx.x * 32, x = threadIdx.x;
#ifdef PITCH
  __shared__ float tile[32][PITCH];
  for (int y = threadIdx.y; y < 32; y += 8) tile[y][x] = in[(top + y) * kWidth + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) out[(left + y) * height + top + x] = tile[x][y];
#else
  for (int y = threadIdx.y; y < 32; y += 8)
    out[(left + x) * height + top + y] = in[(top + y) * kWidth + left + x];
#endif
}

void solve(const float* in, float* out, int n) {
  turn<<<dim3(kWidth / 32, n / kWidth / 32), dim3(32, 8)>>>(in, out, n / kWidth);
}
