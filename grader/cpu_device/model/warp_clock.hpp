#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "cpu_device/model/accesses.hpp"

namespace warpgrade::model {

// Follows one warp through the program, with every latency multiplied by the instruction's count. Within a
// stretch ptxas moves each instruction up as far as its inputs and the free registers allow; it moves none
// out of a loop or past a barrier.
class WarpClock {
 public:
  explicit WarpClock(double words_in_flight) : most_words_(words_in_flight) {}

  void issue(const InstructionProfile& instruction, double issue_cycles, double latency) {
    double start = stretch_start_;
    for (const std::uint32_t input : instruction.inputs) start = std::max(start, ready_[input]);
    if (is_load(instruction, Space::global) && instruction.traffic.batches_in_flight == 0) {
      const double words = instruction.traffic.example.bytes / 4.0;
      for (words_ += words; words_ > most_words_ && !loads_.empty(); loads_.pop_front()) {
        start = std::max(start, loads_.front().ready);
        words_ -= loads_.front().words;
      }
      loads_.push_back({start + latency, words});
    }
    ready_.push_back(start + latency);
    last_start_ = std::max(last_start_, start);
    issue_cycles_ += issue_cycles;
  }

  // Returns the length of the stretch.
  double end_stretch(double extra_cycles) {
    const double length = std::max(last_start_ - stretch_start_, issue_cycles_) + extra_cycles;
    last_start_ = stretch_start_ += length;
    issue_cycles_ = words_ = 0;
    loads_.clear();
    return length;
  }

 private:
  struct Load {
    double ready;
    double words;
  };

  std::vector<double> ready_;
  std::deque<Load> loads_;  // Under way, each holding its registers.
  double words_ = 0;
  double most_words_;
  double stretch_start_ = 0;
  double last_start_ = 0;
  double issue_cycles_ = 0;
};

}  // namespace warpgrade::model
