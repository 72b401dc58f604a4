#include "src/analysis/ranges.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include "src/analysis/built_ins.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

constexpr int kMaxDepth = 6;
constexpr int kMaxGuards = 32;
constexpr std::uint64_t kMaxSigned = 0x7FFFFFFF;
// Twice what any device allows.
constexpr std::uint64_t kMaxInvocations = 4096;
constexpr std::uint64_t kMaxSubgroupSize = 128;

// What gives the same result where no operand is negative.
Op UnsignedFormOf(Op opcode) {
  switch (opcode) {
    case Op::OpSDiv:
      return Op::OpUDiv;
    case Op::OpSMod:
    case Op::OpSRem:
      return Op::OpUMod;
    case Op::OpShiftRightArithmetic:
      return Op::OpShiftRightLogical;
    default:
      return opcode;
  }
}

// For each dimension, a size that no entry point exceeds.
std::array<std::uint64_t, 3> WorkgroupSizeBound(const ir::Module& module) {
  std::array<std::uint64_t, 3> bound{};
  const auto raise = [&](std::span<const ir::Operand> sizes) {
    for (std::size_t i = 0; i < bound.size(); ++i) {
      std::optional<std::uint64_t> size;
      if (i < sizes.size()) {
        size = sizes[i].is_id ? ir::ConstantValue(module, sizes[i].word) : sizes[i].word;
      }
      bound[i] = std::max(bound[i], size.value_or(kMaxInvocations));
    }
  };
  for (const Instruction* mode : module.preamble) {
    if (!mode->Is(Op::OpExecutionMode) && !mode->Is(Op::OpExecutionModeId)) continue;
    if (spv::ExecutionMode{(*mode)[ir::kMode]} == spv::ExecutionMode::LocalSize ||
        spv::ExecutionMode{(*mode)[ir::kMode]} == spv::ExecutionMode::LocalSizeId) {
      raise(mode->operands.subspan(ir::kFirstModeValue));
    }
  }
  for (const Id id : module.workgroup_sizes()) {
    const Instruction& size = module.Def(id);
    const bool lists_sizes =
        size.Is(Op::OpConstantComposite) || size.Is(Op::OpSpecConstantComposite);
    raise(lists_sizes ? size.operands : std::span<ir::Operand>());
  }
  for (std::uint64_t& size : bound)
    size = size == 0 ? kMaxInvocations : std::min(size, kMaxInvocations);
  return bound;
}

}  // namespace

Ranges::Ranges(const ir::Module& module, const Cfg& cfg, ValueNumbering& values)
    : module_(module), cfg_(cfg), values_(values), workgroup_size_(WorkgroupSizeBound(module)) {}

Range Ranges::Compute(Number number, const Block& where, int depth) {
  const ValueNumbering::Value& value = values_[number];
  const Instruction* source =
      value.source != nullptr ? value.source : values_[value.factors[0]].source;
  if (source->type == 0 || ir::IntegerWidth(module_.Def(source->type)) != 32) return {};
  if (!value.is_atom && value.sum.terms.empty()) return {value.sum.constant, value.sum.constant};
  if (depth > kMaxDepth) return {};

  const std::uint64_t key = std::uint64_t{number} << 32 | where.index;
  if (const auto found = cache_.find(key); found != cache_.end()) return found->second;
  const Range range = value.is_atom ? OfAtom(value, where, depth + 1)
                                    : OfSum(value.sum, where, depth + 1).value_or(Range());
  return cache_[key] = Narrow(number, range, where, depth + 1);
}

// Empty if the sum may wrap.
std::optional<Range> Ranges::OfSum(const Polynomial& sum, const Block& where, int depth) {
  std::int64_t low = ir::SignExtend(sum.constant, 32);
  std::int64_t high = low;
  for (const Term& term : sum.terms) {
    const std::int64_t coefficient = ir::SignExtend(term.coefficient, 32);
    const Range range = Compute(term.atom, where, depth);
    const std::int64_t at_low = coefficient * static_cast<std::int64_t>(range.low);
    const std::int64_t at_high = coefficient * static_cast<std::int64_t>(range.high);
    if (std::abs(at_high) > std::int64_t{Range::kMax}) return std::nullopt;
    low += std::min(at_low, at_high);
    high += std::max(at_low, at_high);
  }
  if (low < 0 || high > std::int64_t{Range::kMax}) return std::nullopt;
  return Range{static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(high)};
}

Range Ranges::OfAtom(const ValueNumbering::Value& atom, const Block& where, int depth) {
  if (!atom.factors.empty()) {
    Range product{1, 1};
    for (const Number factor : atom.factors) {
      const Range range = Compute(factor, where, depth);
      product = {product.low * range.low, product.high * range.high};
      if (product.high > Range::kMax) return {};
    }
    return product;
  }

  const Instruction& source = *atom.source;
  const ir::Operation operation = ir::OperationOf(source);
  const auto operand = [&](std::size_t i) {
    return Compute(values_.Of(operation.operands[i].word), where, depth);
  };
  const auto are_never_negative = [&] {
    return operand(ir::kLeft).high <= kMaxSigned && operand(ir::kRight).high <= kMaxSigned;
  };
  const Op unsigned_form = UnsignedFormOf(operation.opcode);
  switch (unsigned_form != operation.opcode && are_never_negative() ? unsigned_form
                                                                    : operation.opcode) {
    case Op::OpBitwiseAnd:
      return {0, std::min(operand(ir::kLeft).high, operand(ir::kRight).high)};
    case Op::OpUMod:
      return operand(ir::kRight).low == 0
                 ? Range()
                 : Range{0, std::min(operand(ir::kLeft).high, operand(ir::kRight).high - 1)};
    case Op::OpUDiv:
      if (operand(ir::kRight).low == 0) return {};
      return {operand(ir::kLeft).low / operand(ir::kRight).high,
              operand(ir::kLeft).high / operand(ir::kRight).low};
    case Op::OpShiftRightLogical:
      if (operand(ir::kRight).high >= 32) return {};
      return {operand(ir::kLeft).low >> operand(ir::kRight).high,
              operand(ir::kLeft).high >> operand(ir::kRight).low};
    case Op::OpExtInst:
      if (module_.SetOf(source) != ir::InstructionSet::kGlsl ||
          source[ir::kExtendedNumber] != GLSLstd450UMin)
        return {};
      return {std::min(operand(ir::kExtendedLeft).low, operand(ir::kExtendedRight).low),
              std::min(operand(ir::kExtendedLeft).high, operand(ir::kExtendedRight).high)};
    case Op::OpPhi:
      return OfCounter(source, depth).value_or(Range());
    default:
      return OfBuiltIn(source);
  }
}

Range Ranges::OfBuiltIn(const Instruction& source) const {
  const auto read = BuiltInOf(module_, source);
  if (!read || !read->component) return {};
  const std::uint64_t invocations =
      std::min(workgroup_size_[0] * workgroup_size_[1] * workgroup_size_[2], kMaxInvocations);
  switch (read->built_in) {
    case spv::BuiltIn::LocalInvocationId:
      return {0, workgroup_size_[*read->component % 3] - 1};
    case spv::BuiltIn::LocalInvocationIndex:
    case spv::BuiltIn::SubgroupId:
      return {0, invocations - 1};
    case spv::BuiltIn::SubgroupLocalInvocationId:
      return {0, kMaxSubgroupSize - 1};
    case spv::BuiltIn::SubgroupSize:
      return {1, kMaxSubgroupSize};
    default:
      return {};
  }
}

// Empty unless the phi grows by a constant on each trip, and a test keeps it from wrapping.
std::optional<Range> Ranges::OfCounter(const Instruction& phi, int depth) {
  const Loop* loop = cfg_.HeadedBy(*phi.block);
  const auto recurrence = loop != nullptr ? RecurrenceOf(*loop, phi) : std::nullopt;
  if (!recurrence) return std::nullopt;
  const Number counter = values_.Of(phi.result);
  const Polynomial next = values_.SumOf(values_.Of(recurrence->next));
  const std::uint64_t step = next.constant;
  if (next.terms != values_.SumOf(counter).terms || step > kMaxSigned) return std::nullopt;

  const Range first = Compute(values_.Of(recurrence->first), *loop->entry, depth);
  // By induction: assume that it is within the limit, and show that the next value is.
  for (const std::uint64_t limit : {kMaxSigned, Range::kMax}) {
    const std::uint64_t last = Narrow(counter, {0, limit}, *loop->latch, depth).high + step;
    if (first.high <= limit && last <= limit) return Range{first.low, std::max(first.high, last)};
  }
  return std::nullopt;
}

Range Ranges::Narrow(Number number, Range range, const Block& where, int depth) {
  const Block* block = &where;
  for (int step = 0; block != nullptr && step < kMaxGuards;
       ++step, block = cfg_.Dominator(*block)) {
    const auto edge = ConditionInto(cfg_, *block);
    const auto test = edge ? ComparisonOf(module_, edge->condition, edge->outcome) : std::nullopt;
    if (!test || values_.Of(test->left) != number) continue;
    if (test->is_signed && range.high > kMaxSigned) continue;
    std::uint64_t bound = Compute(values_.Of(test->right), *cfg_.Dominator(*block), depth).high;
    if (test->is_signed) bound = std::min(bound, kMaxSigned);
    if (test->strict && bound > 0) --bound;
    range.high = std::max(range.low, std::min(range.high, bound));
  }
  return range;
}

bool Ranges::NeverFalls(Number number, const Loop& loop, const Block& where, std::uint64_t limit) {
  const Polynomial sum = values_.SumOf(number);
  for (const Term& term : sum.terms) {
    const ValueNumbering::Value& atom = values_[term.atom];
    if (atom.settled_at <= loop.span.begin) continue;
    if (term.coefficient > kMaxSigned || atom.source == nullptr || !atom.source->Is(Op::OpPhi) ||
        atom.source->block != loop.header ||
        ir::IntegerWidth(module_.Def(atom.source->type)) != 32 || !OfCounter(*atom.source, 0)) {
      return false;
    }
  }
  const std::optional<Range> range = OfSum(sum, where, 0);
  return range && range->high <= limit;
}

}  // namespace coopt::analysis
