#include "src/reflect/interval.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>

#include "src/ir/constants.hpp"

namespace coopt::reflect {
namespace {

using spv::Op;

constexpr Interval kFalse = {0, 0}, kTrue = {1, 1}, kEither = {0, 1};

// Moves it by whole turns so that it starts in the turn from `least`.
Interval StartingFrom(std::int64_t least, Interval value, std::int64_t turn) {
  const std::int64_t low = least + ((value.low - least) & (turn - 1));
  return {low, low + (value.high - value.low)};
}

Interval Within(std::int64_t least, Interval value, std::uint32_t width) {
  const std::int64_t turn = std::int64_t{1} << width;
  const Interval all = {least, least + turn - 1};
  if (value.is_any()) return all;
  const Interval moved = StartingFrom(least, value, turn);
  return moved.high <= all.high ? moved : all;
}

Interval Wrapped(Interval value, std::uint32_t width) {
  if (value.is_any() || width == 64) return value;
  const std::int64_t turn = std::int64_t{1} << width;
  return value.high - value.low >= turn ? Interval() : StartingFrom(-turn / 2, value, turn);
}

Interval Negated(Interval value) { return {-value.high, -value.low}; }

Interval Not(Interval truth) { return {1 - truth.high, 1 - truth.low}; }

Interval IsLess(Interval left, Interval right) {
  if (left.is_any() || right.is_any()) return kEither;
  return left.high < right.low ? kTrue : left.low >= right.high ? kFalse : kEither;
}

Interval IsEqual(Interval left, Interval right) {
  if (IsLess(left, right) == kTrue || IsLess(right, left) == kTrue) return kFalse;
  return left.is_single() && right.is_single() ? kTrue : kEither;
}

Interval Least(Interval one, Interval other) {
  return {std::min(one.low, other.low), std::min(one.high, other.high)};
}

Interval Greatest(Interval one, Interval other) {
  return {std::max(one.low, other.low), std::max(one.high, other.high)};
}

// For operands that are not negative.
Interval ApplyToNaturals(Op operation, Interval left, Interval right, std::uint32_t width) {
  if (left.is_any() || right.is_any() || left.low < 0 || right.low < 0) return {};
  const bool are_single = left.is_single() && right.is_single();
  const auto ones = static_cast<std::int64_t>(
      std::bit_ceil(static_cast<std::uint64_t>(std::max(left.high, right.high)) + 1) - 1);
  const auto exactly = [](std::int64_t value) { return Interval{value, value}; };
  switch (operation) {
    case Op::OpUDiv:
    case Op::OpSDiv:
      return right.low == 0 ? Interval() : Interval{left.low / right.high, left.high / right.low};
    case Op::OpUMod:
    case Op::OpSMod:
    case Op::OpSRem:
      if (right.low == 0) return {};
      if (right.is_single() && left.low / right.low == left.high / right.low)
        return {left.low % right.low, left.high % right.low};
      return {0, std::min(left.high, right.high - 1)};
    case Op::OpShiftRightLogical:
    case Op::OpShiftRightArithmetic:
      return right.high >= width ? Interval()
                                 : Interval{left.low >> right.high, left.high >> right.low};
    case Op::OpBitwiseAnd:
      return are_single ? exactly(left.low & right.low)
                        : Interval{0, std::min(left.high, right.high)};
    case Op::OpBitwiseOr:
      return are_single
                 ? exactly(left.low | right.low)
                 : Interval{std::max(left.low, right.low), std::min(ones, left.high + right.high)};
    case Op::OpBitwiseXor:
      return are_single ? exactly(left.low ^ right.low) : Interval{0, ones};
    default:
      return {};
  }
}

}  // namespace

Interval Exactly(std::uint64_t bits, std::uint32_t width) {
  const std::int64_t value =
      width == 1 ? static_cast<std::int64_t>(bits) : ir::SignExtend(bits, width);
  const Interval single = {value, value};
  return single.is_any() ? Interval() : single;
}

Interval Hull(Interval one, Interval other) {
  if (one == other) return one;
  return {std::min(one.low, other.low), std::max(one.high, other.high)};
}

Interval AsUnsigned(Interval value, std::uint32_t width) {
  if (width == 64) return value.low < 0 ? Interval() : value;
  return Within(0, value, width);
}

Interval AsSigned(Interval value, std::uint32_t width) {
  return width == 64 ? value : Within(-(std::int64_t{1} << (width - 1)), value, width);
}

Interval Sum(Interval one, Interval other) {
  if (one.is_any() || other.is_any()) return {};
  const Interval sum = {one.low + other.low, one.high + other.high};
  return sum.is_any() ? Interval() : sum;
}

Interval Product(Interval one, Interval other) {
  if (one == kFalse || other == kFalse) return kFalse;
  const auto largest = [](Interval value) { return std::max(-value.low, value.high); };
  if (one.is_any() || other.is_any() || largest(one) >= Interval::kLimit / largest(other))
    return {};
  const auto [low, high] = std::minmax(
      {one.low * other.low, one.low * other.high, one.high * other.low, one.high * other.high});
  return {low, high};
}

Interval Apply(Op operation, Interval left, Interval right, std::uint32_t width) {
  const auto u = [&](Interval value) { return AsUnsigned(value, width); };
  const auto s = [&](Interval value) { return AsSigned(value, width); };
  switch (operation) {
      // clang-format off
    case Op::OpIAdd: return Wrapped(Sum(left, right), width);
    case Op::OpISub: return Wrapped(Sum(left, Negated(right)), width);
    case Op::OpIMul: return Wrapped(Product(left, right), width);
    case Op::OpSNegate: return Negated(left);
    case Op::OpNot: return Sum(Negated(left), {-1, -1});
    case Op::OpUConvert: return u(left);
    case Op::OpSConvert: return s(left);
    case Op::OpULessThan: return IsLess(u(left), u(right));
    case Op::OpSLessThan: return IsLess(s(left), s(right));
    case Op::OpUGreaterThan: return IsLess(u(right), u(left));
    case Op::OpSGreaterThan: return IsLess(s(right), s(left));
    case Op::OpULessThanEqual: return Not(IsLess(u(right), u(left)));
    case Op::OpSLessThanEqual: return Not(IsLess(s(right), s(left)));
    case Op::OpUGreaterThanEqual: return Not(IsLess(u(left), u(right)));
    case Op::OpSGreaterThanEqual: return Not(IsLess(s(left), s(right)));
    case Op::OpIEqual: case Op::OpLogicalEqual: return IsEqual(u(left), u(right));
    case Op::OpINotEqual: case Op::OpLogicalNotEqual: return Not(IsEqual(u(left), u(right)));
    case Op::OpLogicalNot: return Not(u(left));
    case Op::OpLogicalAnd: return Least(u(left), u(right));
    case Op::OpLogicalOr: return Greatest(u(left), u(right));
    // clang-format on
    case Op::OpShiftLeftLogical:
      if (right.low < 0 || right.high >= std::min(width, 62U)) return {};
      return Apply(Op::OpIMul, left, {std::int64_t{1} << right.low, std::int64_t{1} << right.high},
                   width);
    case Op::OpSDiv:
    case Op::OpSMod:
    case Op::OpSRem:
    case Op::OpShiftRightArithmetic:
      return ApplyToNaturals(operation, s(left), s(right), width);
    default:
      return ApplyToNaturals(operation, u(left), u(right), width);
  }
}

Interval ApplyGlsl(std::uint32_t number, Interval first, Interval second, Interval third,
                   std::uint32_t width) {
  const bool is_signed =
      number == GLSLstd450SMin || number == GLSLstd450SMax || number == GLSLstd450SClamp;
  for (Interval* each : {&first, &second, &third})
    *each = is_signed ? AsSigned(*each, width) : AsUnsigned(*each, width);
  if (first.is_any() || second.is_any()) return {};
  switch (number) {
    case GLSLstd450UMin:
    case GLSLstd450SMin:
      return Least(first, second);
    case GLSLstd450UMax:
    case GLSLstd450SMax:
      return Greatest(first, second);
    case GLSLstd450UClamp:
    case GLSLstd450SClamp:
      return third.is_any() ? Interval() : Least(Greatest(first, second), third);
    default:
      return {};
  }
}

}  // namespace coopt::reflect
