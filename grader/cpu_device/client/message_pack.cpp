#include "cpu_device/client/message_pack.hpp"

#include <nlohmann/json.hpp>

#include "common/grader_error.hpp"

namespace warpgrade::cpu_device::control {
namespace {

using nlohmann::json;

// The deepest value of a record, an offset in an ExampleRequest, lies within 8 arrays.
constexpr std::size_t deepest_nesting = 16;
// At 16 bytes each they take 2 GiB. A profiled instruction has about 40, so no real record comes near.
constexpr std::size_t most_values = std::size_t{1} << 27;

// The handler for json::sax_parse, which stops when a function returns false.
class BoundedReader {
 public:
  json take() { return std::move(open_.front().front()); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool binary(json::binary_t& value) { return add(std::move(value)); }

  bool start_array(std::size_t declared) {
    // Any structure fits in this. Beyond it, memory is spent only on values that have arrived.
    constexpr std::size_t most_reserved = 32;
    open_.emplace_back().reserve(std::min(declared, most_reserved));
    return open_.size() <= deepest_nesting && declared <= most_values - values_;
  }
  bool end_array() {
    json array(std::move(open_.back()));
    open_.pop_back();
    return add(std::move(array));
  }

  static bool string(std::string& /*text*/) { return false; }
  static bool start_object(std::size_t /*declared*/) { return false; }
  static bool key(std::string& /*text*/) { return false; }
  static bool end_object() { return false; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const json::exception& /*why*/) {
    return false;
  }

 private:
  bool add(json value) {
    open_.back().push_back(std::move(value));
    return ++values_ < most_values;
  }

  // The unfinished arrays, after one that receives the whole message.
  std::vector<json::array_t> open_ = std::vector<json::array_t>(1);
  std::size_t values_ = 0;
};

}  // namespace

void require_intact(bool condition) {
  if (!condition) throw GraderError("the CPU device sent a broken message");
}

json read_message_pack(const std::vector<std::uint8_t>& bytes) {
  BoundedReader reader;
  require_intact(json::sax_parse(bytes, &reader, json::input_format_t::msgpack));
  return reader.take();
}

}  // namespace warpgrade::cpu_device::control
