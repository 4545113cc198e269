#pragma once

#include "judge/context/context.hpp"
#include "judge/runtime/samples.hpp"

namespace warpgrade::judge {

// The reference's rounds on this GPU a moment ago. In a class, they spare most submissions a process of the
// reference, and making its context is what the GPU is shortest of.
class RecentReference {
 public:
  RecentReference(const GradingContext& context, const Task& task, const Timed& timed);

  // Empty if there are none that a new measurement may be held against.
  Series recall() const;
  void remember(const Series& rounds) const;

 private:
  const GradingContext& context_;
  std::string key_;
  bool may_share_;
};

}  // namespace warpgrade::judge
