#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "common/file_descriptor.hpp"
#include "sandbox/process.hpp"

namespace warpgrade::sandbox {

// Keeps the start and the end of a stream in constant memory.
class CappedText {
 public:
  explicit CappedText(std::size_t kept_bytes) : half_(kept_bytes / 2) {}

  void append(std::string_view bytes);
  std::uint64_t total_bytes() const { return total_; }
  std::string text() const;

 private:
  std::size_t half_;
  std::uint64_t total_ = 0;
  std::string start_;
  std::string end_;
};

// Drains a pipe on a thread of its own, so that a child never waits for us to read what it prints.
class OutputReader {
 public:
  OutputReader(const Limits& limits, std::function<void()> on_overflow);
  ~OutputReader();

  int write_end() const { return write_end_.get(); }
  bool overflowed();
  std::string take();

 private:
  void drain();

  Limits limits_;
  std::function<void()> on_overflow_;
  FileDescriptor read_end_;
  FileDescriptor write_end_;
  FileDescriptor stop_;
  std::mutex mutex_;
  CappedText text_;
  bool overflowed_ = false;
  std::thread thread_;
};

}  // namespace warpgrade::sandbox
