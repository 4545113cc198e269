// Task histogram: set counts[v], for v from 0 to 255, to how often v occurs among the n bytes.
//
// Both are DEVICE pointers. Leave the bytes unchanged. counts arrives holding garbage.

void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  // TODO
}
