void launch_blur(const unsigned char* in, unsigned char* out, int height, int width) {
  const dim3 block(32, 8), grid((width + 31) / 32, (height + 7) / 8);
  blur<<<grid, block>>>(reinterpret_cast<const uchar4*>(in), reinterpret_cast<uchar4*>(out), width, height);
}
