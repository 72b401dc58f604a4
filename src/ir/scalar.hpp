// The types of constants and of elements, and their conversion to and from double.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace coopt::ir {

enum class Scalar {
  kF16,
  kF32,
  kF64,
  kBF16,
  kE4M3,
  kE5M2,
  kI8,
  kI16,
  kI32,
  kI64,
  kU8,
  kU16,
  kU32,
  kU64,
  kBool,  // Four bytes, as VkBool32.
};

std::string Name(Scalar type);  // "f16"
std::optional<Scalar> ScalarNamed(std::string_view name);
std::uint32_t SizeOf(Scalar type);
bool IsFloat(Scalar type);
bool IsSigned(Scalar type);  // True for signed integers only.
Scalar IntegerType(std::uint32_t bits, bool is_signed);

// Floats round to nearest even and overflow to infinity (NaN for e4m3). Integers saturate.
std::uint64_t Encode(Scalar type, double value);
double Decode(Scalar type, std::uint64_t bits);
// Whether Encode keeps `value`, apart from the rounding of floats.
bool CanHold(Scalar type, double value);

// Little-endian.
std::uint64_t ReadBits(Scalar type, const std::uint8_t* from);
void WriteBits(Scalar type, std::uint64_t bits, std::uint8_t* to);

}  // namespace coopt::ir
