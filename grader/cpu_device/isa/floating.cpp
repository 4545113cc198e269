#include <cfenv>
#include <cmath>

#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/isa/scalar.hpp"

namespace warpgrade::cpu_device {
namespace {

using Reals = std::array<double, 3>;
using RealFunction = double (*)(const Form&, const Reals&);

class ScopedRounding {
 public:
  explicit ScopedRounding(Rounding rounding) : directed_(rounding != Rounding::nearest) {
    if (rounding == Rounding::zero) std::fesetround(FE_TOWARDZERO);
    if (rounding == Rounding::down) std::fesetround(FE_DOWNWARD);
    if (rounding == Rounding::up) std::fesetround(FE_UPWARD);
  }
  ScopedRounding(const ScopedRounding&) = delete;
  ScopedRounding& operator=(const ScopedRounding&) = delete;
  ~ScopedRounding() {
    if (directed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool directed_;
};

// In f64, a NaN result is one of the operands if it can be, and otherwise has its sign set. The host's own
// choice depends on its processor.
double propagated_nan(const Form& form, const Reals& x) {
  for (const u32 operand : form.is(Opcode::div) ? std::array{0, 1, 1} : std::array{1, 2, 0}) {
    if (std::isnan(x[operand])) return std::bit_cast<double>(convert_nan(x[operand], f64));
  }
  return std::bit_cast<double>(0xFFF8'0000'0000'0000);
}

// Narrower types are computed in double and rounded again, which gives the same as rounding once.
// Not inlined, so that the arithmetic stays between the changes of rounding mode.
[[gnu::noipa]] ScalarResult compute_real(const Form& form, const ScalarArguments& in, RealFunction function) {
  const Type type = form.type().element();
  // The approximate f64 forms with ftz see only an operand's upper word.
  const u64 seen = type == f64 && form.has("ftz") ? ~low_bits(32) : ~u64{0};
  u64 packed = 0;
  for (u32 shift = 0; shift < type.bits * form.type().count; shift += type.bits) {
    const auto input = [&](u32 i) { return decode_float(in[i] >> shift & seen, type, form.has("ftz")); };
    const Reals reals{input(0), input(1), input(2)};
    double result = [&] {
      const ScopedRounding mode(rounding_of(form));
      return function(form, reals);
    }();
    if (type == f64 && std::isnan(result)) result = propagated_nan(form, reals);
    packed |= finish_float(result, type, form) << shift;
  }
  return packed & seen;
}

template <RealFunction function>
ScalarResult real(const Form& form, const ScalarArguments& in) {
  return compute_real(form, in, function);
}

double fused(const Form& form, const Reals& x) {
  const double sum = std::fma(x[0], x[1], x[2]);
  if (form.type().bits == 64 || rounding_of(form) != Rounding::nearest || !std::isfinite(sum)) return sum;
  // The one exception: an inexact sum must be made odd, or it could pass for a tie.
  const double term = x[0] * x[1];
  const double share = sum - term;
  const double error = (term - (sum - share)) + (x[2] - share);
  if (error == 0 || (std::bit_cast<u64>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

double extreme(const Form& form, const Reals& x) {
  if (std::isnan(x[0]) || std::isnan(x[1])) {
    return form.has("NaN") ? NAN : x[std::isnan(x[0]) ? 1 : 0];
  }
  const bool first_is_less = x[0] < x[1] || (x[0] == x[1] && std::signbit(x[0]));
  return x[first_is_less == (form.is(Opcode::min)) ? 0 : 1];
}

double quotient(const Form& form, const Reals& x) {
  // The approximate form multiplies by a reciprocal, which underflows for the largest divisors.
  if (form.has("approx") && std::abs(x[1]) > 0x1p126) return x[0] * std::copysign(0.0, x[1]);
  return x[0] / x[1];
}

double sum_of(const Form&, const Reals& x) { return x[0] + x[1]; }
double difference_of(const Form&, const Reals& x) { return x[0] - x[1]; }
double product_of(const Form&, const Reals& x) { return x[0] * x[1]; }
double absolute(const Form&, const Reals& x) { return std::abs(x[0]); }
double negative(const Form&, const Reals& x) { return -x[0]; }
double reciprocal(const Form&, const Reals& x) { return 1 / x[0]; }
double root(const Form&, const Reals& x) { return std::sqrt(x[0]); }
double reciprocal_root(const Form&, const Reals& x) { return 1 / std::sqrt(x[0]); }
double sine(const Form&, const Reals& x) { return std::sin(x[0]); }
double cosine(const Form&, const Reals& x) { return std::cos(x[0]); }
double logarithm(const Form&, const Reals& x) { return std::log2(x[0]); }
double power_of_two(const Form&, const Reals& x) { return std::exp2(x[0]); }
double hyperbolic_tangent(const Form&, const Reals& x) { return std::tanh(x[0]); }

ScalarResult copy_sign(const Form& form, const ScalarArguments& in) {
  const u64 sign = u64{1} << (form.type().bits - 1);
  return (in[0] & sign) | (in[1] & ~sign);
}

constexpr Modifiers rounded = "rn rz rm rp ftz sat";
constexpr Modifiers approximate = "approx ftz";

// Atomics rely on `add` being first.
constexpr auto float_table = std::to_array<ScalarRule>({
    {Opcode::add, 2, rounded, real<sum_of>},
    {Opcode::sub, 2, rounded, real<difference_of>},
    {Opcode::mul, 2, rounded, real<product_of>},
    {Opcode::fma, 3, rounded | "relu", real<fused>},
    {Opcode::mad, 3, rounded, real<fused>},
    {Opcode::div, 2, rounded | "approx full", real<quotient>},
    {Opcode::abs, 1, "ftz", real<absolute>},
    {Opcode::neg, 1, "ftz", real<negative>},
    {Opcode::min, 2, "ftz NaN", real<extreme>},
    {Opcode::max, 2, "ftz NaN", real<extreme>},
    {Opcode::rcp, 1, rounded | approximate, real<reciprocal>},
    {Opcode::sqrt, 1, rounded | approximate, real<root>},
    {Opcode::rsqrt, 1, approximate, real<reciprocal_root>},
    {Opcode::sin, 1, approximate, real<sine>},
    {Opcode::cos, 1, approximate, real<cosine>},
    {Opcode::lg2, 1, approximate, real<logarithm>},
    {Opcode::ex2, 1, approximate, real<power_of_two>},
    {Opcode::tanh, 1, approximate, real<hyperbolic_tangent>},
    {Opcode::copysign, 2, "", copy_sign},
});

}  // namespace

std::span<const ScalarRule> float_rules() { return float_table; }

double fused_multiply_add(const Form& form, double a, double b, double c) {
  const ScalarArguments in{std::bit_cast<u64>(a), std::bit_cast<u64>(b), std::bit_cast<u64>(c)};
  return std::bit_cast<double>(compute_real(form, in, fused).first);
}

}  // namespace warpgrade::cpu_device
