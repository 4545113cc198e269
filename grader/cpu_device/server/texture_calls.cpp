#include <cstring>

#include "cpu_device/ir/texture.hpp"
#include "cpu_device/server/calls.hpp"

namespace warpgrade::cpu_device::calls {

void create_texture(Context& context, Exchange& call) {
  constexpr u64 address_alignment = 512;
  constexpr u64 pitch_alignment = 32;
  Texture texture;
  call.read(std::as_writable_bytes(std::span(&texture, 1)));
  if (!texture.is_well_formed())
    throw Refusal{Status::invalid_value, "the texture is empty, or its channel format is not valid"};
  if (context.memory.find(texture.address) == nullptr)
    throw Refusal{Status::invalid_value, "the texture is not in device memory"};
  if (texture.address % address_alignment != 0 || texture.pitch % pitch_alignment != 0) {
    throw Refusal{Status::invalid_value,
                  "a texture's address must be a multiple of 512, and its pitch a multiple of 32",
                  "Allocate it with cudaMallocPitch, and pass the start of the allocation."};
  }
  Allocation* object = context.memory.allocate(sizeof texture, Allocation::variable);
  if (object == nullptr) throw Refusal{Status::out_of_memory, "there are too many allocations"};
  std::memcpy(object->data, &texture, sizeof texture);
  context.textures[object->address] = texture.address;
  call.values = {object->address};
}

void destroy_texture(Context& context, Exchange& call) {
  if (context.textures.erase(call.argument(0)) == 0) return;
  // On a GPU, kernels that were launched before keep their texture.
  context.queue.complete_all();
  context.memory.release(*context.memory.find(call.argument(0)));
}

}  // namespace warpgrade::cpu_device::calls
