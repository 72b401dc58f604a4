#include "src/reflect/interval_machine.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "src/ir/types.hpp"
#include "src/reflect/layout.hpp"

namespace coopt::reflect {
namespace {

using spv::Op;
using spv::StorageClass;

constexpr Interval kZero = {0, 0};
// In place of a component, for a pointer to all of a variable.
constexpr Interval kWholeVariable = {-1, -1};
// A tensor layout has so many sizes, and then as many strides.
constexpr std::size_t kTensorRank = 5;
// Intervals forget how values hang together, so `id - id / 8 * 8` might seem negative. Kernels that
// reorder their workgroups start so. The first values that follow from a workgroup's id are thus
// worked out for each workgroup.
constexpr std::size_t kMostTables = 128;
constexpr double kMostTabulatedGroups = 1 << 15;

Interval Single(std::uint64_t value) { return Exactly(value, 64); }

Interval Below(std::uint64_t count) { return Hull(kZero, Single(count - 1)); }

bool IsBuffer(StorageClass storage) {
  return storage == StorageClass::StorageBuffer || storage == StorageClass::Uniform;
}

bool HasBytes(StorageClass storage) {
  return IsBuffer(storage) || storage == StorageClass::PushConstant;
}

bool IsAtomic(Op opcode) {
  return (opcode >= Op::OpAtomicLoad && opcode <= Op::OpAtomicXor) || opcode == Op::OpAtomicFAddEXT;
}

}  // namespace

Bounds Hull(Bounds one, const Bounds& other) {
  if (one.root != other.root) return {};
  for (std::size_t i = 0; i < one.parts.size(); ++i)
    one.parts[i] = Hull(one.parts[i], other.part(i));
  return one;
}

IntervalMachine::IntervalMachine(const SpecializedModule& module, const DispatchFacts& facts)
    : module_(module), facts_(facts), layouts_(LayOutTypes(module)), values_(module->bound()) {
  for (const Instruction* global : module->globals) {
    if (global->type == 0) continue;
    Bounds& value = values_[global->result];
    const auto bits = module.KnownConstant(global->result);
    if (global->Is(Op::OpVariable) || global->Is(Op::OpUntypedVariableKHR)) {
      value = {{HasBytes(StorageClass((*global)[ir::kStorage])) ? kZero : kWholeVariable},
               global->result};
    } else if (bits && WidthOf(global->type) != 0) {
      value.parts = {Exactly(*bits, WidthOf(global->type))};
    } else if (global->Is(Op::OpConstantComposite) || global->Is(Op::OpSpecConstantComposite)) {
      value = Rearrange(*global);
    }
  }
}

Knowledge IntervalMachine::Inputs(const std::array<std::uint32_t, 3>& local_size) {
  using spv::BuiltIn;
  const std::uint64_t invocations = std::uint64_t{local_size[0]} * local_size[1] * local_size[2];
  const std::uint64_t least = facts_.least_subgroup_size, most = facts_.most_subgroup_size;
  // Where a row of the workgroup does not fill its subgroups, a device may use more of them.
  const std::uint64_t subgroups = local_size[0] % most == 0 ? invocations / least : invocations;
  std::map<BuiltIn, std::vector<Interval>> all = {
      {BuiltIn::LocalInvocationIndex, {Below(invocations)}},
      {BuiltIn::SubgroupSize, {Hull(Single(least), Single(most))}},
      {BuiltIn::SubgroupLocalInvocationId, {Below(most)}},
      {BuiltIn::SubgroupId, {Below(subgroups)}},
      {BuiltIn::NumSubgroups, {Hull(Single((invocations + most - 1) / most), Single(subgroups))}}};
  for (std::size_t axis = 0, step = 1; axis < 3; step *= facts_.groups[axis++]) {
    const std::uint64_t groups = facts_.groups[axis];
    all[BuiltIn::NumWorkgroups].push_back(Single(groups));
    const Interval ids = Tabulate([&](std::size_t group) { return Single(group / step % groups); });
    all[BuiltIn::WorkgroupId].push_back(ids.is_any() ? Below(groups) : ids);
    all[BuiltIn::LocalInvocationId].push_back(Below(local_size[axis]));
    all[BuiltIn::GlobalInvocationId].push_back(Below(groups * local_size[axis]));
  }
  Knowledge known;
  for (const Instruction* global : module_->globals) {
    if (!global->Is(Op::OpVariable)) continue;
    const auto which = module_.Decoration(global->result, spv::Decoration::BuiltIn);
    if (which && all.contains(BuiltIn(*which))) known[global->result] = {all.at(BuiltIn(*which))};
  }
  return known;
}

StorageClass IntervalMachine::StorageOf(const Bounds& pointer) const {
  return pointer.root != 0 ? StorageClass(module_->Def(pointer.root)[ir::kStorage])
                           : StorageClass::Max;
}

// Of an integer or a boolean, or of those in a vector. Else 0.
std::uint32_t IntervalMachine::WidthOf(ir::Id type) const {
  if (type == 0) return 0;
  const Instruction& whole = module_->Def(type);
  return ir::IntegerWidth(whole.Is(Op::OpTypeVector) ? module_->Def(whole[ir::kElement]) : whole);
}

std::size_t IntervalMachine::PartsOf(ir::Id type) const {
  const Instruction& whole = module_->Def(type);
  return whole.Is(Op::OpTypeVector) ? whole[ir::kSize] : 1;
}

Interval IntervalMachine::Number(ir::Id id, bool is_signed) const {
  const std::uint32_t width = WidthOf(module_->Def(id).type);
  if (width == 0) return {};
  return is_signed ? AsSigned(values_[id].part(), width) : AsUnsigned(values_[id].part(), width);
}

std::uint64_t IntervalMachine::BytesOf(ir::Id type) const {
  return layouts_.contains(type) ? layouts_.at(type).size : Interval::kLimit;
}

void IntervalMachine::Execute(const Instruction& instruction, Knowledge& known) {
  Bounds value = Evaluate(instruction, known);
  if (instruction.result != 0) values_[instruction.result] = std::move(value);
}

void IntervalMachine::LetEscape(const Bounds& value, Knowledge& known) {
  Touch(value, {}, /*is_read=*/true);
  known.erase(value.root);
}

Bounds IntervalMachine::Evaluate(const Instruction& instruction, Knowledge& known) {
  const auto pointer = [&]() -> const Bounds& { return values_[instruction[ir::kPointer]]; };
  switch (instruction.opcode) {
    case Op::OpVariable:
      known.erase(instruction.result);
      if (instruction.operands.size() > ir::kInitializer)
        Store({{kWholeVariable}, instruction.result}, instruction[ir::kInitializer], known);
      return {{kWholeVariable}, instruction.result};
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain:
      return Descend(pointer(), module_->TypeOf(instruction[ir::kBase])[ir::kPointee],
                     instruction.operands.subspan(ir::kFirstIndex));
    case Op::OpCopyObject:
      return values_[instruction[ir::kSource]];
    case Op::OpLoad:
      return Load(pointer(), instruction.type, known);
    case Op::OpStore:
      Store(pointer(), instruction[ir::kStored], known);
      return {};
    case Op::OpCooperativeMatrixLoadKHR:
      Touch(pointer(), TileBytes(instruction, module_->Def(instruction.type), ir::kLoadLayout),
            true);
      return {};
    case Op::OpCooperativeMatrixStoreKHR:
      Touch(pointer(),
            TileBytes(instruction, module_->TypeOf(instruction[ir::kStored]), ir::kStoreLayout),
            false);
      return {};
    case Op::OpCooperativeMatrixLoadTensorNV:
    case Op::OpCooperativeMatrixStoreTensorNV:
      Touch(pointer(), TensorBytes(instruction), instruction.result != 0);
      return {};
    case Op::OpTensorLayoutSetDimensionNV:
    case Op::OpTensorLayoutSetStrideNV:
      return ShapeTensor(instruction);
    case Op::OpTensorLayoutSliceNV:
    case Op::OpTensorLayoutSetClampValueNV:
      return values_[instruction[ir::kBase]];
    case Op::OpCompositeExtract:
    case Op::OpCompositeInsert:
    case Op::OpCompositeConstruct:
    case Op::OpVectorShuffle:
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.is_id) LetEscape(values_[operand.word], known);
      }
      return Rearrange(instruction);
    case Op::OpCooperativeMatrixLengthKHR: {
      const Instruction& matrix = module_->Def(instruction[ir::kSource]);
      return {{Hull(kZero, Product(Number(matrix[ir::kRows]), Number(matrix[ir::kColumns])))}};
    }
    case Op::OpArrayLength:
      return {};
    case Op::OpExtInst:
      if (const auto set = module_->SetOf(instruction);
          set == ir::InstructionSet::kDebugInfo || set == ir::InstructionSet::kNonSemantic) {
        return {};
      }
      break;
    default:
      break;
  }
  if (IsAtomic(instruction.opcode)) {
    Touch(pointer(), Single(sizeof(std::uint64_t)), /*is_read=*/true);
    return {};
  }
  for (const ir::Operand& operand : instruction.operands) {
    if (operand.is_id) LetEscape(values_[operand.word], known);
  }
  return Compute(instruction);
}

// Any value if there is no room, or unless each is exact.
Interval IntervalMachine::Tabulate(const std::function<Interval(std::size_t)>& value_in) {
  const auto [x, y, z] = facts_.groups;
  if (tables_.size() == kMostTables || 1.0 * x * y * z > kMostTabulatedGroups) return {};
  std::vector<std::int64_t>& table = tables_.emplace_back(x * y * z);
  for (std::size_t group = 0; group < table.size(); ++group) {
    const Interval value = value_in(group);
    if (!value.is_single()) return {};
    table[group] = value.low;
  }
  const auto [low, high] = std::ranges::minmax(table);
  return {low, high, low != high ? static_cast<std::uint32_t>(tables_.size()) : 0};
}

Interval IntervalMachine::ForEachWorkgroup(
    const Operands& operands, const std::function<Interval(const Operands&)>& operation) {
  const auto has_table = [](Interval each) { return each.table != 0; };
  if (std::ranges::any_of(operands, has_table) && std::ranges::all_of(operands, [&](Interval each) {
        return has_table(each) || each.is_single();
      })) {
    const Interval exact = Tabulate([&](std::size_t group) {
      Operands own = operands;
      for (Interval& each : own) {
        if (has_table(each))
          each = {tables_[each.table - 1][group], tables_[each.table - 1][group]};
      }
      return operation(own);
    });
    if (!exact.is_any()) return exact;
  }
  return operation(operands);
}

Bounds IntervalMachine::Compute(const Instruction& instruction) {
  const bool is_extended = instruction.Is(Op::OpExtInst);
  const auto operands =
      instruction.operands.subspan(is_extended ? std::size_t{ir::kExtendedLeft} : ir::kLeft);
  if (instruction.type == 0 || operands.empty() || !operands.front().is_id) return {};
  const ir::Id first_type = module_->Def(operands.front().word).type;
  const std::uint32_t width = WidthOf(first_type);
  if (width == 0) return {};
  const auto operand = [&](std::size_t index, std::size_t part) {
    return index < operands.size() && operands[index].is_id
               ? values_[operands[index].word].part(part)
               : kZero;
  };
  if (instruction.Is(Op::OpUMulExtended) && width <= 32 && PartsOf(first_type) == 1) {
    const Interval left = Number(instruction[ir::kLeft]), right = Number(instruction[ir::kRight]);
    const auto upper = [&](std::uint64_t one, std::uint64_t other) {
      return Single(one * other >> width);
    };
    return {{Apply(Op::OpIMul, left, right, width),
             Hull(upper(left.low, right.low), upper(left.high, right.high))}};
  }
  Bounds result;
  if (instruction.Is(Op::OpSelect) && WidthOf(instruction.type) == 0) {
    const Interval condition =
        PartsOf(first_type) == 1 ? Number(instruction[ir::kCondition]) : Interval();
    const Bounds &yes = values_[instruction[ir::kIfTrue]], &no = values_[instruction[ir::kIfFalse]];
    result = !condition.is_single() ? Hull(yes, no) : condition.low != 0 ? yes : no;
    return result.root == 0 ? result : Bounds();
  }
  if (WidthOf(instruction.type) == 0 ||
      (is_extended && module_->SetOf(instruction) != ir::InstructionSet::kGlsl))
    return {};
  const auto operation = [&](const Operands& values) {
    const auto [first, second, third] = values;
    if (is_extended)
      return ApplyGlsl(instruction[ir::kExtendedNumber], first, second, third, width);
    if (instruction.Is(Op::OpBitcast))
      return width == WidthOf(instruction.type) ? first : Interval();
    if (!instruction.Is(Op::OpSelect)) return Apply(instruction.opcode, first, second, width);
    const Interval condition = AsUnsigned(first, 1);
    return !condition.is_single() ? Hull(second, third) : condition.low != 0 ? second : third;
  };
  for (std::size_t i = 0; i < PartsOf(instruction.type); ++i) {
    // One condition may choose between two vectors.
    const Interval first =
        operand(ir::kLeft, instruction.Is(Op::OpSelect) && PartsOf(first_type) == 1 ? 0 : i);
    result.parts.push_back(
        ForEachWorkgroup({first, operand(ir::kRight, i), operand(ir::kAccumulator, i)}, operation));
  }
  return result;
}

// Only vectors keep their parts, and the pair that an extended multiplication gives.
Bounds IntervalMachine::Rearrange(const Instruction& instruction) const {
  if (WidthOf(instruction.type) == 0) return {};
  if (instruction.Is(Op::OpCompositeExtract)) {
    if (instruction.operands.size() != ir::kExtractIndex + 1 || PartsOf(instruction.type) != 1)
      return {};
    return {{values_[instruction[ir::kComposite]].part(instruction[ir::kExtractIndex])}};
  }
  Bounds joined;
  if (instruction.Is(Op::OpCompositeInsert)) {
    joined = values_[instruction[ir::kInsertedInto]];
    joined.parts.resize(PartsOf(instruction.type));
    joined.parts.at(instruction[ir::kInsertIndex]) = values_[instruction[ir::kInserted]].part();
    return joined;
  }
  for (const ir::Operand& operand : instruction.operands) {
    for (std::size_t i = 0; operand.is_id && i < PartsOf(module_->Def(operand.word).type); ++i)
      joined.parts.push_back(values_[operand.word].part(i));
  }
  if (!instruction.Is(Op::OpVectorShuffle)) return joined;
  Bounds chosen;
  for (const ir::Operand& index : instruction.operands.subspan(ir::kFirstComponent))
    chosen.parts.push_back(joined.part(index.word));
  return chosen;
}

Bounds IntervalMachine::ShapeTensor(const Instruction& instruction) const {
  const auto numbers = instruction.operands.subspan(ir::kFirstIndex);
  Bounds layout = values_[instruction[ir::kBase]];
  if (numbers.size() > kTensorRank) return {};
  if (instruction.Is(Op::OpTensorLayoutSetStrideNV)) {
    layout.parts.resize(2 * kTensorRank);
    for (std::size_t i = 0; i < numbers.size(); ++i)
      layout.parts[kTensorRank + i] = Number(numbers[i].word);
    return layout;
  }
  layout.parts.assign(2 * kTensorRank, kZero);
  Interval stride = Single(1);
  for (std::size_t i = numbers.size(); i-- > 0;) {
    layout.parts[i] = Number(numbers[i].word);
    layout.parts[kTensorRank + i] = stride;
    stride = Product(stride, layout.parts[i]);
  }
  return layout;
}

Bounds IntervalMachine::Descend(Bounds pointer, ir::Id type,
                                std::span<const ir::Operand> indices) const {
  if (pointer.root == 0 || indices.empty()) return pointer;
  Interval& at = pointer.parts.at(0);
  if (!HasBytes(StorageOf(pointer))) {
    const bool is_component = at == kWholeVariable && module_->Def(type).Is(Op::OpTypeVector);
    at = is_component ? Number(indices.front().word) : Interval();
    return pointer;
  }
  for (const ir::Operand& operand : indices) {
    const Instruction& whole = module_->Def(type);
    Interval index = Number(operand.word, /*is_signed=*/true);
    if (whole.Is(Op::OpTypeStruct)) {
      const auto member = static_cast<std::uint32_t>(index.low);
      const auto offset = module_.Decoration(type, spv::Decoration::Offset, member);
      const bool is_plain =
          offset && !module_.Decoration(type, spv::Decoration::MatrixStride, member);
      at = is_plain ? Sum(at, Single(*offset)) : Interval();
      type = whole[std::size_t{member}];
      continue;
    }
    // What lies before the start is out of bounds, and a guard that we cannot see keeps it away.
    index =
        index.high < 0 ? Interval() : Interval{std::max<std::int64_t>(index.low, 0), index.high};
    // An array of descriptors has no stride.
    const std::uint64_t stride =
        whole.Is(Op::OpTypeVector)
            ? BytesOf(whole[ir::kElement])
            : module_.Decoration(type, spv::Decoration::ArrayStride).value_or(0);
    at = Sum(at, Product(index, Single(stride)));
    type = whole[ir::kElement];
  }
  return pointer;
}

Bounds IntervalMachine::Load(const Bounds& pointer, ir::Id type, const Knowledge& known) {
  const Interval at = pointer.part();
  Touch(pointer, Single(BytesOf(type)), /*is_read=*/true);
  if (!at.is_single()) return {};
  if (StorageOf(pointer) == StorageClass::PushConstant) {
    const std::uint32_t width = WidthOf(type);
    Bounds value;
    if (width < 8 || at.low + BytesOf(type) > facts_.push_constants.size()) return value;
    for (std::size_t i = 0; i < PartsOf(type); ++i) {
      const std::uint8_t* bytes = &facts_.push_constants[at.low + i * width / 8];
      value.parts.push_back(Exactly(ReadBits(ir::IntegerType(width, false), bytes), width));
    }
    return value;
  }
  const auto found = known.find(pointer.root);
  if (found == known.end()) return {};
  return at == kWholeVariable ? found->second : Bounds{{found->second.part(at.low)}};
}

void IntervalMachine::Store(const Bounds& pointer, ir::Id value, Knowledge& known) {
  const Bounds& stored = values_[value];
  LetEscape(stored, known);
  Touch(pointer, Single(BytesOf(module_->Def(value).type)), /*is_read=*/false);
  const StorageClass storage = StorageOf(pointer);
  if (storage != StorageClass::Function && storage != StorageClass::Private) return;
  const Interval at = pointer.part();
  const bool is_followed = stored.root == 0 && !stored.parts.empty() && at.is_single();
  if (is_followed && at == kWholeVariable) {
    known[pointer.root] = stored;
    return;
  }
  const std::size_t size = PartsOf(module_->TypeOf(pointer.root)[ir::kPointee]);
  if (is_followed && std::cmp_less(at.low, size)) {
    known[pointer.root].parts.resize(size);
    known[pointer.root].parts[at.low] = stored.part();
  } else {
    known.erase(pointer.root);
  }
}

Interval IntervalMachine::TileBytes(const Instruction& access, const Instruction& matrix,
                                    std::size_t layout) const {
  const Instruction& pointer_type = module_->TypeOf(access[ir::kPointer]);
  const Interval order = Number(access[layout]);
  if (!pointer_type.Is(Op::OpTypePointer) || access.operands.size() <= layout + 1 ||
      !order.is_single() || order.low > 1)
    return {};
  Interval lines = Number(matrix[ir::kRows]), length = Number(matrix[ir::kColumns]);
  if (order != kZero) std::swap(lines, length);
  const Interval pitch = Product(Number(access[layout + 1]),
                                 Single(std::bit_ceil(BytesOf(pointer_type[ir::kPointee]))));
  return Sum(Product(Sum(lines, {-1, -1}), pitch),
             Product(length, Single(BytesOf(matrix[ir::kComponent]))));
}

// A coordinate outside the tensor is clamped, dropped or undefined.
Interval IntervalMachine::TensorBytes(const Instruction& access) const {
  // A function that decodes gets an address, and may go anywhere from it.
  const auto is_function = [&](const ir::Operand& each) {
    return each.is_id && module_->Def(each.word).Is(Op::OpFunction);
  };
  if (std::ranges::any_of(access.operands, is_function)) return {};
  const Bounds& layout = values_[access[ir::kTensorLayout]];
  Interval elements = Single(1);
  for (std::size_t i = 0; i < kTensorRank; ++i) {
    if (layout.part(i) != kZero)
      elements =
          Sum(elements, Product(Sum(layout.part(i), {-1, -1}), layout.part(kTensorRank + i)));
  }
  return Product(elements,
                 Single(BytesOf(module_->TypeOf(access[ir::kTensorObject])[ir::kComponent])));
}

void IntervalMachine::Touch(const Bounds& pointer, Interval bytes, bool is_read) {
  if (!IsBuffer(StorageOf(pointer))) return;
  Reach& reach =
      reach_[{module_.Decoration(pointer.root, spv::Decoration::DescriptorSet).value_or(0),
              module_.Decoration(pointer.root, spv::Decoration::Binding).value_or(0)}];
  const Interval end = Sum(pointer.part(), bytes);
  reach.begin = std::min<std::uint64_t>(reach.begin, end.is_any() ? 0 : pointer.part().low);
  reach.end = std::max<std::uint64_t>(reach.end, end.is_any() ? Reach::kUnbounded : end.high);
  reach.is_read |= is_read;
}

}  // namespace coopt::reflect
