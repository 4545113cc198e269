__global__ void blur(const uchar4* in, uchar4* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float3 sum = {0, 0, 0};
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      const uchar4 pixel = in[min(max(y + dy, 0), height) * width + min(max(x + dx, 0), width - 1)];
      sum.x += pixel.x / 9.0f;
      sum.y += pixel.y / 9.0f;
      sum.z += pixel.z / 9.0f;
    }
  }
  out[y * width + x] = make_uchar4(sum.x, sum.y, sum.z, in[y * width + x].w);
}
