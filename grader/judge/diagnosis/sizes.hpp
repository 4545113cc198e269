#pragma once

#include <functional>

#include "judge/task/task.hpp"

namespace warpgrade::judge {

struct SizeOutcome {
  Scalars scalars;
  bool failed;
};

using SizeTest = std::function<bool(const Scalars&)>;

struct Condition {
  std::string text;  // Such as "N != K".
  SizeTest holds;
};

// The sizes that a solution must expect: the task allows them, and its cases have no bound, common factor or
// order that they break.
class Sizes {
 public:
  Sizes(const Task& task, std::vector<SizeOutcome> cases);

  // A size that `fails` too, as small as leaves its sides different and more than two tiles in a faulty loop.
  Scalars shrunk(Scalars failing, const SizeTest& fails) const;
  // The same size with a few tiles along each side.
  std::optional<Scalars> grown(Scalars scalars) const;
  // It tells the failing cases from the others, and holds in further trials too.
  std::optional<Condition> condition_of_failure(const SizeTest& fails) const;

 private:
  struct Side {
    const Argument* argument;
    long lowest = 0;
    long highest = 0;
    long factor = 0;
    long preferred = 0;
  };

  // The first allowed value from there on, or else the highest.
  static double allowed_from(const Side& side, long value);
  bool is_expected(const Scalars& scalars) const;
  std::vector<Condition> conditions() const;

  const Task& task_;
  std::vector<SizeOutcome> cases_;
  std::vector<Side> sides_;
};

}  // namespace warpgrade::judge
