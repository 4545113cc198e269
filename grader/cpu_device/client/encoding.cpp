// A structure is an array of its members, in order. Both ends are built together, so names would add nothing.
#include "cpu_device/client/encoding.hpp"

#include <bit>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "cpu_device/client/message_pack.hpp"

namespace warpgrade::cpu_device::control {
namespace {

using nlohmann::json;

template <class T, class Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

// It binds all members, so a structure that gains one does not compile until it is listed here.
#define WARPGRADE_MEMBERS(Structure, ...)          \
  auto members_of(Is<Structure> auto& structure) { \
    auto& [__VA_ARGS__] = structure;               \
    return std::tie(__VA_ARGS__);                  \
  }

using NamedCount = std::pair<std::string, int>;
WARPGRADE_MEMBERS(NamedCount, name, count)
WARPGRADE_MEMBERS(Target, architecture, memory_bytes, multiprocessors, shared_bytes_opt_in)
WARPGRADE_MEMBERS(DeviceOptions, executable, source_root, target, threads, fresh_byte, registers_per_thread,
                  staff_files)
WARPGRADE_MEMBERS(Sampling, blocks, instructions, enough, completion_allowance, ends_call)
WARPGRADE_MEMBERS(CaseOptions, checks, stops_at_error, count_traffic, seed, instruction_budget, block_budget,
                  weighs_slow_instructions, sampling)
WARPGRADE_MEMBERS(Message, kind, options)

WARPGRADE_MEMBERS(SourceLocation, file, line)
WARPGRADE_MEMBERS(Note, where, text)
WARPGRADE_MEMBERS(Place, allocation, bytes, offset, element_bytes, by_first_thread)
WARPGRADE_MEMBERS(Type, kind, bits, count)
WARPGRADE_MEMBERS(Form, opcode, modifiers, types, column_major, m, n, k, skips_l1, non_coherent)
WARPGRADE_MEMBERS(ExampleRequest, block, lanes, bytes, offsets, step_in_y)
WARPGRADE_MEMBERS(Traffic, space, on_host, block_axes, batches_in_flight, buffer, buffer_bytes, lowest,
                  highest, requests, sectors, cache_lines, distinct_bytes, new_sectors, waiting_requests,
                  wavefronts, ideal_wavefronts, atomic_turns, warps_involved, example)
WARPGRADE_MEMBERS(InstructionProfile, opcode, form, where, warps, threads, inputs, ends_stretch, traffic)
WARPGRADE_MEMBERS(Work, multiply_adds, tensor_multiply_adds, multiply_adds_from_shared, global_bytes_loaded,
                  global_bytes_stored, shared_bytes_loaded, shared_bytes_stored)
WARPGRADE_MEMBERS(LaunchProfile, kernel, name, grid, block, shared_bytes, local_bytes, stream, launches,
                  blocks_launched, blocks_executed, cut_short, draws_work, lightest_block, heaviest_block,
                  all_blocks, work, arrays, instructions)
WARPGRADE_MEMBERS(Transfer, function, stack, kind, argument, first, bytes, allocation, allocation_bytes,
                  allocation_stack)
WARPGRADE_MEMBERS(LaunchRequest, kernel, grid, block, stack, pointers)
WARPGRADE_MEMBERS(CaseRecord, findings, launches, transfers, launch_requests, context_lost)
WARPGRADE_MEMBERS(ApiCalls, function, stack, calls, bytes, seconds_before, seconds_after)
WARPGRADE_MEMBERS(HostActivity, sites, bytes_copied_on_device, pageable_bytes_transferred,
                  pinned_bytes_transferred, bytes_exchanged, claimed_runtime_seconds, requested_sleep_seconds,
                  keeps_memory)
#undef WARPGRADE_MEMBERS

// These two also have members that only the judge may set.
auto members_of(Is<Finding> auto& it) {
  return std::tie(it.kind, it.severity, it.where, it.message, it.cure, it.notes, it.host_stack,
                  it.allocation_stack, it.place, it.blame);
}
auto members_of(Is<ProfiledArray> auto& it) {
  return std::tie(it.space, it.buffer, it.name, it.parameter, it.bytes);
}

// Most instructions have no traffic and one type. Nil stands for the rest, which would be most of a record.
template <class T>
concept NilWhenDefault = Is<T, Traffic> || Is<T, Type>;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

using ModifierWords = std::array<std::uint64_t, sizeof(Modifiers) / sizeof(std::uint64_t)>;

template <class T>
json packed(const T& value) {
  if constexpr (NilWhenDefault<T>) {
    if (value == T{}) return nullptr;
  }
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    return value;
  } else if constexpr (Is<T, std::string>) {
    // MessagePack's text is UTF-8, which a student's file names and assertions need not be.
    return json::binary(Bytes(value.begin(), value.end()));
  } else if constexpr (Is<T, std::filesystem::path>) {
    return packed(value.native());
  } else if constexpr (Is<T, Modifiers>) {
    return packed(std::bit_cast<ModifierWords>(value));
  } else if constexpr (Optional<T>) {
    return value ? packed(*value) : json();
  } else if constexpr (std::ranges::range<T>) {
    json::array_t items;
    items.reserve(value.size());
    for (const auto& item : value) items.push_back(packed(item));
    return items;
  } else if constexpr (Is<T, std::pair<const std::string, int>>) {
    return packed(NamedCount(value));
  } else {
    json::array_t members;
    members.reserve(std::tuple_size_v<decltype(members_of(value))>);
    std::apply([&](const auto&... member) { (members.push_back(packed(member)), ...); }, members_of(value));
    return members;
  }
}

const json::array_t& items_of(const json& value, std::optional<std::size_t> count = std::nullopt) {
  require_intact(value.is_array() && value.size() == count.value_or(value.size()));
  return value.get_ref<const json::array_t&>();
}

// json's own conversions would cut a number down to the member's size, and take a float for an integer.
template <class T>
T integer_of(const json& value) {
  if (value.is_number_unsigned()) {
    require_intact(std::in_range<T>(value.get<std::uint64_t>()));
  } else {
    require_intact(value.is_number_integer() && std::in_range<T>(value.get<std::int64_t>()));
  }
  return value.get<T>();
}

// `value` starts with its defaults.
template <class T>
void unpack(const json& from, T& value) {
  if ((NilWhenDefault<T> || Optional<T>)&&from.is_null()) return;
  if constexpr (Is<T, bool> || Is<T, double>) {
    require_intact(Is<T, bool> ? from.is_boolean() : from.is_number_float());
    value = from.get<T>();
  } else if constexpr (std::is_integral_v<T>) {
    value = integer_of<T>(from);
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(integer_of<std::underlying_type_t<T>>(from));
  } else if constexpr (Is<T, std::string> || Is<T, std::filesystem::path>) {
    require_intact(from.is_binary());
    value = std::string(from.get_binary().begin(), from.get_binary().end());
  } else if constexpr (Is<T, Modifiers>) {
    ModifierWords words{};
    unpack(from, words);
    value = std::bit_cast<Modifiers>(words);
  } else if constexpr (Optional<T>) {
    unpack(from, value.emplace());
  } else if constexpr (requires { typename T::mapped_type; }) {
    std::vector<NamedCount> entries;
    unpack(from, entries);
    value.insert(entries.begin(), entries.end());
  } else if constexpr (requires { value.emplace_back(); }) {
    // One by one, or a long array of nothing would cost a whole structure for each byte.
    for (const json& item : items_of(from)) unpack(item, value.emplace_back());
  } else if constexpr (std::ranges::range<T>) {
    auto item = items_of(from, value.size()).begin();
    for (auto& element : value) unpack(*item++, element);
  } else {
    auto item = items_of(from, std::tuple_size_v<decltype(members_of(value))>).begin();
    std::apply([&](auto&... member) { (unpack(*item++, member), ...); }, members_of(value));
  }
}

}  // namespace

template <class T>
Bytes encode(const T& value) {
  return json::to_msgpack(packed(value));
}

template <class T>
T decode(const Bytes& bytes) {
  T value;
  unpack(read_message_pack(bytes), value);
  return value;
}

template Bytes encode(const DeviceOptions&);
template Bytes encode(const Message&);
template Bytes encode(const CaseRecord&);
template Bytes encode(const HostActivity&);
template DeviceOptions decode(const Bytes&);
template Message decode(const Bytes&);
template CaseRecord decode(const Bytes&);
template HostActivity decode(const Bytes&);

}  // namespace warpgrade::cpu_device::control
