#include "judge/values/arithmetic.hpp"

#include <Eigen/Core>

namespace warpgrade::judge {
namespace {

template <typename Visitor>
void with_type(ElementType type, Visitor visit) {
  switch (type) {
    case ElementType::int8: return visit(std::int8_t{});
    case ElementType::uint8: return visit(std::uint8_t{});
    case ElementType::int16: return visit(std::int16_t{});
    case ElementType::uint16: return visit(std::uint16_t{});
    case ElementType::int32: return visit(std::int32_t{});
    case ElementType::uint32: return visit(std::uint32_t{});
    case ElementType::int64: return visit(std::int64_t{});
    case ElementType::uint64: return visit(std::uint64_t{});
    case ElementType::half: return visit(Eigen::half{});
    case ElementType::bfloat16: return visit(Eigen::bfloat16{});
    case ElementType::float32: return visit(float{});
    case ElementType::float64: return visit(double{});
  }
}

template <typename From, typename To>
void convert(const From* from, To* to, long count) {
  for (long index = 0; index < count; ++index) to[index] = static_cast<To>(from[index]);
}

std::uint32_t scrambled(std::uint32_t bits) {
  bits = (bits ^ bits >> 16) * 0x85ebca6bU;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
  return bits ^ bits >> 16;
}

// Any number of the sequence can be had alone, so threads and vector lanes share the work freely.
[[gnu::always_inline]] inline double random_fraction(std::uint64_t seed, std::uint32_t index) {
  const auto offset = static_cast<std::uint32_t>(seed);
  const auto mask = static_cast<std::uint32_t>(seed >> 32);
  const std::uint32_t bits = scrambled(scrambled(index + offset) ^ mask);
  return static_cast<std::int32_t>(bits) * 0x1p-32 + 0.5;
}

template <typename T>
void add_product(const T* left, const T* right, T* sum, long rows, long columns, long depth) {
  using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Eigen::Map<Dense>(sum, rows, columns).noalias() +=
      Eigen::Map<const Dense>(left, rows, depth) * Eigen::Map<const Dense>(right, depth, columns);
}

class EigenArithmetic final : public Arithmetic {
  void to_doubles(ElementType type, const void* from, double* to, long count) const override {
    with_type(type, [&]<typename T>(T) { convert(static_cast<const T*>(from), to, count); });
  }

  void from_doubles(ElementType type, const double* from, void* to, long count) const override {
    with_type(type, [&]<typename T>(T) { convert(from, static_cast<T*>(to), count); });
  }

  void uniform(std::uint64_t seed, long first, bool wide, double* to, long count) const override {
    const auto start = static_cast<std::uint32_t>(first);
    for (long index = 0; index < count; ++index) to[index] = random_fraction(seed, start + index);
    if (!wide) return;
    for (long index = 0; index < count; ++index) {
      to[index] += __builtin_floor(random_fraction(~seed, start + index) * 0x1p21) * 0x1p-53;
    }
  }

  void stretch(double low, double width, bool whole, double* to, long count) const override {
    Eigen::Map<Eigen::ArrayXd> values(to, count);
    values *= width;
    if (whole) values = values.floor();
    values += low;
  }

  void multiply_add(const double* left, const double* right, double* sum, long rows, long columns,
                    long depth) const override {
    add_product(left, right, sum, rows, columns, depth);
  }

  // Eigen has vector code for signed integers only. With -fwrapv they wrap around in the same way.
  void multiply_add(const std::uint32_t* left, const std::uint32_t* right, std::uint32_t* sum, long rows,
                    long columns, long depth) const override {
    add_product(reinterpret_cast<const int*>(left), reinterpret_cast<const int*>(right),
                reinterpret_cast<int*>(sum), rows, columns, depth);
  }
};

}  // namespace

const Arithmetic& WARPGRADE_ARITHMETIC() {
  static const EigenArithmetic instance;
  return instance;
}

}  // namespace warpgrade::judge
