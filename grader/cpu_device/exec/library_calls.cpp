// The device's printf and assert.

#include <fmt/format.h>

#include <cstdio>
#include <cstring>

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/services.hpp"

namespace warpgrade::cpu_device {
namespace {

// A string that lacks its zero, or an endless format, stops here.
constexpr std::size_t longest_text = 1 << 16;

// One thread's view of a call. Its reads are checked like the kernel's own.
class LibraryCall {
 public:
  LibraryCall(Warp& warp, const Op& op, u32 lane) : warp_(warp), op_(op), lane_(lane) {}

  u64 read(u64 address, u32 bytes, Space space = Space::generic) const {
    LaneBytes data;
    load(warp_, op_, request(space, address, bytes), data);
    u64 value = 0;
    std::memcpy(&value, data[lane_].data(), bytes);
    return value;
  }

  // A bad address reads as poison, which is no byte of any UTF-8 text.
  std::string text(u64 address, std::size_t most_bytes = longest_text) const {
    std::string text;
    while (text.size() < most_bytes) {
      const u64 byte = read(address + text.size(), 1);
      if (byte == 0 || byte == poison_byte) break;
      text += static_cast<char>(byte);
    }
    return text;
  }

  u64 pointer_argument(std::size_t index) const {
    const auto& slots = op_.info->call->arguments;
    if (index >= slots.size()) throw Unsupported("a library call with too few arguments");
    return read(frame() + slots[index].offset, sizeof(u64), Space::local);
  }

  void give_back(s32 result) const {
    if (op_.info->call->results.empty()) return;
    LaneBytes data{};
    std::memcpy(data[lane_].data(), &result, sizeof result);
    store(warp_, op_, request(Space::local, frame() + op_.info->call->results[0].offset, sizeof result),
          data);
  }

 private:
  u64 frame() const { return warp_.read(op_.info->arguments[0], lane_); }

  Request request(Space space, u64 address, u32 bytes) const {
    Request request{space, Mask{1} << lane_, bytes};
    request.addresses.fill(address);
    return request;
  }

  Warp& warp_;
  const Op& op_;
  u32 lane_;
};

// Formats as the host does, from values that the kernel has laid out at their natural alignment.
class Printer {
 public:
  explicit Printer(const LibraryCall& call)
      : call_(call), format_(call.text(call.pointer_argument(0))), next_value_(call.pointer_argument(1)) {}

  std::string print() {
    while (at_ < format_.size() && output_.size() < longest_text) {
      if (accept("%")) {
        print_conversion();
      } else {
        output_ += format_[at_++];
      }
    }
    return output_;
  }
  s32 values_used() const { return values_used_; }

 private:
  bool accept(std::string_view any) {
    const bool found = at_ < format_.size() && any.find(format_[at_]) != std::string_view::npos;
    at_ += found ? 1 : 0;
    return found;
  }

  u64 take(u32 bytes) {
    next_value_ = (next_value_ + bytes - 1) / bytes * bytes + bytes;
    ++values_used_;
    return call_.read(next_value_ - bytes, bytes);
  }

  int take_count() {
    // A larger width or precision would only fill memory with blanks.
    constexpr int widest = 1024;
    if (accept("*")) return std::clamp(static_cast<s32>(take(4)), -widest, widest);
    int count = 0;
    while (accept("0123456789")) count = std::min(count * 10 + (format_[at_ - 1] - '0'), widest);
    return count;
  }

  void print_conversion() {
    const std::size_t start = at_ - 1;
    std::string rule = "%";
    while (accept("-+ #0")) rule += format_[at_ - 1];
    const int width = take_count();
    const int precision = accept(".") ? take_count() : -1;
    rule += "*.*";
    bool wide = false;
    for (int i = 0; i < 2 && accept("h"); ++i) rule += 'h';
    while (accept("lzjt")) wide = true;
    const auto append = [&](const char* length, auto value) {
      rule = (*length != '\0' ? rule.substr(0, rule.find('h')) : rule) + length + format_[at_ - 1];
      std::string text(std::max(std::snprintf(nullptr, 0, rule.c_str(), width, precision, value), 0), '\0');
      std::snprintf(text.data(), text.size() + 1, rule.c_str(), width, precision, value);
      output_ += text;
    };
    if (accept("diouxX")) return wide ? append("l", take(8)) : append("", static_cast<u32>(take(4)));
    if (accept("c")) return append("", static_cast<u32>(take(4)));
    if (accept("aAeEfFgG")) return append("l", std::bit_cast<double>(take(8)));
    if (accept("p")) return append("", reinterpret_cast<void*>(take(8)));
    if (accept("s")) {
      const u64 address = take(8);
      return append("", address != 0 ? call_.text(address, precision < 0 ? longest_text : precision).c_str()
                                     : "(null)");
    }
    output_ += accept("%") ? "%" : format_.substr(start, at_ - start);
  }

  const LibraryCall& call_;
  std::string format_;
  u64 next_value_;
  std::size_t at_ = 0;
  s32 values_used_ = 0;
  std::string output_;
};

}  // namespace

// Unlike the host's printf, it returns the number of values.
void call_printf(Warp& warp, const Op& op) {
  for (const u32 lane : Lanes(warp.active)) {
    const LibraryCall call(warp, op, lane);
    Printer printer(call);
    print(warp, printer.print());
    call.give_back(printer.values_used());
  }
}

void call_failed_assert(Warp& warp, const Op& op) {
  constexpr std::size_t longest_condition = 200;
  const u32 lane = std::countr_zero(warp.active);
  const LibraryCall call(warp, op, lane);
  halt(warp, op, lane, Fault::assertion, FindingKind::crash,
       fmt::format("assert({}) failed", call.text(call.pointer_argument(0), longest_condition)),
       "Handle the inputs for which the condition is false.");
}

}  // namespace warpgrade::cpu_device
