// The answers of the programs that are not matrix products. One macro names the program.

#include <warpgrade/oracle.hpp>

void warpgrade::oracle(Call& call) {
  const auto in = call.input<float>("in");
  [[maybe_unused]] const long width = 4096;
#if defined(HISTOGRAM)
  const auto out = call.exact<unsigned>("out");
  for (const float value : in) {
    const int bin = static_cast<int>((value + 1) * (BINS / 2));
    ++out[bin < BINS ? bin : BINS - 1];
  }
#elif defined(REDUCTION)
  const auto out = call.expected("out");
  for (const float value : in) out.add(0, value);
#elif defined(SCAN)
  const auto out = call.expected("out");
  for (long i = 0; i < in.size; ++i) {
    if (i > 0) out.set(i, out.values[i - 1], out.scales[i - 1]);
    out.add(i, in[i]);
  }
#elif defined(TRANSPOSE)
  const auto out = call.expected("out");
  for (long i = 0; i < in.size; ++i) out.set(i % width * (in.size / width) + i / width, in[i]);
#elif defined(CONVOLUTION)
  const auto out = call.expected("out");
  for (long i = RADIUS * width; i < in.size; ++i) {
    for (long j = 0; j < 3; ++j)
      if (i % width + j >= RADIUS) out.add(i, (j == 0 ? 0.5 : 0.25) * in[i - RADIUS * width - RADIUS + j]);
  }
#endif
}
