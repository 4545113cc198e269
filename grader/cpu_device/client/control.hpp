#pragma once

#include <cstring>
#include <type_traits>

#include "common/grader_error.hpp"
#include "cpu_device/client/device.hpp"

// What the judge and the device process say to each other: DeviceOptions once, then Orders, each
// answered with a CaseRecord or a HostActivity. Both ends are built together, so plain bytes will do.
namespace warpgrade::cpu_device::control {

inline constexpr int channel_descriptor = 201;
inline constexpr int status_descriptor = 202;

struct Order {
  enum Kind : std::uint8_t { begin_case, finish_case, take_activity };
  Kind kind = begin_case;
  CaseOptions options;
};

// clang-format off
void fields(auto& visit, SourceLocation& x) { visit(x.file, x.line); }
void fields(auto& visit, Note& x) { visit(x.where, x.text); }
void fields(auto& visit, Finding& x) { visit(x.kind, x.severity, x.where, x.message, x.cure, x.notes, x.host_stack, x.allocation_stack, x.place); }
void fields(auto& visit, std::pair<std::string, int>& x) { visit(x.first, x.second); }
void fields(auto& visit, DeviceOptions& x) { visit(x.source_root, x.target, x.threads, x.fresh_byte, x.registers_per_thread, x.staff_files); }
void fields(auto& visit, InstructionProfile& x) { visit(x.opcode, x.form, x.where, x.warps, x.threads, x.inputs, x.ends_stretch, x.traffic); }
void fields(auto& visit, ProfiledArray& x) { visit(x.space, x.buffer, x.name, x.parameter, x.bytes); }
void fields(auto& visit, LaunchProfile& x) {
  visit(x.kernel, x.name, x.grid, x.block, x.shared_bytes, x.local_bytes, x.stream, x.launches, x.blocks_launched,
        x.blocks_executed, x.cut_short, x.draws_work, x.lightest_block, x.heaviest_block, x.all_blocks, x.work, x.arrays, x.instructions);
}
void fields(auto& visit, Transfer& x) { visit(x.function, x.stack, x.kind, x.argument, x.first, x.bytes, x.allocation, x.allocation_bytes, x.allocation_stack); }
void fields(auto& visit, LaunchRequest& x) { visit(x.kernel, x.grid, x.block); }
void fields(auto& visit, CaseRecord& x) { visit(x.findings, x.launches, x.transfers, x.launch_requests, x.context_lost); }
void fields(auto& visit, ApiCalls& x) { visit(x.function, x.stack, x.calls, x.bytes, x.seconds_before, x.seconds_after); }
void fields(auto& visit, HostActivity& x) {
  visit(x.sites, x.bytes_copied_on_device, x.pageable_bytes_transferred, x.pinned_bytes_transferred, x.bytes_exchanged,
        x.claimed_runtime_seconds, x.requested_sleep_seconds, x.keeps_memory);
}
// clang-format on

// Writes values to bytes, or reads them back, with one description of each type.
template <bool reading>
class Archive {
 public:
  explicit Archive(std::string& bytes) : bytes_(bytes) {}
  void operator()(auto&... values) { (transfer(values), ...); }

 private:
  template <class T>
  void transfer(T& value) {
    if constexpr (reading && std::is_same_v<T, bool>) {
      std::uint8_t byte = 0;
      transfer(byte);
      value = byte != 0;
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      transfer_bytes(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
      std::uint64_t size = value.size();
      transfer(size);
      if (reading && size > bytes_.size() - position_)
        throw GraderError("the CPU device sent a broken message");
      value.resize(size);
      if constexpr (std::is_same_v<T, std::string>) {
        transfer_bytes(value.data(), size);
      } else {
        for (auto& item : value) transfer(item);
      }
    } else if constexpr (requires { typename T::mapped_type; }) {
      std::vector<std::pair<typename T::key_type, typename T::mapped_type>> entries(value.begin(),
                                                                                    value.end());
      transfer(entries);
      value.insert(entries.begin(), entries.end());
    } else {
      fields(*this, value);
    }
  }

  void transfer_bytes(void* data, std::size_t size) {
    if constexpr (reading) {
      if (size > bytes_.size() - position_) throw GraderError("the CPU device sent a broken message");
      std::memcpy(data, bytes_.data() + position_, size);
      position_ += size;
    } else {
      bytes_.append(static_cast<const char*>(data), size);
    }
  }

  std::string& bytes_;
  std::size_t position_ = 0;
};

// These are false when the other end has gone.
bool send_bytes(int channel, const std::string& bytes);
bool receive_bytes(int channel, std::string& bytes);

template <class T>
bool send(int channel, T value) {
  std::string bytes;
  Archive<false>{bytes}(value);
  return send_bytes(channel, bytes);
}

template <class T>
bool receive(int channel, T& value) {
  std::string bytes;
  if (!receive_bytes(channel, bytes)) return false;
  Archive<true>{bytes}(value);
  return true;
}

}  // namespace warpgrade::cpu_device::control
