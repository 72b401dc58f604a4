#include "src/analysis/values.hpp"

#include "src/analysis/built_ins.hpp"
#include "src/analysis/rounding.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

// Larger expressions become atoms, which keeps the cost of each operation bounded.
constexpr std::size_t kMaxTerms = 16;
constexpr std::size_t kMaxFactors = 4;
constexpr std::size_t kMaxEarlierLoads = 4;

// The first word of a key that is no opcode.
enum KeyTag : std::uint32_t { kSum = 0x10000, kProduct, kIndex, kPlace, kChoice, kBuiltIn };

constexpr std::uint64_t kMinusOne = ~std::uint64_t{0};

}  // namespace

void Polynomial::Add(const Polynomial& other, std::uint64_t factor, std::uint32_t width) {
  constant = ir::Truncate(constant + other.constant * factor, width);
  for (const Term& term : other.terms) {
    Term* place = std::ranges::lower_bound(terms, term.atom, {}, &Term::atom);
    if (place == terms.end() || place->atom != term.atom)
      place = terms.insert(place, {term.atom, 0});
    place->coefficient = ir::Truncate(place->coefficient + term.coefficient * factor, width);
    if (place->coefficient == 0) terms.erase(place);
  }
}

std::uint64_t Polynomial::CoefficientOf(Number atom) const {
  const auto found = std::ranges::find(terms, atom, &Term::atom);
  return found == terms.end() ? 0 : found->coefficient;
}

std::size_t ValueNumbering::KeyTraits::operator()(KeyView key) const {
  std::uint64_t hash = 0;
  for (const std::uint32_t word : key) hash = (hash + word) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

ValueNumbering::ValueNumbering(const ir::Module& module, const Cfg& cfg,
                               const ModuleEffects& effects, const MemoryEvents& events,
                               Paths& paths)
    : module_(module),
      cfg_(cfg),
      effects_(effects),
      events_(events),
      paths_(paths),
      by_position_(cfg.instructions().size(), kNone) {
  Add({});  // For kNone.
}

template <typename Make>
Number ValueNumbering::Intern(const Key& key, Make make) {
  if (const auto found = interned_.find(key); found != interned_.end()) return found->second;
  auto* copy = std::pmr::polymorphic_allocator<std::uint32_t>(&arena_).allocate(key.size());
  std::ranges::copy(key, copy);
  return interned_[{copy, key.size()}] = Add(make());
}

Number ValueNumbering::Add(Value&& value) {
  values_.push_back(&storage_.emplace_back(std::move(value)));
  return static_cast<Number>(values_.size() - 1);
}

Number& ValueNumbering::Slot(const Instruction& definition) {
  return definition.block != nullptr ? by_position_.at(definition.position)
                                     : globals_[definition.result];
}

Polynomial ValueNumbering::SumOf(Number number) const {
  return values_[number]->is_atom ? Polynomial{0, {{number, 1}}} : values_[number]->sum;
}

void ValueNumbering::Equate(Id first, Id second) {
  const Number number = Of(first);
  Slot(module_.Def(second)) = number;
}

bool ValueNumbering::FollowsFromOperands(const Instruction& definition) const {
  return definition.Is(Op::OpLoad) || definition.Is(Op::OpConstantComposite) ||
         BehaviorOf(module_, definition) == Behavior::kPure;
}

Number ValueNumbering::Of(Id id) {
  if (const Number known = Known(id); known != kNone) return known;
  ir::SmallVector<Instruction*, 16> pending = {&module_.Def(id)};
  while (!pending.empty()) {
    Instruction& definition = *pending.back();
    const std::size_t waiting = pending.size();
    const auto need = [&](Id operand) {
      if (Known(operand) == kNone) pending.push_back(&module_.Def(operand));
    };
    if (Slot(definition) == kNone && FollowsFromOperands(definition)) {
      for (const ir::Operand& operand : definition.operands) {
        if (operand.is_id) need(operand.word);
      }
    } else if (const auto choice = ChoiceOf(module_, cfg_, definition)) {
      std::ranges::for_each(choice->operands(), need);
    }
    if (pending.size() != waiting) continue;
    pending.pop_back();
    if (Slot(definition) == kNone) {
      const Number number = Compute(definition);
      Slot(definition) = number;
    }
  }
  return Known(id);
}

bool ValueNumbering::DependsOnRounding(const Instruction& definition) {
  return MayRound(module_, definition) ||
         std::ranges::any_of(definition.operands, [&](const ir::Operand& operand) {
           return operand.is_id && module_.Def(operand.word).type != 0 &&
                  values_[Known(operand.word)]->is_rounded;
         });
}

Number ValueNumbering::Compute(Instruction& definition) {
  // Two copies of a float's code may part ways in a branch or an address.
  if (definition.block != nullptr && FollowsFromOperands(definition) &&
      !IsFloatType(module_, definition.type) && DependsOnRounding(definition)) {
    return Fresh(definition);
  }
  const std::uint32_t width =
      definition.type != 0 ? ir::IntegerWidth(module_.Def(definition.type)) : 0;
  if (width != 0) {
    if (const auto number = ComputeInteger(definition, width)) return *number;
  }
  switch (definition.opcode) {
    case Op::OpCopyObject:
      return Known(definition[ir::kSource]);
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain:
      return ComputeChain(definition);
    case Op::OpLoad:
      return ComputeLoad(definition);
    case Op::OpPhi: {
      const auto choice = ChoiceOf(module_, cfg_, definition);
      return choice ? ComputeChoice(definition, *choice) : Fresh(definition);
    }
    case Op::OpConstant:
    case Op::OpUndef:
      return ComputeOperation(definition);
    default:
      return FollowsFromOperands(definition) ? ComputeOperation(definition) : Fresh(definition);
  }
}

std::optional<Number> ValueNumbering::ComputeInteger(const Instruction& definition,
                                                     std::uint32_t width) {
  std::optional<std::uint64_t> constant = ir::ConstantValue(module_, definition.result);
  if (!constant) {
    constant = ir::EvaluateWith(module_, definition, [&](Id id) -> std::optional<std::uint64_t> {
      const Value& value = *values_[Known(id)];
      if (value.is_atom || !value.sum.terms.empty()) return std::nullopt;
      return value.sum.constant;
    });
  }
  if (constant) return InternSum({*constant, {}}, width, definition);

  const ir::Operation operation = ir::OperationOf(definition);
  const auto operand = [&](std::size_t i) { return SumOf(Known(operation.operands[i].word)); };
  std::optional<Polynomial> sum = Polynomial();
  switch (operation.opcode) {
    case Op::OpBitcast:
      if (!module_.TypeOf(operation.operands[ir::kSource].word).Is(Op::OpTypeInt))
        return std::nullopt;
      return Known(operation.operands[ir::kSource].word);
    case Op::OpIAdd:
    case Op::OpISub:
      sum = operand(ir::kLeft);
      sum->Add(operand(ir::kRight), operation.opcode == Op::OpIAdd ? 1 : kMinusOne, width);
      break;
    case Op::OpSNegate:
      sum->Add(operand(ir::kLeft), kMinusOne, width);
      break;
    case Op::OpIMul:
      sum = Multiply(operand(ir::kLeft), operand(ir::kRight), width);
      break;
    case Op::OpShiftLeftLogical: {
      const Polynomial shift = operand(ir::kRight);
      if (!shift.terms.empty() || shift.constant >= width) return std::nullopt;
      sum->Add(operand(ir::kLeft), std::uint64_t{1} << shift.constant, width);
      break;
    }
    default:
      return std::nullopt;
  }
  if (!sum || sum->terms.size() > kMaxTerms) return std::nullopt;
  return InternSum(*sum, width, definition);
}

std::optional<Polynomial> ValueNumbering::Multiply(const Polynomial& left, const Polynomial& right,
                                                   std::uint32_t width) {
  if (left.terms.size() * right.terms.size() > kMaxTerms) return std::nullopt;
  Polynomial product;
  product.Add(left, right.constant, width);
  product.Add({0, right.terms}, left.constant, width);
  for (const Term& a : left.terms) {
    for (const Term& b : right.terms) {
      Value value;
      for (const Number atom : {a.atom, b.atom}) {
        const Value& factor = *values_[atom];
        if (factor.factors.empty()) value.factors.push_back(atom);
        for (const Number each : factor.factors) value.factors.push_back(each);
        value.settled_at = std::max(value.settled_at, factor.settled_at);
      }
      if (value.factors.size() > kMaxFactors) return std::nullopt;
      std::ranges::sort(value.factors);
      Key key = {kProduct};
      for (const Number factor : value.factors) key.push_back(factor);
      product.Add({0, {{Intern(key, [&] { return value; }), a.coefficient}}}, b.coefficient, width);
    }
  }
  return product;
}

// One index at a time, so that a chain of chains equals the single chain.
Number ValueNumbering::ComputeChain(const Instruction& chain) {
  Number pointer = Known(chain[ir::kBase]);
  for (const ir::Operand& operand : chain.operands.subspan(ir::kFirstIndex)) {
    const Number index = Known(operand.word);
    const std::uint32_t settled_at =
        std::max(values_[pointer]->settled_at, values_[index]->settled_at);
    pointer = Intern({kIndex, pointer, index},
                     [&] { return Value{.source = &chain, .settled_at = settled_at}; });
  }
  return pointer;
}

Number ValueNumbering::ComputeChoice(const Instruction& phi, const Choice& choice) {
  Key key = {kChoice, phi.type};
  Value value{.source = &phi};
  for (const Id operand : choice.operands()) {
    key.push_back(Known(operand));
    value.settled_at = std::max(value.settled_at, values_[key.back()]->settled_at);
    value.is_rounded |= values_[key.back()]->is_rounded;
  }
  return Intern(key, [&] { return value; });
}

Number ValueNumbering::ComputeLoad(Instruction& load) {
  const Access access = *ViewAccess(module_, load);
  if (access.is_volatile()) return Fresh(load);
  // However it is loaded, a built-in is one unknown, whose coefficients add up.
  if (const auto read = BuiltInOf(module_, load);
      read && read->component && ir::IntegerWidth(module_.Def(load.type)) == 32) {
    return Intern({kBuiltIn, static_cast<std::uint32_t>(read->built_in), *read->component},
                  [&] { return Value{.source = &load}; });
  }
  if (effects_.ReadsFixedMemory(access)) return ComputeOperation(load);

  const Root root = effects_.RootOf(access);
  auto& earlier_loads = loads_by_pointer_[Known(access.pointer)];
  const std::size_t count = std::min(earlier_loads.size(), kMaxEarlierLoads);
  for (std::size_t i = 1; i <= count; ++i) {
    const Instruction& earlier = *earlier_loads[earlier_loads.size() - i];
    if (earlier.type != load.type || !cfg_.Dominates(earlier, load) ||
        !std::ranges::equal(earlier.operands.subspan(ir::kPointer + 1),
                            load.operands.subspan(ir::kPointer + 1), {}, &ir::Operand::word,
                            &ir::Operand::word)) {
      continue;
    }
    const Span hull = paths_.Hull(Point::After(earlier), Point::Before(load));
    if (events_.FindAnyChange(root, {&hull, 1}) == nullptr) return Slot(earlier);
  }
  earlier_loads.push_back(&load);
  return Fresh(load);
}

Number ValueNumbering::ComputeOperation(const Instruction& definition) {
  const auto [opcode, operands] = ir::OperationOf(definition);
  Key key = {static_cast<std::uint32_t>(opcode), definition.type,
             static_cast<std::uint32_t>(operands.size())};
  Value value{.source = &definition,
              .is_rounded = IsFloatType(module_, definition.type) && DependsOnRounding(definition)};
  for (const ir::Operand& operand : operands) {
    key.push_back(operand.is_id ? Known(operand.word) : operand.word);
    if (!operand.is_id) continue;
    value.settled_at = std::max(value.settled_at, values_[key.back()]->settled_at);
    // Pointers to one place may have types with different ArrayStride, which arithmetic counts in.
    const Id type = module_.Def(operand.word).type;
    if (type != 0 && ir::IsPointer(module_.Def(type))) key.push_back(type);
  }
  // Decorations change what a conversion or a float operation gives, but not an address.
  if (definition.decorated && ir::IntegerWidth(module_.Def(definition.type)) == 0) {
    for (const Instruction* decoration : module_.Decorations(definition.result)) {
      for (const ir::Operand& word : decoration->operands.subspan(ir::kDecoration))
        key.push_back(word.word);
    }
  }
  return Intern(key, [&] { return value; });
}

Number ValueNumbering::OfOperation(const Instruction& instruction) {
  for (const ir::Operand& operand : instruction.operands) {
    if (operand.is_id) Of(operand.word);
  }
  return ComputeOperation(instruction);
}

Number ValueNumbering::OfPlace(const Access& access) {
  Key key = {kPlace, static_cast<std::uint32_t>(access.form), access.type};
  Value value{.source = access.instruction};
  const auto add = [&](Id id) {
    key.push_back(id != 0 ? Of(id) : kNone);
    value.settled_at = std::max(value.settled_at, values_[key.back()]->settled_at);
  };
  for (const Id id : {access.pointer, access.layout, access.stride}) add(id);
  for (const ir::Operand& operand : access.addressing) {
    if (operand.is_id) {
      add(operand.word);
    } else {
      key.push_back(operand.word);
    }
  }
  return Intern(key, [&] { return value; });
}

Number ValueNumbering::Fresh(const Instruction& source) {
  const bool varies = source.block != nullptr && !source.Is(Op::OpVariable);
  return Add({.source = &source, .settled_at = varies ? source.position + 1 : 0});
}

Number ValueNumbering::InternSum(const Polynomial& sum, std::uint32_t width,
                                 const Instruction& source) {
  if (sum.constant == 0 && sum.terms.size() == 1 && sum.terms[0].coefficient == 1) {
    return sum.terms[0].atom;
  }
  Key key = {kSum};
  const auto add_wide = [&](std::uint32_t first, std::uint64_t wide) {
    key.push_back(first);
    key.push_back(static_cast<std::uint32_t>(wide));
    key.push_back(static_cast<std::uint32_t>(wide >> 32));
  };
  add_wide(width, sum.constant);
  std::uint32_t settled_at = 0;
  for (const Term& term : sum.terms) {
    add_wide(term.atom, term.coefficient);
    settled_at = std::max(settled_at, values_[term.atom]->settled_at);
  }
  return Intern(key, [&] { return Value{&source, sum, false, {}, settled_at}; });
}

}  // namespace coopt::analysis
