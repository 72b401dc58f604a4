#include "passes/tuning/widen/elements.hpp"

#include "src/analysis/built_ins.hpp"
#include "src/analysis/rounding.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

// These bound the tables that are held at once.
constexpr std::size_t kMostValues = 1024;
constexpr std::size_t kMostTerms = 16;
constexpr std::size_t kMostFactors = 4;

template <typename Entry>
Table MakeTable(std::size_t size, Entry entry) {
  Table table(size);
  for (std::size_t i = 0; i < size; ++i) table[i] = static_cast<std::uint32_t>(entry(i));
  if (std::ranges::adjacent_find(table, std::not_equal_to()) == table.end()) return {table.front()};
  return table;
}

template <typename Operation>
Table Combine(const Table& left, const Table& right, Operation operation) {
  return MakeTable(std::max(left.size(), right.size()),
                   [&](std::size_t i) { return operation(EntryOf(left, i), EntryOf(right, i)); });
}

Sum Alone(Table table) { return {{std::vector<Id>(), std::move(table)}}; }

void AddTerm(Sum& sum, const std::vector<Id>& factors, const Table& table) {
  const auto [term, is_new] = sum.try_emplace(factors, table);
  if (!is_new) term->second = Combine(term->second, table, std::plus());
}

std::optional<Sum> Plus(std::optional<Sum> left, const std::optional<Sum>& right) {
  if (!left || !right || left->size() + right->size() > kMostTerms) return std::nullopt;
  for (const auto& [factors, table] : *right) AddTerm(*left, factors, table);
  return left;
}

std::optional<Sum> Times(const std::optional<Sum>& left, const std::optional<Sum>& right) {
  if (!left || !right || left->size() * right->size() > kMostTerms) return std::nullopt;
  Sum product;
  for (const auto& [left_factors, left_table] : *left) {
    for (const auto& [right_factors, right_table] : *right) {
      std::vector<Id> factors;
      std::ranges::merge(left_factors, right_factors, std::back_inserter(factors));
      if (factors.size() > kMostFactors) return std::nullopt;
      AddTerm(product, factors, Combine(left_table, right_table, std::multiplies()));
    }
  }
  return product;
}

// Empty unless the table grows by the same amount throughout every run.
std::optional<std::uint32_t> StrideOf(const Table& table, std::uint32_t run) {
  if (table.size() == 1 || run == 1) return 0;
  const std::uint32_t stride = table[1] - table[0];
  for (std::size_t i = 1; i < table.size(); ++i) {
    if (i % run != 0 && table[i] - table[i - 1] != stride) return std::nullopt;
  }
  return stride;
}

bool IsWord(const ir::Module& module, const Instruction& value) {
  return value.type != 0 && ir::IntegerWidth(module.Def(value.type)) == 32;
}

// Front ends leave that where a constant sets the width of a unit.
bool IsDivisionByOne(const ir::Module& module, const Instruction& value) {
  return (value.Is(Op::OpUDiv) || value.Is(Op::OpSDiv)) &&
         ir::ConstantValue(module, value[ir::kRight]) == 1U;
}

bool IsSumOrProduct(const ir::Module& module, const Instruction& value) {
  const bool is_one = value.Is(Op::OpIAdd) || value.Is(Op::OpISub) || value.Is(Op::OpIMul) ||
                      value.Is(Op::OpShiftLeftLogical) || value.Is(Op::OpBitcast) ||
                      value.Is(Op::OpCopyObject) || IsDivisionByOne(module, value);
  return is_one && IsWord(module, value) && IsWord(module, module.Def(value[ir::kLeft]));
}

}  // namespace

std::optional<ElementGrid::Digit> ElementGrid::DigitOf(const ir::Module& module,
                                                       const Instruction& value) const {
  const auto read = IsWord(module, value) ? analysis::BuiltInOf(module, value) : std::nullopt;
  if (!read || !read->component || *read->component > 2) return std::nullopt;
  if (read->built_in == spv::BuiltIn::LocalInvocationIndex) return Digit{1, invocations()};
  if (read->built_in != spv::BuiltIn::LocalInvocationId) return std::nullopt;
  const std::array divisors = {1U, workgroup[0], workgroup[0] * workgroup[1]};
  return Digit{divisors[*read->component], workgroup[*read->component]};
}

Id StepOf(const ir::Module& module, const Loop& loop, const Instruction& phi) {
  const Instruction& next = module.Def(analysis::RecurrenceOf(loop, phi)->next);
  if (!next.Is(Op::OpIAdd) || !IsWord(module, phi)) return 0;
  for (const std::size_t side : {ir::kLeft, ir::kRight}) {
    const Id other = next[ir::OtherSide(side)];
    if (next[side] == phi.result && !loop.Contains(module.Def(other))) return other;
  }
  return 0;
}

const Instruction* Elements::Examine(std::vector<Id> values, const IsAligned& is_aligned) {
  std::vector<const Instruction*> found;
  while (!values.empty()) {
    Instruction& value = module_.Def(values.back());
    values.pop_back();
    if (!variations_.try_emplace(value.result).second) continue;
    if (found.size() == kMostValues || (!IsGiven(value) && !CanRepeat(value))) return &value;
    found.push_back(&value);
    std::ranges::copy(inputs_[value.result] = InputsOf(value), std::back_inserter(values));
  }
  std::ranges::stable_sort(found, {}, [](const Instruction* each) {
    return each->block != nullptr ? each->position + 1 : 0;
  });
  for (const Instruction* value : found) {
    Variation variation = Evaluate(*value, is_aligned);
    if (!variation.is_given) code_.push_back(value);
    variations_[value->result] = std::move(variation);
  }
  return nullptr;
}

bool Elements::IsGiven(const Instruction& value) const {
  return !loop_.Contains(value) &&
         analyses_.uniformity().OfValue(value.result) == Scope::kWorkgroup;
}

bool Elements::CanRepeat(Instruction& value) const {
  if (grid_.DigitOf(module_, value)) return true;
  if (value.block == nullptr || ir::MatrixTypeUsedBy(module_, value) != nullptr) return false;
  if (analysis::BehaviorOf(module_, value) == analysis::Behavior::kPure) return true;
  if (!loop_.Contains(value)) return false;
  if (value.Is(Op::OpPhi)) {
    if (value.block == loop_.header) return StepOf(module_, loop_, value) != 0;
    return analyses_.cfg().HeadedBy(*value.block) == nullptr &&
           !ir::IsPointer(module_.Def(value.type));
  }
  if (!value.Is(Op::OpLoad)) return value.Is(Op::OpUndef);
  const Access load = *analysis::ViewAccess(module_, value);
  if (load.is_volatile()) return false;
  if (ir::StorageOf(module_.TypeOf(load.pointer)) == spv::StorageClass::Input) {
    return analyses_.uniformity().OfValue(value.result) == Scope::kWorkgroup;
  }
  const analysis::Space space = analyses_.effects().RootOf(load).space;
  return space == analysis::Space::kConstant || space == analysis::Space::kBuffer ||
         space == analysis::Space::kWorkgroup;
}

std::vector<Id> Elements::InputsOf(const Instruction& value) const {
  if (value.block == nullptr || grid_.DigitOf(module_, value) ||
      (IsGiven(value) && !IsSumOrProduct(module_, value)))
    return {};
  if (const auto recurrence = analysis::RecurrenceOf(loop_, value)) {
    return {recurrence->first, StepOf(module_, loop_, value)};
  }
  std::vector<Id> inputs;
  for (const ir::Operand& operand : value.operands) {
    if (operand.is_id && !module_.Def(operand.word).Is(Op::OpLabel)) inputs.push_back(operand.word);
  }
  return inputs;
}

Variation Elements::Evaluate(const Instruction& value, const IsAligned& is_aligned) const {
  Variation variation = {.sum = SumOf(value), .is_given = IsGiven(value)};
  // Runs may take different ways to a phi.
  if (value.Is(Op::OpPhi) && !variation.is_given) variation.kind = Variation::kPerRun;
  if (analysis::RecurrenceOf(loop_, value)) variation.kind = Variation::kPerElement;
  for (const Id input : inputs(value.result)) {
    variation.kind = std::max(variation.kind, Of(input).kind);
    variation.is_rounded |= Of(input).is_rounded;
  }
  variation.is_rounded |= !variation.is_given &&
                          analysis::BehaviorOf(module_, value) == analysis::Behavior::kPure &&
                          analysis::MayRound(module_, value);
  if (variation.sum) {
    Classify(variation);
    if (!IsWord(module_, value)) variation.stride.reset();
  } else if (variation.kind == Variation::kPerElement) {
    if (ComparesRunsWhole(value, is_aligned)) variation.kind = Variation::kPerRun;
  } else if (IsWord(module_, value)) {
    variation.sum = Sum{{{value.result}, Table{1}}};
    variation.stride = 0;
  }
  return variation;
}

std::optional<Sum> Elements::SumOf(const Instruction& value) const {
  if (value.type == 0) return std::nullopt;
  const std::uint32_t width = ir::IntegerWidth(module_.Def(value.type));
  if (width == 0 || width > 32) return std::nullopt;
  if (const auto constant = ir::ConstantValue(module_, value.result)) {
    return Alone({static_cast<std::uint32_t>(*constant)});
  }
  const std::uint32_t invocations = grid_.invocations();
  if (const auto digit = grid_.DigitOf(module_, value)) {
    return Alone(MakeTable(grid_.count, [&](std::size_t element) {
      return element % invocations / digit->divisor % digit->modulus;
    }));
  }
  const std::vector<Id>& operands = inputs(value.result);
  if (operands.empty()) return std::nullopt;
  const auto& left = Of(operands.front()).sum;
  const auto& right = Of(operands.back()).sum;
  if (analysis::RecurrenceOf(loop_, value)) {
    const auto trip_of = [&](std::size_t element) { return element / invocations; };
    return Plus(left, Times(right, Alone(MakeTable(grid_.count, trip_of))));
  }
  if (!IsSumOrProduct(module_, value)) return Tabulate(value);
  switch (value.opcode) {
    case Op::OpIAdd:
      return Plus(left, right);
    case Op::OpISub:
      return Plus(left, Times(right, Alone({~0U})));
    case Op::OpIMul:
      return Times(left, right);
    case Op::OpShiftLeftLogical: {
      const auto shift = ir::ConstantValue(module_, value[ir::kRight]);
      return shift && *shift < 32 ? Times(left, Alone({1U << *shift})) : Tabulate(value);
    }
    default:
      return left;
  }
}

// Empty unless all its operands are tables, and it is defined for every element.
std::optional<Sum> Elements::Tabulate(const Instruction& value) const {
  if (!ir::IsIntegerArithmetic(module_, value)) return std::nullopt;
  std::vector<const Table*> tables;
  for (const Id input : inputs(value.result)) {
    if (module_.Def(input).Is(Op::OpExtInstImport)) continue;
    if (tables.emplace_back(Of(input).table()) == nullptr) return std::nullopt;
  }
  std::vector<std::uint64_t> operands(tables.size());
  bool is_defined = true;
  Table table = MakeTable(grid_.count, [&](std::size_t element) {
    for (std::size_t i = 0; i < tables.size(); ++i) operands[i] = EntryOf(*tables[i], element);
    const auto result = ir::Evaluate(module_, value, operands);
    is_defined = is_defined && result;
    return result ? *result : 0;
  });
  return is_defined ? std::optional(Alone(std::move(table))) : std::nullopt;
}

void Elements::Classify(Variation& variation) const {
  variation.kind = Variation::kUniform;
  variation.stride = 0;
  for (const auto& [factors, table] : *variation.sum) {
    for (const Id factor : factors) variation.kind = std::max(variation.kind, Of(factor).kind);
    if (table.size() == 1) continue;
    const auto stride = StrideOf(table, grid_.run);
    variation.kind =
        std::max(variation.kind, stride == 0U ? Variation::kPerRun : Variation::kPerElement);
    // The term without factors comes first.
    if (stride != 0U) variation.stride = factors.empty() ? stride : std::nullopt;
  }
}

// `counting < bound` is the same throughout a run if both are multiples of its length at its start.
bool Elements::ComparesRunsWhole(const Instruction& value, const IsAligned& is_aligned) const {
  for (const bool outcome : {true, false}) {
    const auto test = analysis::ComparisonOf(module_, value.result, outcome);
    if (!test || !variations_.contains(test->left) || !variations_.contains(test->right)) continue;
    const Variation& counting = Of(test->left);
    const Variation& bound = Of(test->right);
    if (counting.stride != 1U || bound.stride != 0U) continue;
    const auto end = Plus(bound.sum, Alone({test->strict ? 0U : 1U}));
    return end && is_aligned(*this, *counting.sum) && is_aligned(*this, *end);
  }
  return false;
}

}  // namespace coopt::passes
