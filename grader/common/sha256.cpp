#include "common/sha256.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace warpgrade {
namespace {

constexpr std::size_t sha_block_bytes = 64;
using ShaState = std::array<std::uint32_t, 8>;

// The standard's constants are the first 32 fraction bits of the roots of the first primes.
template <std::size_t count>
std::array<std::uint32_t, count> prime_root_fractions(double exponent) {
  std::array<std::uint32_t, count> fractions{};
  for (unsigned number = 2, found = 0; found < count; ++number) {
    unsigned divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor < number) continue;
    const double root = std::pow(number, exponent);
    fractions[found++] = static_cast<std::uint32_t>(std::ldexp(root - std::floor(root), 32));
  }
  return fractions;
}

void absorb_block(ShaState& state, std::string_view block) {
  using std::rotr;
  static const auto round_constants = prime_root_fractions<64>(1.0 / 3);
  std::array<std::uint32_t, 64> words{};
  for (std::size_t i = 0; i < sha_block_bytes; ++i) {
    words[i / 4] = words[i / 4] << 8U | static_cast<unsigned char>(block[i]);
  }
  for (std::size_t i = 16; i < words.size(); ++i) {
    const std::uint32_t early = words[i - 15];
    const std::uint32_t late = words[i - 2];
    words[i] = words[i - 16] + words[i - 7] + (rotr(early, 7) ^ rotr(early, 18) ^ early >> 3U) +
               (rotr(late, 17) ^ rotr(late, 19) ^ late >> 10U);
  }
  ShaState working = state;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto [a, b, c, d, e, f, g, h] = working;
    const std::uint32_t first =
        h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + round_constants[i] + words[i];
    const std::uint32_t second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    working = {first + second, a, b, c, d + first, e, f, g};
  }
  for (std::size_t i = 0; i < state.size(); ++i) state[i] += working[i];
}

}  // namespace

std::string sha256(std::string_view bytes) {
  static const ShaState initial = prime_root_fractions<8>(0.5);
  const std::size_t whole_blocks = bytes.size() - bytes.size() % sha_block_bytes;
  std::string tail = std::string(bytes.substr(whole_blocks)) + '\x80';
  while ((tail.size() + 8) % sha_block_bytes != 0) tail += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>(bytes.size() * 8 >> shift);

  ShaState state = initial;
  for (std::string_view part : {bytes.substr(0, whole_blocks), std::string_view(tail)}) {
    for (; !part.empty(); part.remove_prefix(sha_block_bytes)) absorb_block(state, part);
  }
  std::string digest;
  for (const std::uint32_t word : state) digest += fmt::format("{:08x}", word);
  return digest;
}

}  // namespace warpgrade
