// Each part is scanned, but the earlier parts' totals are never added.

__global__ void scan_part(unsigned* x, int n) {
  const int first = blockIdx.x * 256;
  for (int i = first + 1; i < min(first + 256, n); ++i) x[i] += x[i - 1];
}

void prefix_scan(unsigned* x, int n) { scan_part<<<(n + 255) / 256, 1>>>(x, n); }
