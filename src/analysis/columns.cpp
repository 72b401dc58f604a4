#include "src/analysis/columns.hpp"

#include <bit>

#include "src/ir/constants.hpp"

namespace coopt::analysis {
namespace {

constexpr int kIndexBits = 32;
constexpr int kDeepestAtom = 8;

int ZeroBitsOfConstant(std::uint64_t value) {
  return std::countr_zero(static_cast<std::uint32_t>(value));
}

}  // namespace

std::uint64_t Columns::Last(Id index, std::uint64_t pitch, const Block& where) {
  const Number number = values_.Of(index);
  const Polynomial sum = values_.SumOf(number);
  // The sum holds modulo 2^32, and so modulo any power of two.
  const std::uint64_t grain = std::uint64_t{1}
                              << std::min(ZeroBits({0, sum.terms}, 0), ZeroBitsOfConstant(pitch));
  const std::uint64_t by_grain = pitch - grain + sum.constant % grain;

  std::uint64_t by_terms = sum.constant % pitch;
  std::uint64_t whole = sum.constant;
  for (const Term& term : sum.terms) {
    const int zero_bits = ZeroBits(term.atom, 0);
    const std::uint64_t high = ranges_.Of(term.atom, where).high >> zero_bits << zero_bits;
    by_terms = std::min(by_terms + term.coefficient % pitch * high, pitch);
    whole = std::min(whole + term.coefficient * high, Range::kMax + 1);
  }
  const bool survives_wrapping = std::has_single_bit(pitch) || whole <= Range::kMax;
  return std::min({by_grain, survives_wrapping ? by_terms : pitch, ranges_.Of(number, where).high});
}

int Columns::ZeroBits(Number number, int depth) {
  if (depth > kDeepestAtom) return 0;
  // A phi that leads back to itself by way of others finds the 0.
  if (const auto [known, is_new] = zero_bits_.try_emplace(number, 0); !is_new) return known->second;
  const int bits = values_[number].is_atom ? ZeroBitsOfAtom(number, depth + 1)
                                           : ZeroBits(values_[number].sum, depth);
  return zero_bits_[number] = std::min(bits, kIndexBits);
}

int Columns::ZeroBits(const Polynomial& sum, int depth) {
  int bits = ZeroBitsOfConstant(sum.constant);
  for (const Term& term : sum.terms) {
    bits = std::min(bits, ZeroBitsOfConstant(term.coefficient) + ZeroBits(term.atom, depth));
  }
  return bits;
}

int Columns::ZeroBitsOfAtom(Number atom, int depth) {
  const ValueNumbering::Value& value = values_[atom];
  int bits = 0;
  for (const Number factor : value.factors) bits += ZeroBits(factor, depth);
  if (!value.factors.empty()) return bits;

  const Instruction& source = *value.source;
  const auto of = [&](std::size_t operand) { return ZeroBits(values_.Of(source[operand]), depth); };
  const auto right = [&] { return ir::ConstantValue(module_, source[ir::kRight]); };
  switch (source.opcode) {
    case Op::OpPhi:
      bits = kIndexBits;
      for (std::size_t edge = 0; edge < ir::EdgeCount(source); ++edge) {
        // By induction, its own last value has the zeros that the rest has.
        Polynomial rest = values_.SumOf(values_.Of(source[ir::PhiValue(edge)]));
        rest.Add({0, {{atom, 1}}}, 0 - rest.CoefficientOf(atom), kIndexBits);
        bits = std::min(bits, ZeroBits(rest, depth));
      }
      return bits;
    case Op::OpSelect:
      return std::min(of(ir::kIfTrue), of(ir::kIfFalse));
    case Op::OpBitwiseAnd:
      return std::max(of(ir::kLeft), of(ir::kRight));
    case Op::OpBitwiseOr:
    case Op::OpBitwiseXor:
    case Op::OpUMod:
    case Op::OpSMod:
    case Op::OpSRem:
      return std::min(of(ir::kLeft), of(ir::kRight));
    case Op::OpUDiv:
    case Op::OpSDiv:
      if (!std::has_single_bit(right().value_or(0))) return 0;
      return std::max(of(ir::kLeft) - ZeroBitsOfConstant(*right()), 0);
    case Op::OpShiftRightLogical:
    case Op::OpShiftRightArithmetic:
      if (right().value_or(kIndexBits) >= kIndexBits) return 0;
      return std::max(of(ir::kLeft) - static_cast<int>(*right()), 0);
    default:
      return 0;
  }
}

}  // namespace coopt::analysis
