#include "src/simulator/numbers.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

// Each of these is a Calculation that sees its operands as a, b, c and d.
#define COOPT_CALCULATE(read, expression)                            \
  [](const Arguments& all, [[maybe_unused]] Scalar type) -> Answer { \
    [[maybe_unused]] const auto a = all[0].read, b = all[1].read;    \
    [[maybe_unused]] const auto c = all[2].read, d = all[3].read;    \
    [[maybe_unused]] const std::uint32_t width = all[0].width();     \
    return expression;                                               \
  }
#define COOPT_UNSIGNED(expression) COOPT_CALCULATE(bits, expression)
#define COOPT_SIGNED(expression) COOPT_CALCULATE(as_signed(), expression)
#define COOPT_OF_FLOATS(expression) COOPT_CALCULATE(as_float(), expression)
#define COOPT_FLOAT(expression) COOPT_OF_FLOATS(Encode(type, expression))

namespace coopt::simulator {
namespace {

using std::int64_t;
using std::uint64_t;

constexpr Answer kUndefined;

bool CanDivide(int64_t a, int64_t b, std::uint32_t width) {
  return b != 0 && (b != -1 || a != ir::SignExtend(uint64_t{1} << (width - 1), width));
}

int64_t Modulo(int64_t a, int64_t b) { return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0); }

Answer ToInteger(double value, Scalar type, bool is_signed) {
  const Scalar integer = ir::IntegerType(8 * SizeOf(type), is_signed);
  return CanHold(integer, std::trunc(value)) ? Encode(integer, value) : kUndefined;
}

bool Fits(uint64_t offset, uint64_t count, std::uint32_t width) {
  return offset <= width && count <= width - offset;
}

Answer ExtractField(uint64_t base, uint64_t offset, uint64_t count, std::uint32_t width,
                    bool is_signed) {
  if (!Fits(offset, count, width)) return kUndefined;
  if (count == 0) return 0;
  const auto bits = static_cast<std::uint32_t>(count);
  return is_signed ? ir::SignExtend(base >> offset, bits) : ir::Truncate(base >> offset, bits);
}

Answer InsertField(uint64_t base, uint64_t field, uint64_t offset, uint64_t count,
                   std::uint32_t width) {
  if (!Fits(offset, count, width)) return kUndefined;
  if (count == 0) return base;
  return base ^ ir::Truncate((base >> offset) ^ field, static_cast<std::uint32_t>(count)) << offset;
}

uint64_t Reversed(uint64_t value, std::uint32_t width) {
  uint64_t reversed = 0;
  for (std::uint32_t i = 0; i < width; ++i) reversed = reversed << 1 | (value >> i & 1);
  return reversed;
}

int64_t HighestBit(uint64_t value) { return static_cast<int64_t>(std::bit_width(value)) - 1; }

// Rounding to double first could give a float the wrong one of two neighbors.
double Fused(double a, double b, double c, Scalar type) {
  if (type != Scalar::kF32) return std::fma(a, b, c);
  return std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
}

// With its lowest bit set if any were dropped, the double rounds again as the integer would have.
double ToFloat(uint64_t magnitude, Scalar type) {
  const int dropped =
      static_cast<int>(std::bit_width(magnitude)) - std::numeric_limits<double>::digits;
  if (dropped <= 0 || type == Scalar::kF64) return static_cast<double>(magnitude);
  const uint64_t is_inexact = ir::Truncate(magnitude, dropped) != 0 ? 1 : 0;
  return std::ldexp(static_cast<double>(magnitude >> dropped | is_inexact), dropped);
}

double Quantized(double value) {
  const double half = Decode(Scalar::kF16, Encode(Scalar::kF16, value));
  return std::abs(half) < 0x1p-14 ? std::copysign(0.0, half) : half;
}

double Smooth(double share) {
  const double clamped = std::clamp(share, 0.0, 1.0);
  return clamped * clamped * (3 - 2 * clamped);
}

Calculation IntegerCalculationOf(Op opcode) {
  using enum spv::Op;
  // clang-format off
  switch (opcode) {
    case OpIAdd: return COOPT_UNSIGNED(a + b);
    case OpISub: return COOPT_UNSIGNED(a - b);
    case OpIMul: return COOPT_UNSIGNED(a * b);
    case OpSNegate: return COOPT_UNSIGNED(0 - a);
    case OpUDiv: return COOPT_UNSIGNED(b != 0 ? a / b : kUndefined);
    case OpUMod: return COOPT_UNSIGNED(b != 0 ? a % b : kUndefined);
    case OpSDiv: return COOPT_SIGNED(CanDivide(a, b, width) ? a / b : kUndefined);
    case OpSRem: return COOPT_SIGNED(CanDivide(a, b, width) ? a % b : kUndefined);
    case OpSMod: return COOPT_SIGNED(CanDivide(a, b, width) ? Modulo(a, b) : kUndefined);
    case OpNot: return COOPT_UNSIGNED(~a);
    case OpBitwiseAnd: case OpLogicalAnd: return COOPT_UNSIGNED(a & b);
    case OpBitwiseOr: case OpLogicalOr: return COOPT_UNSIGNED(a | b);
    case OpBitwiseXor: return COOPT_UNSIGNED(a ^ b);
    case OpLogicalNot: return COOPT_UNSIGNED(a == 0);
    case OpShiftLeftLogical: return COOPT_UNSIGNED(b < width ? a << b : kUndefined);
    case OpShiftRightLogical: return COOPT_UNSIGNED(b < width ? a >> b : kUndefined);
    case OpShiftRightArithmetic: return COOPT_SIGNED(all[1].bits < width ? a >> b : kUndefined);
    case OpBitFieldUExtract: return COOPT_UNSIGNED(ExtractField(a, b, c, width, false));
    case OpBitFieldSExtract: return COOPT_UNSIGNED(ExtractField(a, b, c, width, true));
    case OpBitFieldInsert: return COOPT_UNSIGNED(InsertField(a, b, c, d, width));
    case OpBitReverse: return COOPT_UNSIGNED(Reversed(a, width));
    case OpBitCount: return COOPT_UNSIGNED(std::popcount(a));
    case OpIEqual: case OpLogicalEqual: case OpPtrEqual: return COOPT_UNSIGNED(a == b);
    case OpINotEqual: case OpLogicalNotEqual: case OpPtrNotEqual: return COOPT_UNSIGNED(a != b);
    case OpULessThan: return COOPT_UNSIGNED(a < b);
    case OpULessThanEqual: return COOPT_UNSIGNED(a <= b);
    case OpUGreaterThan: return COOPT_UNSIGNED(a > b);
    case OpUGreaterThanEqual: return COOPT_UNSIGNED(a >= b);
    case OpSLessThan: return COOPT_SIGNED(a < b);
    case OpSLessThanEqual: return COOPT_SIGNED(a <= b);
    case OpSGreaterThan: return COOPT_SIGNED(a > b);
    case OpSGreaterThanEqual: return COOPT_SIGNED(a >= b);
    case OpUConvert: case OpConvertPtrToU: case OpConvertUToPtr: return COOPT_UNSIGNED(a);
    case OpSConvert: return COOPT_SIGNED(a);
    case OpConvertUToF: return COOPT_UNSIGNED(Encode(type, ToFloat(a, type)));
    case OpConvertSToF: return COOPT_SIGNED(Encode(type, a < 0 ? -ToFloat(0 - static_cast<uint64_t>(a), type) : ToFloat(a, type)));
    default: return nullptr;
  }
  // clang-format on
}

}  // namespace

Calculation CalculationOf(Op opcode) {
  using enum spv::Op;
  if (opcode == ir::kOpFma) return GlslCalculationOf(GLSLstd450Fma);
  // clang-format off
  switch (opcode) {
    case OpFAdd: return COOPT_FLOAT(a + b);
    case OpFSub: return COOPT_FLOAT(a - b);
    case OpFMul: case OpVectorTimesScalar: return COOPT_FLOAT(a * b);
    case OpFDiv: return COOPT_FLOAT(a / b);
    case OpFRem: return COOPT_FLOAT(std::fmod(a, b));
    case OpFMod: return COOPT_FLOAT(a - b * std::floor(a / b));
    case OpFNegate: return COOPT_UNSIGNED(a ^ uint64_t{1} << (width - 1));
    case OpFConvert: return COOPT_FLOAT(a);
    case OpQuantizeToF16: return COOPT_FLOAT(Quantized(a));
    case OpConvertFToU: return COOPT_OF_FLOATS(ToInteger(a, type, false));
    case OpConvertFToS: return COOPT_OF_FLOATS(ToInteger(a, type, true));
    case OpIsNan: return COOPT_OF_FLOATS(std::isnan(a));
    case OpIsInf: return COOPT_OF_FLOATS(std::isinf(a));
    case OpFOrdEqual: return COOPT_OF_FLOATS(a == b);
    case OpFOrdNotEqual: return COOPT_OF_FLOATS(std::islessgreater(a, b));
    case OpFOrdLessThan: return COOPT_OF_FLOATS(a < b);
    case OpFOrdLessThanEqual: return COOPT_OF_FLOATS(a <= b);
    case OpFOrdGreaterThan: return COOPT_OF_FLOATS(a > b);
    case OpFOrdGreaterThanEqual: return COOPT_OF_FLOATS(a >= b);
    case OpFUnordEqual: return COOPT_OF_FLOATS(!std::islessgreater(a, b));
    case OpFUnordNotEqual: return COOPT_OF_FLOATS(a != b);
    case OpFUnordLessThan: return COOPT_OF_FLOATS(!std::isgreaterequal(a, b));
    case OpFUnordLessThanEqual: return COOPT_OF_FLOATS(!std::isgreater(a, b));
    case OpFUnordGreaterThan: return COOPT_OF_FLOATS(!std::islessequal(a, b));
    case OpFUnordGreaterThanEqual: return COOPT_OF_FLOATS(!std::isless(a, b));
    default: return IntegerCalculationOf(opcode);
  }
  // clang-format on
}

Calculation GlslCalculationOf(std::uint32_t number) {
  // clang-format off
  switch (number) {
    case GLSLstd450Round: case GLSLstd450RoundEven: return COOPT_FLOAT(std::nearbyint(a));
    case GLSLstd450Trunc: return COOPT_FLOAT(std::trunc(a));
    case GLSLstd450Floor: return COOPT_FLOAT(std::floor(a));
    case GLSLstd450Ceil: return COOPT_FLOAT(std::ceil(a));
    case GLSLstd450Fract: return COOPT_FLOAT(a - std::floor(a));
    case GLSLstd450FAbs: return COOPT_UNSIGNED(ir::Truncate(a, width - 1));
    case GLSLstd450FSign: return COOPT_FLOAT(std::islessgreater(a, 0.0) ? std::copysign(1, a) : a);
    case GLSLstd450Radians: return COOPT_FLOAT(a * std::numbers::pi / 180);
    case GLSLstd450Degrees: return COOPT_FLOAT(a * 180 / std::numbers::pi);
    case GLSLstd450Sin: return COOPT_FLOAT(std::sin(a));
    case GLSLstd450Cos: return COOPT_FLOAT(std::cos(a));
    case GLSLstd450Tan: return COOPT_FLOAT(std::tan(a));
    case GLSLstd450Asin: return COOPT_FLOAT(std::asin(a));
    case GLSLstd450Acos: return COOPT_FLOAT(std::acos(a));
    case GLSLstd450Atan: return COOPT_FLOAT(std::atan(a));
    case GLSLstd450Atan2: return COOPT_FLOAT(std::atan2(a, b));
    case GLSLstd450Sinh: return COOPT_FLOAT(std::sinh(a));
    case GLSLstd450Cosh: return COOPT_FLOAT(std::cosh(a));
    case GLSLstd450Tanh: return COOPT_FLOAT(std::tanh(a));
    case GLSLstd450Asinh: return COOPT_FLOAT(std::asinh(a));
    case GLSLstd450Acosh: return COOPT_FLOAT(std::acosh(a));
    case GLSLstd450Atanh: return COOPT_FLOAT(std::atanh(a));
    case GLSLstd450Pow: return COOPT_FLOAT(std::pow(a, b));
    case GLSLstd450Exp: return COOPT_FLOAT(std::exp(a));
    case GLSLstd450Exp2: return COOPT_FLOAT(std::exp2(a));
    case GLSLstd450Log: return COOPT_FLOAT(std::log(a));
    case GLSLstd450Log2: return COOPT_FLOAT(std::log2(a));
    case GLSLstd450Sqrt: return COOPT_FLOAT(std::sqrt(a));
    case GLSLstd450InverseSqrt: return COOPT_FLOAT(1 / std::sqrt(a));
    case GLSLstd450Ldexp: return COOPT_FLOAT(std::ldexp(a, static_cast<int>(all[1].as_signed())));
    case GLSLstd450FMin: case GLSLstd450NMin: return COOPT_FLOAT(std::fmin(a, b));
    case GLSLstd450FMax: case GLSLstd450NMax: return COOPT_FLOAT(std::fmax(a, b));
    case GLSLstd450FClamp: case GLSLstd450NClamp: return COOPT_FLOAT(std::fmin(std::fmax(a, b), c));
    case GLSLstd450FMix: return COOPT_FLOAT(a * (1 - c) + b * c);
    case GLSLstd450Step: return COOPT_FLOAT(b < a ? 0 : 1);
    case GLSLstd450SmoothStep: return COOPT_FLOAT(Smooth((c - a) / (b - a)));
    case GLSLstd450Fma: return COOPT_FLOAT(Fused(a, b, c, type));
    case GLSLstd450SAbs: return COOPT_SIGNED(a < 0 ? 0 - all[0].bits : all[0].bits);
    case GLSLstd450SSign: return COOPT_SIGNED(std::clamp<int64_t>(a, -1, 1));
    case GLSLstd450UMin: return COOPT_UNSIGNED(std::min(a, b));
    case GLSLstd450UMax: return COOPT_UNSIGNED(std::max(a, b));
    case GLSLstd450SMin: return COOPT_SIGNED(std::min(a, b));
    case GLSLstd450SMax: return COOPT_SIGNED(std::max(a, b));
    case GLSLstd450UClamp: return COOPT_UNSIGNED(b <= c ? std::clamp(a, b, c) : kUndefined);
    case GLSLstd450SClamp: return COOPT_SIGNED(b <= c ? std::clamp(a, b, c) : kUndefined);
    case GLSLstd450FindILsb: return COOPT_UNSIGNED(HighestBit(a & (0 - a)));
    case GLSLstd450FindUMsb: return COOPT_UNSIGNED(HighestBit(a));
    case GLSLstd450FindSMsb: return COOPT_SIGNED(HighestBit(a < 0 ? ~a : a));
    default: return nullptr;
  }
  // clang-format on
}

std::string GlslNameOf(std::uint32_t number) {
  // clang-format off
  switch (number) {
    case GLSLstd450Determinant: return "Determinant";
    case GLSLstd450MatrixInverse: return "MatrixInverse";
    case GLSLstd450Modf: case GLSLstd450ModfStruct: return "Modf";
    case GLSLstd450Frexp: case GLSLstd450FrexpStruct: return "Frexp";
    case GLSLstd450PackDouble2x32: return "PackDouble2x32";
    case GLSLstd450UnpackDouble2x32: return "UnpackDouble2x32";
    case GLSLstd450Cross: return "Cross";
    case GLSLstd450FaceForward: return "FaceForward";
    case GLSLstd450Reflect: return "Reflect";
    case GLSLstd450Refract: return "Refract";
    default: return "instruction " + std::to_string(number);
  }
  // clang-format on
}

uint64_t AddSaturating(uint64_t total, uint64_t more, Scalar type, bool is_signed) {
  const std::uint32_t width = 8 * SizeOf(type);
  const uint64_t most = ir::Truncate(~uint64_t{0}, width - (is_signed ? 1 : 0));
  if (!is_signed) return more > most - total ? most : total + more;
  const int64_t a = ir::SignExtend(total, width), high = static_cast<int64_t>(most);
  const auto b = static_cast<int64_t>(more);
  if (b > 0 && a > high - b) return most;
  return b < 0 && a < -high - 1 - b ? ~most : total + more;
}

}  // namespace coopt::simulator
