// Set each pixel's x, y and z to their means over its 3 x 3 neighbourhood, rounded down, and keep its w.
// Past an edge, take the nearest pixel. The grader launches a thread for each pixel, in blocks of 32 x 8.
__global__ void blur(const uchar4* in, uchar4* out, int width, int height) {
  // TODO
}
