#include "src/analysis/visible_trips.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include "src/analysis/built_ins.hpp"
#include "src/analysis/trip_bounds.hpp"
#include "src/ir/constants.hpp"

namespace coopt::analysis {
namespace {

// Bounds the recursion and the time. What lies beyond counts as visible.
constexpr int kMaxVisits = 256;

// Tells the values on which no compiler can put a bound. It lists what is sure to hide one, since
// masks, remainders, clamps, narrow types and most built-ins all give one away.
class Opacity {
 public:
  explicit Opacity(FunctionAnalyses& analyses)
      : analyses_(analyses), module_(analyses.module()), cfg_(analyses.cfg()) {}

  // Of a test that keeps the loop going if it has this outcome.
  bool OfTest(Id condition, bool outcome) {
    if (++visits_ > kMaxVisits) return false;
    const Instruction& test = module_.Def(condition);
    if (const auto comparison = ComparisonOf(module_, condition, outcome))
      return OfValue(comparison->right);
    const auto holds = [&](Id part) { return OfTest(part, outcome); };
    switch (test.opcode) {
      case Op::OpLogicalNot:
        return OfTest(test[ir::kSource], !outcome);
      case Op::OpLogicalAnd:
      case Op::OpLogicalOr:
        return holds(test[ir::kLeft]) && holds(test[ir::kRight]);
      case Op::OpPhi:
        return cfg_.HeadedBy(*test.block) == nullptr && OfAllEdges(test, holds);
      case Op::OpIEqual:
      case Op::OpINotEqual:
        return OfValue(test[ir::kLeft]) || OfValue(test[ir::kRight]);
      default:
        return false;
    }
  }

 private:
  static bool OfAllEdges(const Instruction& phi, const auto& holds) {
    for (std::size_t edge = 0; edge < ir::EdgeCount(phi); ++edge) {
      if (!holds(phi[ir::PhiValue(edge)])) return false;
    }
    return true;
  }

  // As a polynomial, since a driver cancels terms too.
  bool OfValue(Id id) {
    ValueNumbering& values = analyses_.values();
    return std::ranges::any_of(values.SumOf(values.Of(id)).terms,
                               [&](const Term& term) { return OfAtom(term.atom); });
  }

  // Any other factor may turn out to be 0.
  bool OfAtom(Number atom) {
    const ValueNumbering::Value& value = analyses_.values()[atom];
    if (value.source != nullptr && value.factors.empty()) return OfInstruction(*value.source);
    return std::ranges::all_of(value.factors, [&](Number factor) { return OfAtom(factor); });
  }

  bool OfInstruction(const Instruction& value) {
    if (++visits_ > kMaxVisits || value.block == nullptr || IsNarrow(value)) return false;
    if (const auto read = BuiltInOf(module_, value)) {
      return read->built_in == spv::BuiltIn::WorkgroupId ||
             read->built_in == spv::BuiltIn::NumWorkgroups ||
             read->built_in == spv::BuiltIn::GlobalInvocationId;
    }
    switch (value.opcode) {
      case Op::OpLoad:
        return IsGivenByDispatch(value);
      case Op::OpUDiv:
      case Op::OpSDiv:
      case Op::OpShiftLeftLogical:
      case Op::OpUConvert:
      case Op::OpSConvert:
      case Op::OpBitcast:
      case Op::OpCopyObject:
      case Op::OpCompositeExtract:
        return OfValue(value[ir::kSource]);
      case Op::OpShiftRightLogical:
      case Op::OpShiftRightArithmetic:
        return ir::ConstantValue(module_, value[ir::kRight]).value_or(0) < kWidestShift &&
               OfValue(value[ir::kLeft]);
      case Op::OpSelect:
        return OfValue(value[ir::kIfTrue]) && OfValue(value[ir::kIfFalse]);
      case Op::OpPhi:
        return OfPhi(value);
      case Op::OpExtInst:
        return module_.SetOf(value) == ir::InstructionSet::kGlsl && OfExtended(value);
      default:
        return false;
    }
  }

  bool IsNarrow(const Instruction& value) const {
    const std::uint32_t width = ir::IntegerWidth(module_.Def(value.type));
    return width != 0 && width < 32;
  }

  // A driver sees through what the shader itself has stored.
  bool IsGivenByDispatch(const Instruction& load) const {
    const spv::StorageClass storage = ir::StorageOf(module_.TypeOf(load[ir::kPointer]));
    if (storage == spv::StorageClass::PhysicalStorageBuffer) return true;
    return storage != spv::StorageClass::Private &&
           analyses_.effects().ReadsUnwrittenBinding(
               *ViewAccess(module_, module_.Def(load.result)));
  }

  bool OfPhi(const Instruction& phi) {
    const Loop* loop = cfg_.HeadedBy(*phi.block);
    if (loop == nullptr) return OfAllEdges(phi, [&](Id value) { return OfValue(value); });
    const auto recurrence = RecurrenceOf(*loop, phi);
    return recurrence && OfValue(recurrence->first);
  }

  bool OfExtended(const Instruction& call) {
    const std::uint32_t number = call[ir::kExtendedNumber];
    if (number == GLSLstd450UMin || number == GLSLstd450SMin)
      return OfValue(call[ir::kExtendedLeft]) && OfValue(call[ir::kExtendedRight]);
    return (number == GLSLstd450UMax || number == GLSLstd450SMax) &&
           (OfValue(call[ir::kExtendedLeft]) || OfValue(call[ir::kExtendedRight]));
  }

  static constexpr std::uint64_t kWidestShift = 12;

  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const Cfg& cfg_;
  int visits_ = 0;
};

// Those under a branch too, which a driver may fold away.
std::vector<LoopShape::Test> AllTestsOf(const ir::Module& module, const Cfg& cfg,
                                        const Loop& loop) {
  std::vector<LoopShape::Test> tests = ShapeOf(cfg, loop).tests;
  const Id merge = (*loop.header->merge())[ir::kMergeBlock];
  const auto leaves = [&](Id label) {
    const Instruction& end = *module.BlockOf(label).instructions.back();
    return label == merge || end.Is(Op::OpReturn) || end.Is(Op::OpReturnValue) ||
           (end.Is(Op::OpBranch) && end[ir::kBranchTarget] == merge);
  };
  for (const Instruction* branch : cfg.instructions(loop.span)) {
    if (!branch->Is(Op::OpBranchConditional)) continue;
    for (const bool stays_if : {false, true}) {
      if (leaves((*branch)[ir::Arm(!stays_if)])) tests.push_back({branch, stays_if});
    }
  }
  return tests;
}

// The largest constant that clamps or masks a value behind the condition. A driver goes by that,
// even where a guard around the loop shows a tighter bound.
std::uint64_t LargestClampBehind(const ir::Module& module, Id condition) {
  std::uint64_t largest = 0;
  std::vector<Id> seen = {condition};
  for (std::size_t next = 0; next < seen.size() && next < kMaxVisits; ++next) {
    const Instruction& value = module.Def(seen[next]);
    if (value.block == nullptr || value.type == 0 || value.Is(Op::OpLoad)) continue;
    const bool clamps = value.Is(Op::OpExtInst) || value.Is(Op::OpBitwiseAnd) ||
                        value.Is(Op::OpUMod) || value.Is(Op::OpSelect);
    for (const ir::Operand& operand : value.operands) {
      if (!operand.is_id || std::ranges::count(seen, operand.word) != 0) continue;
      const auto constant = ir::ConstantValue(module, operand.word);
      if (!constant) seen.push_back(operand.word);
      if (clamps) largest = std::max(largest, constant.value_or(0));
    }
  }
  return largest;
}

// Mesa guesses that a counter which indexes an array runs through all of it.
std::uint64_t LongestArrayIndexedByCounter(FunctionAnalyses& analyses, const Loop& loop,
                                           std::uint64_t most) {
  const ir::Module& module = analyses.module();
  ValueNumbering& values = analyses.values();
  const auto is_counter = [&](Id index) {
    const Instruction* source = values[values.Of(index)].source;
    return source != nullptr && RecurrenceOf(loop, *source);
  };
  std::uint64_t longest = 1;
  for (const Instruction* access : analyses.cfg().instructions(loop.span)) {
    if (!access->Is(Op::OpLoad) && !access->Is(Op::OpStore)) continue;
    const Instruction& chain = module.Def((*access)[ir::kPointer]);
    if (!chain.Is(Op::OpAccessChain) && !chain.Is(Op::OpInBoundsAccessChain)) continue;
    const Instruction* type = &module.Def(module.TypeOf(chain[ir::kBase])[ir::kPointee]);
    for (const ir::Operand& index : chain.operands.subspan(ir::kFirstIndex)) {
      if (type->Is(Op::OpTypeArray) && is_counter(index.word))
        longest = std::max(longest, ir::MemberCount(module, *type).value_or(most));
      const auto member = type->Is(Op::OpTypeStruct) ? ir::ConstantValue(module, index.word) : 0;
      type = &module.Def((*type)[static_cast<std::size_t>(member.value_or(0))]);
    }
  }
  return std::min(longest, most);
}

}  // namespace

std::uint32_t CopiesIfUnrolled(FunctionAnalyses& analyses, const Loop& loop, std::uint32_t most) {
  const ir::Module& module = analyses.module();
  const Cfg& cfg = analyses.cfg();
  if (const auto end = KnownEndOf(module, cfg, loop, most)) return end->whole_trips;
  bool is_bounded = false;  // One test is enough for that.
  std::uint64_t copies = 1;
  for (const LoopShape::Test& test : AllTestsOf(module, cfg, loop)) {
    if (Opacity(analyses).OfTest(test.condition(), test.stays_if)) continue;
    is_bounded = true;
    copies = std::max(copies, LargestClampBehind(module, test.condition()));
  }
  copies =
      std::max(copies, is_bounded ? MostTripsTo(analyses, loop, *loop.latch, most).value_or(most)
                                  : LongestArrayIndexedByCounter(analyses, loop, most));
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(copies, most));
}

}  // namespace coopt::analysis
