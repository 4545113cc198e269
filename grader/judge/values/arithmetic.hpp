#pragma once

#include <cstdint>
#include <warpgrade/oracle.hpp>

namespace warpgrade::judge {

// The loops that touch every element. They are compiled once for each instruction set.
class Arithmetic {
 public:
  virtual void to_doubles(ElementType type, const void* from, double* to, long count) const = 0;
  // Rounds to nearest. Integers must be whole and in range.
  virtual void from_doubles(ElementType type, const double* from, void* to, long count) const = 0;
  // Numbers `first` onwards of the seed's sequence, in [0, 1), with 32 random bits or else 53.
  virtual void uniform(std::uint64_t seed, long first, bool wide, double* to, long count) const = 0;
  // to[i] = low + to[i] * width, rounded down if `whole`.
  virtual void stretch(double low, double width, bool whole, double* to, long count) const = 0;
  // Row-major: sum (rows x columns) += left (rows x depth) * right (depth x columns).
  virtual void multiply_add(const double* left, const double* right, double* sum, long rows, long columns,
                            long depth) const = 0;
  virtual void multiply_add(const std::uint32_t* left, const std::uint32_t* right, std::uint32_t* sum,
                            long rows, long columns, long depth) const = 0;

 protected:
  ~Arithmetic() = default;
};

const Arithmetic& baseline_arithmetic();
const Arithmetic& avx2_arithmetic();

inline const Arithmetic& arithmetic() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c")) {
    return avx2_arithmetic();
  }
#endif
  return baseline_arithmetic();
}

}  // namespace warpgrade::judge
