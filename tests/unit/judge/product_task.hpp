#pragma once

#include "judge/task/task.hpp"

namespace warpgrade::judge {

// C = A B for square matrices of one type, with the data format N, A, B.
inline Task product_task(ElementType type) {
  const auto buffer = [&](const char* name, Argument::Role role) {
    return Argument{.name = name,
                    .role = role,
                    .type = type,
                    .shape = {{"N"}, {"N"}},
                    .values = facts(type).integer ? ValueRange{facts(type).lowest, facts(type).highest}
                                                  : ValueRange{-1, 1}};
  };
  return {.arguments = {{.name = "N", .limits = {1, 16384}},
                        buffer("A", Argument::Role::input),
                        buffer("B", Argument::Role::input),
                        buffer("C", Argument::Role::output)},
          .tolerance = {.relative = {facts(type).integer ? "0" : "64 * 2^-24"}},
          .data = DataFormat{.fields = {0, 1, 2}}};
}

}  // namespace warpgrade::judge
