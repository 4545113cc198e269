#include "judge/diagnosis/sizes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <random>

namespace warpgrade::judge {
namespace {

// Smaller sides hide patterns, since many wrong indices agree with the right one there.
constexpr long smallest_preferred_side = 5;
constexpr long usual_tile = 16;
// No block has more threads.
constexpr long largest_tile = 1024;
// Dozens of trials share one second.
constexpr double most_work_of_a_trial = 1 << 21;

}  // namespace

Sizes::Sizes(const Task& task, std::vector<SizeOutcome> cases) : task_(task), cases_(std::move(cases)) {
  for (const Argument& argument : task.arguments) {
    if (argument.is_buffer() || !facts(argument.type).integer || !argument.choices.empty() ||
        argument.is_bool() || !task.depends_on(argument))
      continue;
    Side side{.argument = &argument,
              .lowest = INT32_MAX,
              .preferred = smallest_preferred_side + std::ssize(sides_)};
    for (const SizeOutcome& each : cases_) {
      const auto value =
          static_cast<long>(std::clamp<long double>(each.scalars.at(argument.name), 0, 0x1p31));
      side.lowest = std::min(side.lowest, value);
      side.highest = std::max(side.highest, value);
      side.factor = std::gcd(side.factor, value);
    }
    if (side.lowest < side.highest) sides_.push_back(side);
  }
  // Rounded up to a large factor, all sides would be equal. The last is mostly that of a sum, whose terms
  // cost the most trials.
  for (long multiple = std::ssize(sides_); Side & side : sides_) {
    if (side.factor >= smallest_preferred_side) side.preferred = side.factor * multiple;
    --multiple;
  }
}

double Sizes::allowed_from(const Side& side, long value) {
  const long step = std::max(side.factor, 1L);
  value = (std::max(value, side.lowest) + step - 1) / step * step;
  if (side.argument->power_of_two)
    value = static_cast<long>(std::bit_ceil(static_cast<unsigned long>(value)));
  return static_cast<double>(std::min(value, side.highest));
}

bool Sizes::is_expected(const Scalars& scalars) const try {
  for (const Side& side : sides_) {
    const std::string& name = side.argument->name;
    if (!side.argument->why_invalid(scalars.at(name)).empty()) return false;
    for (const Side& other : sides_) {
      const auto exceeds = [&](const Scalars& at) { return at.at(name) > at.at(other.argument->name); };
      if (exceeds(scalars) && std::ranges::none_of(cases_, exceeds, &SizeOutcome::scalars)) return false;
    }
  }
  return task_.elements(&Argument::is_buffer, scalars) > 0;
} catch (const std::invalid_argument&) {
  return false;
}

Scalars Sizes::shrunk(Scalars failing, const SizeTest& fails) const {
  const auto take = [&](const Scalars& tried) {
    const bool is_good = tried == failing || (is_expected(tried) && fails(tried));
    if (is_good) failing = tried;
    return is_good;
  };
  Scalars tiny = failing;
  for (const Side& side : sides_) tiny[side.argument->name] = allowed_from(side, side.preferred);
  if (take(tiny)) return failing;
  for (const Side& side : sides_) {
    const auto take_side = [&](long value) {
      Scalars tried = failing;
      tried[side.argument->name] = allowed_from(side, value);
      return take(tried);
    };
    if (take_side(side.preferred)) continue;
    for (long tile = 8; static_cast<double>(tile) <= failing[side.argument->name]; tile *= 2) {
      if (take_side(tile)) break;
      if (!take_side(tile + 1)) continue;
      take_side(2 * tile + 3);
      break;
    }
  }
  return failing;
}

std::optional<Scalars> Sizes::grown(Scalars scalars) const {
  const Scalars before = scalars;
  for (const Side& side : sides_) {
    long double& value = scalars[side.argument->name];
    value = std::max<long double>(value, allowed_from(side, 2 * usual_tile + side.preferred));
  }
  return scalars != before && is_expected(scalars) ? std::optional(scalars) : std::nullopt;
}

// The simplest first.
std::vector<Condition> Sizes::conditions() const {
  // Conditions are tried for sets of sides, whose number doubles with each.
  constexpr std::size_t most_sides = 6;
  std::vector<std::string> names;
  for (const Side& side : sides_) names.push_back(side.argument->name);
  names.resize(std::min(names.size(), most_sides));
  std::vector<Condition> all;
  for (const std::string& one : names) {
    for (const std::string& other : names) {
      if (&one < &other)
        all.push_back({one + " != " + other, [=](const Scalars& at) { return at.at(one) != at.at(other); }});
      if (&one != &other)
        all.push_back({one + " > " + other, [=](const Scalars& at) { return at.at(one) > at.at(other); }});
    }
  }
  for (unsigned chosen = 1; chosen < 1U << names.size(); ++chosen) {
    std::vector<std::string> some;
    for (std::size_t index = 0; index < names.size(); ++index) {
      if ((chosen >> index & 1) != 0) some.push_back(names[index]);
    }
    const auto add = [&](const std::string& text, const std::function<bool(long)>& holds) {
      const auto holds_for_any = [=](const Scalars& at) {
        return std::ranges::any_of(
            some, [&](const std::string& name) { return holds(static_cast<long>(at.at(name))); });
      };
      all.push_back({fmt::format("{} {}", fmt::join(some, " or "), text), holds_for_any});
    };
    for (long bound = 2; bound <= INT32_MAX / 2; bound *= 2) {
      add(fmt::format("> {}", bound), [=](long value) { return value > bound; });
      if (bound > largest_tile) continue;
      add(fmt::format("< {}", bound), [=](long value) { return value < bound; });
      add(fmt::format("is not a multiple of {}", bound), [=](long value) { return value % bound != 0; });
    }
  }
  return all;
}

std::optional<Condition> Sizes::condition_of_failure(const SizeTest& fails) const {
  constexpr int draws = 600;
  constexpr int confirmations = 12;
  std::vector<Condition> left = conditions();
  bool has_passed = false;
  const auto keep_true = [&](const SizeOutcome& outcome) {
    // With a side of 1, many a wrong index is right by chance.
    const auto is_one = [&](const Side& side) { return outcome.scalars.at(side.argument->name) == 1; };
    if (!outcome.failed && std::ranges::any_of(sides_, is_one)) return;
    has_passed = has_passed || !outcome.failed;
    std::erase_if(left, [&](const Condition& it) { return it.holds(outcome.scalars) != outcome.failed; });
  };
  std::ranges::for_each(cases_, keep_true);
  if (!has_passed) left.clear();
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): an explanation should repeat.
  for (int draw = 0, trials = 0; draw < draws && !left.empty(); ++draw) {
    Scalars scalars = cases_.front().scalars;
    for (const Side& side : sides_) {
      const long power = 1L << random() % std::bit_width(static_cast<unsigned long>(side.highest));
      scalars[side.argument->name] = allowed_from(side, power + (random() % 3 == 0 ? 1 : 0));
    }
    const auto holding = std::ranges::count_if(left, [&](const Condition& it) { return it.holds(scalars); });
    // Half of the confirmations are of a pass.
    const bool confirms = trials < confirmations && (holding == 0) == (trials % 2 == 0);
    const bool decides = holding != 0 && holding != std::ssize(left);
    if (!(confirms || decides) || !is_expected(scalars) || task_.work(scalars) > most_work_of_a_trial)
      continue;
    keep_true({scalars, fails(scalars)});
    ++trials;
  }
  // Draws seldom hit the smallest size that should pass, where another side's larger tile would show.
  for (long power = 2; power <= largest_tile && !left.empty(); power *= 2) {
    Scalars scalars = cases_.front().scalars;
    for (const Side& side : sides_) scalars[side.argument->name] = allowed_from(side, power);
    if (left.front().holds(scalars) || !is_expected(scalars) || task_.work(scalars) > most_work_of_a_trial)
      continue;
    const bool failed = fails(scalars);
    keep_true({scalars, failed});
    if (!failed) break;
  }
  return left.empty() ? std::nullopt : std::optional(left.front());
}

}  // namespace warpgrade::judge
