// `values` is HOST memory, and LEVELS is 256. Replace each value v by 255 * (how many are <= v) / count,
// rounded down, and return how many different values there were.
int equalise(unsigned char* values, int count) {
  // TODO
  return 0;
}
