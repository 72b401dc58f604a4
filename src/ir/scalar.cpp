#include "src/ir/scalar.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace coopt::ir {
namespace {

struct Format {
  std::string_view name;
  int bits;
  int mantissa_bits = 0;  // 0 for integers.
};

// In the order of Scalar.
constexpr auto kFormats = std::to_array<Format>({{"f16", 16, 10},
                                                 {"f32", 32, 23},
                                                 {"f64", 64, 52},
                                                 {"bf16", 16, 7},
                                                 {"e4m3", 8, 3},
                                                 {"e5m2", 8, 2},
                                                 {"i8", 8},
                                                 {"i16", 16},
                                                 {"i32", 32},
                                                 {"i64", 64},
                                                 {"u8", 8},
                                                 {"u16", 16},
                                                 {"u32", 32},
                                                 {"u64", 64},
                                                 {"bool", 32}});

const Format& FormatOf(Scalar type) { return kFormats[static_cast<std::size_t>(type)]; }

// A float of up to 16 bits. e4m3 has no infinity and spends its top exponent on numbers.
class NarrowFloat {
 public:
  explicit NarrowFloat(Scalar type)
      : mantissa_bits_(FormatOf(type).mantissa_bits),
        bias_((1 << (FormatOf(type).bits - mantissa_bits_ - 2)) - 1),
        sign_(1U << (FormatOf(type).bits - 1)),
        nan_(sign_ - 1),
        overflow_(type == Scalar::kE4M3 ? nan_ : nan_ >> mantissa_bits_ << mantissa_bits_) {}

  std::uint64_t Encode(double value) const {
    if (std::isnan(value)) return nan_;
    const std::uint64_t sign = std::signbit(value) ? sign_ : 0;
    if (std::isinf(value)) return sign | overflow_;
    if (value == 0) return sign;
    const auto wide = std::bit_cast<std::uint64_t>(std::abs(value));
    if (const int dropped = kDoubleMantissa - mantissa_bits_;
        wide >= Rebias() + (std::uint64_t{1} << kDoubleMantissa)) {
      const std::uint64_t half = (std::uint64_t{1} << (dropped - 1)) - 1 + (wide >> dropped & 1);
      return sign | std::min((wide - Rebias() + half) >> dropped, overflow_);
    }
    // A carry from rounding makes the least normal number.
    return sign | static_cast<std::uint64_t>(
                      std::nearbyint(std::ldexp(std::abs(value), mantissa_bits_ + bias_ - 1)));
  }

  double Decode(std::uint64_t bits) const {
    const std::uint64_t magnitude = bits & nan_;
    if (magnitude == nan_ || magnitude > overflow_) return std::numeric_limits<double>::quiet_NaN();
    double value =
        std::bit_cast<double>((magnitude << (kDoubleMantissa - mantissa_bits_)) + Rebias());
    if (magnitude == overflow_) value = std::numeric_limits<double>::infinity();
    // A subnormal number has no leading one, and the exponent of the least normal one.
    if (magnitude >> mantissa_bits_ == 0) value = 2 * (value - std::bit_cast<double>(Rebias()));
    return (bits & sign_) != 0 ? -value : value;
  }

 private:
  static constexpr int kDoubleMantissa = 52, kDoubleBias = 1023;

  // What a double's exponent field has more, in its place.
  std::uint64_t Rebias() const {
    return static_cast<std::uint64_t>(kDoubleBias - bias_) << kDoubleMantissa;
  }

  int mantissa_bits_;
  int bias_;
  std::uint64_t sign_;
  std::uint64_t nan_;
  std::uint64_t overflow_;
};

std::uint64_t Mask(Scalar type) { return ~std::uint64_t{0} >> (64 - FormatOf(type).bits); }

// The least value that an integer type is too small for.
double IntegerEnd(Scalar type) {
  if (type == Scalar::kBool) return 2;
  return std::ldexp(1.0, FormatOf(type).bits - (IsSigned(type) ? 1 : 0));
}

}  // namespace

std::string Name(Scalar type) { return std::string(FormatOf(type).name); }

std::optional<Scalar> ScalarNamed(std::string_view name) {
  const auto found = std::ranges::find(kFormats, name, &Format::name);
  if (found == kFormats.end()) return std::nullopt;
  return static_cast<Scalar>(found - kFormats.begin());
}

std::uint32_t SizeOf(Scalar type) { return FormatOf(type).bits / 8; }
bool IsFloat(Scalar type) { return FormatOf(type).mantissa_bits != 0; }
bool IsSigned(Scalar type) { return type >= Scalar::kI8 && type <= Scalar::kI64; }

Scalar IntegerType(std::uint32_t bits, bool is_signed) {
  const int steps = std::countr_zero(std::clamp(std::bit_ceil(bits), 8U, 64U) / 8);
  return static_cast<Scalar>(static_cast<int>(is_signed ? Scalar::kI8 : Scalar::kU8) + steps);
}

std::uint64_t Encode(Scalar type, double value) {
  if (type == Scalar::kF64) return std::bit_cast<std::uint64_t>(value);
  if (type == Scalar::kF32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (IsFloat(type)) return NarrowFloat(type).Encode(value);
  if (std::isnan(value)) return 0;
  if (type == Scalar::kBool) return value != 0 ? 1 : 0;
  if (value >= IntegerEnd(type)) return Mask(type) >> (IsSigned(type) ? 1 : 0);
  if (!IsSigned(type)) return static_cast<std::uint64_t>(std::max(value, 0.0));
  return static_cast<std::int64_t>(std::max(value, -IntegerEnd(type))) & Mask(type);
}

double Decode(Scalar type, std::uint64_t bits) {
  if (type == Scalar::kF64) return std::bit_cast<double>(bits);
  if (type == Scalar::kF32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (IsFloat(type)) return NarrowFloat(type).Decode(bits);
  if (!IsSigned(type)) return static_cast<double>(bits & Mask(type));
  const int spare = 64 - FormatOf(type).bits;
  return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
}

bool CanHold(Scalar type, double value) {
  if (IsFloat(type))
    return std::isfinite(Decode(type, Encode(type, value))) == std::isfinite(value);
  return value == std::floor(value) && value < IntegerEnd(type) &&
         value >= (IsSigned(type) ? -IntegerEnd(type) : 0);
}

std::uint64_t ReadBits(Scalar type, const std::uint8_t* from) {
  std::uint64_t bits = 0;
  for (std::uint32_t i = SizeOf(type); i-- > 0;) bits = bits << 8 | from[i];
  return bits;
}

void WriteBits(Scalar type, std::uint64_t bits, std::uint8_t* to) {
  for (std::uint32_t i = 0; i < SizeOf(type); ++i) to[i] = static_cast<std::uint8_t>(bits >> 8 * i);
}

}  // namespace coopt::ir
