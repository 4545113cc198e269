#pragma once

#include <map>
#include <string>

namespace warpgrade::judge {

// Wide enough for every 64-bit integer.
using Scalars = std::map<std::string, long double>;

// Arithmetic over named numbers, such as "ceil(M / 16) * N".
struct Expression {
  std::string text = "0";

  // Throws std::invalid_argument for bad syntax or a name that `scalars` lacks.
  double operator()(const Scalars& scalars) const;
};

}  // namespace warpgrade::judge
