// harness: is linked with student code. It receives inputs, calls the function and returns outputs, and
// never holds an answer. It may use the CUDA runtime and the hooks of its stand-in, and no other library of
// ours.
#pragma once

#include <cstddef>
#include <cstdint>

// How the judge drives the harness. Values travel in shared memory, the arena; a socket carries one
// StepRequest and one Reply for each step. Student code shares the harness's process, so the judge trusts no
// Reply.
namespace warpgrade::harness {

inline constexpr int socket_descriptor = 201;
inline constexpr int arena_descriptor = 202;
// A whole program's arguments, each ended by a zero byte. On its real command line, other runs could read
// them.
inline constexpr int command_line_descriptor = 203;
inline constexpr std::size_t most_arguments = 24;
inline constexpr unsigned char poison_byte = 0xFF;
// A multiple of every page size. Each buffer ends at such a border, before as much inaccessible memory.
inline constexpr std::size_t guard_bytes = 64 << 10;

enum class Step : std::uint32_t {
  start,    // Creates the CUDA context.
  reserve,  // Allocates the buffers, which needs neither their values nor the GPU to itself.
  prepare,  // Uploads the inputs and poisons the outputs on the device.
  call,     // Calls the function and waits for the device.
  collect,  // Downloads what the judge wants to see. A whole program goes on to its end.
};

enum class Place : std::uint8_t { scalar, host, device };

struct Slot {
  char name[32];
  alignas(8) std::byte scalar[8];
  std::uint64_t offset;  // In the arena.
  std::uint64_t bytes;
  std::uint64_t guard_offset;
  Place place;
  bool upload;
  bool download;
};

struct StepRequest {
  Step step;
  bool timed;           // On a GPU.
  bool metered;         // On the CPU device: the judge takes the time of the host code.
  bool calls_main;      // The submission is a whole program.
  bool has_timed_part;  // Staff code marks it.
  bool transfers_are_free;
  std::uint64_t ticket;
  std::uint64_t device_bytes;  // What the function may hold on a real GPU.
  std::uint64_t count;
  Slot slots[most_arguments];
};

enum class StepError : std::uint32_t { none, illegal_address, misaligned, bad_launch, gpu_trouble, other };

// On the CPU device, a call also replies at the ends of its timed part, and goes on at the next request.
enum class Mark : std::uint32_t { none, start, stop };

struct Reply {
  std::uint64_t ticket;
  Mark mark;
  StepError error;        // Of the step itself.
  StepError left_behind;  // An error that the function did not fetch; known on a real GPU only.
  char description[104];  // CUDA's words for the one or the other.
  std::int64_t call_ns;
  std::int64_t
      transfer_ns;  // The part of it that went on allocation and transfers, or lay outside the timed part.
  std::int64_t probe_ns;  // How long the idle GPU took to answer.
};

}  // namespace warpgrade::harness
