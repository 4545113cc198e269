#pragma once

#include <array>
#include <cstdint>

namespace warpgrade::cpu_device {

// A texture object is the device address of one of these. The enumerations are numbered like CUDA's.
struct Texture {
  enum Channel : std::uint8_t { signed_int, unsigned_int, floating };
  enum AddressMode : std::uint8_t { wrap, clamp, mirror, border };

  std::uint64_t address = 0;
  std::uint64_t pitch = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  Channel channel = floating;
  std::uint8_t channel_bytes = 0;
  std::uint8_t channels = 0;
  std::array<AddressMode, 2> address_modes{};
  std::uint8_t filters_linearly = 0;
  std::uint8_t normalises_coordinates = 0;
  std::uint8_t normalises_values = 0;
  std::array<std::uint32_t, 4> border_colour{};

  std::uint32_t texel_bytes() const { return channel_bytes * channels; }
  bool is_well_formed() const {
    const auto is_allowed = [](unsigned count) { return count == 1 || count == 2 || count == 4; };
    return width > 0 && height > 0 && channel <= floating && is_allowed(channel_bytes) &&
           is_allowed(channels);
  }
};

}  // namespace warpgrade::cpu_device
