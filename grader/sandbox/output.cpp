#include "sandbox/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include <array>

#include "common/files.hpp"
#include "common/harmless_text.hpp"

namespace warpgrade::sandbox {

void CappedText::append(std::string_view bytes) {
  total_ += bytes.size();
  const std::string_view early = bytes.substr(0, half_ - start_.size());
  start_ += early;
  end_ += bytes.substr(early.size());
  if (end_.size() > half_) end_.erase(0, end_.size() - half_);
}

std::string CappedText::text() const {
  const std::uint64_t dropped = total_ - start_.size() - end_.size();
  if (dropped == 0) return harmless_text(start_ + end_);
  return fmt::format("{}\n[... {} bytes left out ...]\n{}", harmless_text(start_), dropped,
                     harmless_text(end_));
}

OutputReader::OutputReader(const Limits& limits, std::function<void()> on_overflow)
    : limits_(limits),
      on_overflow_(std::move(on_overflow)),
      stop_(::eventfd(0, EFD_CLOEXEC)),
      text_(limits.kept_output_bytes) {
  std::array<int, 2> ends{};
  if (!stop_ || ::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("make a pipe");
  read_end_ = FileDescriptor(ends[0]);
  write_end_ = FileDescriptor(ends[1]);
  ::fcntl(read_end_.get(), F_SETFL, O_NONBLOCK);
  ::fchmod(write_end_.get(), 0622);  // A child that is another user may open /dev/stdout.
  thread_ = std::thread([this] {
    std::array<pollfd, 2> events{{{stop_.get(), POLLIN, 0}, {read_end_.get(), POLLIN, 0}}};
    while (TEMP_FAILURE_RETRY(::poll(events.data(), events.size(), -1)) > 0 && events[0].revents == 0) {
      const std::scoped_lock lock(mutex_);
      drain();
      if (overflowed_) return;
    }
  });
}

OutputReader::~OutputReader() {
  ::eventfd_write(stop_.get(), 1);
  thread_.join();
}

void OutputReader::drain() {
  std::array<char, 1 << 16> buffer{};
  while (!overflowed_) {
    const ssize_t count = ::read(read_end_.get(), buffer.data(), buffer.size());
    if (count <= 0) return;
    text_.append({buffer.data(), static_cast<std::size_t>(count)});
    overflowed_ = text_.total_bytes() > limits_.output_bytes;
    if (overflowed_) on_overflow_();
  }
}

bool OutputReader::overflowed() {
  const std::scoped_lock lock(mutex_);
  drain();
  return overflowed_;
}

std::string OutputReader::take() {
  const std::scoped_lock lock(mutex_);
  drain();
  return std::exchange(text_, CappedText(limits_.kept_output_bytes)).text();
}

}  // namespace warpgrade::sandbox
