// equalise IN.ppm OUT.ppm: spreads an image's values evenly, and prints how many different ones it had.
#include <cstdio>
#include <vector>

int equalise(unsigned char* values, int count);

int main(int argc, char** argv) {
  FILE* in = argc == 3 ? std::fopen(argv[1], "rb") : nullptr;
  int width, height;
  if (!in || std::fscanf(in, "P6 %d %d 255", &width, &height) != 2) return 1;
  std::fgetc(in);
  std::vector<unsigned char> values(3 * width * height);
  if (std::fread(values.data(), 1, values.size(), in) != values.size()) return 1;
  std::fclose(in);

  std::printf("levels: %d\n", equalise(values.data(), values.size()));

  FILE* out = std::fopen(argv[2], "wb");
  std::fprintf(out, "P6\n%d %d\n255\n", width, height);
  std::fwrite(values.data(), 1, values.size(), out);
  std::fclose(out);
}
