// Texture fetches, as in the CUDA Programming Guide's "Texture Fetching". Each texel is a checked load.
#include <cmath>

#include "cpu_device/exec/access.hpp"
#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/ir/texture.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr int whole_weight = 256;  // Filters have weights of 8 bits.
using Colour = std::array<u32, 4>;

// Along one axis: the first texel of a fetch, and the weight of the next.
struct Position {
  s64 texel = 0;
  int weight = 0;
};

Position position_of(const Texture& texture, float coordinate, u32 size) {
  constexpr double far = 0x1p31;
  double place = std::isnan(coordinate) ? 0 : coordinate;
  place = std::clamp(texture.normalises_coordinates != 0 ? place * size : place, -far, far);
  if (texture.filters_linearly == 0) return {static_cast<s64>(std::floor(place))};
  const auto fixed = static_cast<s64>(std::floor((place - 0.5) * whole_weight + 0.5));
  return {fixed >> 8, static_cast<int>(fixed & (whole_weight - 1))};
}

// Empty for the border.
std::optional<s64> addressed(const Texture& texture, std::size_t axis, s64 texel) {
  const s64 size = axis == 0 ? texture.width : texture.height;
  const Texture::AddressMode mode = texture.address_modes[axis];
  if (mode == Texture::border) return texel >= 0 && texel < size ? std::optional(texel) : std::nullopt;
  if (mode == Texture::clamp || texture.normalises_coordinates == 0)
    return std::clamp<s64>(texel, 0, size - 1);
  const s64 period = mode == Texture::mirror ? 2 * size : size;
  const s64 phase = (texel % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

Colour colour_of(const Texture& texture, const std::byte* texel) {
  Colour colour{};
  const auto bits = static_cast<u8>(8 * texture.channel_bytes);
  for (u32 channel = 0; channel < texture.channels; ++channel) {
    u64 raw = 0;
    std::memcpy(&raw, texel + channel * texture.channel_bytes, texture.channel_bytes);
    const bool is_signed = texture.channel == Texture::signed_int;
    const auto whole =
        static_cast<s64>(extend(raw, {is_signed ? Type::signed_int : Type::unsigned_int, bits}));
    colour[channel] = static_cast<u32>(whole);
    if (texture.channel == Texture::floating && bits == 16) {
      colour[channel] = std::bit_cast<u32>(static_cast<float>(decode_float(raw, f16)));
    } else if (texture.channel != Texture::floating && texture.normalises_values != 0) {
      const auto largest = static_cast<float>(low_bits(is_signed ? bits - 1 : bits));
      colour[channel] = std::bit_cast<u32>(std::max(static_cast<float>(whole) / largest, -1.0F));
    }
  }
  return colour;
}

Texture texture_at(Warp& warp, const Op& op, u64 handle) {
  const Allocation* object = warp.block->memory.find(handle);
  Texture texture;
  if (object != nullptr && !object->freed && object->kind == Allocation::variable &&
      object->size == sizeof texture)
    std::memcpy(&texture, object->data, sizeof texture);
  if (texture.is_well_formed()) return texture;
  halt(warp, op, std::countr_zero(warp.active), Fault::illegal_address, FindingKind::out_of_bounds,
       "fetch from a texture object that was never created, or has been destroyed",
       "Check what cudaCreateTextureObject returns, and destroy the object only after the kernel has ended.");
}

void fetch(Warp& warp, const Op& op, Texture texture, Mask lanes) {
  const Instruction& instruction = *op.info;
  const std::size_t axes = instruction.arguments.size() - 1;
  const bool by_index = !instruction.form.types[1].is_float();
  if (by_index)
    texture = {texture.address,
               texture.pitch,
               texture.width,
               texture.height,
               texture.channel,
               texture.channel_bytes,
               texture.channels,
               {Texture::border, Texture::border},
               0,
               0,
               texture.normalises_values};
  std::array<std::array<Position, 2>, warp_size> positions{};
  for (const u32 lane : Lanes(lanes)) {
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const auto bits = static_cast<u32>(warp.read(instruction.arguments[axis + 1], lane));
      positions[lane][axis] = by_index ? Position{static_cast<s32>(bits)}
                                       : position_of(texture, std::bit_cast<float>(bits),
                                                     axis == 0 ? texture.width : texture.height);
    }
  }
  std::array<Colour, warp_size> colours{};
  std::array<std::array<double, 4>, warp_size> sums{};
  for (u32 corner = 0; corner < (texture.filters_linearly != 0 ? 1U << axes : 1); ++corner) {
    Request request{.space = Space::global, .lanes = 0, .bytes = texture.texel_bytes()};
    std::array<int, warp_size> weights{};
    for (const u32 lane : Lanes(lanes)) {
      const auto [x, y] = positions[lane];
      const int both = (x.weight * y.weight + whole_weight / 2) / whole_weight;
      weights[lane] = std::array{whole_weight - x.weight - y.weight + both, x.weight - both, y.weight - both,
                                 both}[corner];
      const auto column = addressed(texture, 0, x.texel + (corner & 1));
      const auto row = addressed(texture, 1, y.texel + (corner >> 1));
      if (!column || !row || weights[lane] == 0) continue;
      request.lanes |= Mask{1} << lane;
      request.addresses[lane] = texture.address + *row * texture.pitch + *column * texture.texel_bytes();
    }
    LaneBytes texels;
    if (request.lanes != 0) load(warp, op, request, texels);
    for (const u32 lane : Lanes(lanes)) {
      colours[lane] =
          (request.lanes >> lane & 1) != 0 ? colour_of(texture, texels[lane].data()) : texture.border_colour;
      for (std::size_t channel = 0; channel < 4 && weights[lane] != 0; ++channel)
        sums[lane][channel] +=
            double{std::bit_cast<float>(colours[lane][channel])} * weights[lane] / whole_weight;
    }
  }
  for (const u32 lane : Lanes(lanes)) {
    for (std::size_t channel = 0; channel < 4; ++channel) {
      warp.write(instruction.results[channel], lane,
                 texture.filters_linearly != 0 ? std::bit_cast<u32>(static_cast<float>(sums[lane][channel]))
                                               : colours[lane][channel]);
    }
  }
}

}  // namespace

void run_texture_fetch(Warp& warp, const Op& op) {
  const Value object = op.info->arguments[0];
  for (Mask rest = warp.active; rest != 0;) {
    const u64 handle = warp.read(object, std::countr_zero(rest));
    Mask same = 0;
    for (const u32 lane : Lanes(rest)) same |= warp.read(object, lane) == handle ? Mask{1} << lane : 0;
    fetch(warp, op, texture_at(warp, op, handle), same);
    rest &= ~same;
  }
}

}  // namespace warpgrade::cpu_device
