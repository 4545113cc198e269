// For each head, out = softmax(q k^T / sqrt(depth)) v. If `causal`, a query sees no key after its own.
// All four are DEVICE pointers to [heads][length][depth]. Scores may be in the hundreds.
void attention(const float* q, const float* k, const float* v, float* out, int heads, int length, int depth,
               bool causal) {
  // TODO
}
