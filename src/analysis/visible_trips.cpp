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
  Opacity(const ir::Module& module, const Cfg& cfg) : module_(module), cfg_(cfg) {}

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
        return test.Is(Op::OpLoad) || test.Is(Op::OpFunctionCall) ||
               BehaviorOf(module_, test) == Behavior::kTangled;
    }
  }

 private:
  static bool OfAllEdges(const Instruction& phi, const auto& holds) {
    for (std::size_t edge = 0; edge < ir::EdgeCount(phi); ++edge) {
      if (!holds(phi[ir::PhiValue(edge)])) return false;
    }
    return true;
  }

  bool OfValue(Id id) {
    const Instruction& value = module_.Def(id);
    if (++visits_ > kMaxVisits || value.block == nullptr || IsNarrow(value)) return false;
    if (const auto read = BuiltInOf(module_, value)) {
      return read->built_in == spv::BuiltIn::WorkgroupId ||
             read->built_in == spv::BuiltIn::NumWorkgroups ||
             read->built_in == spv::BuiltIn::GlobalInvocationId;
    }
    switch (value.opcode) {
      case Op::OpLoad:
        return IsGivenByDispatch(value);
      case Op::OpIAdd:
      case Op::OpIMul:
        return OfValue(value[ir::kLeft]) || OfValue(value[ir::kRight]);
      case Op::OpISub:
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

  // A driver sees through variables of the invocation's own.
  bool IsGivenByDispatch(const Instruction& load) const {
    const spv::StorageClass storage = ir::StorageOf(module_.TypeOf(load[ir::kPointer]));
    return storage != spv::StorageClass::Function && storage != spv::StorageClass::Private;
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

  const ir::Module& module_;
  const Cfg& cfg_;
  int visits_ = 0;
};

// Mesa guesses that a counter which indexes an array runs through all of it.
std::uint64_t LongestArrayIndexedByCounter(const ir::Module& module, const Cfg& cfg,
                                           const Loop& loop, std::uint64_t most) {
  std::uint64_t longest = 1;
  for (const Instruction* access : cfg.instructions(loop.span)) {
    if (!access->Is(Op::OpLoad) && !access->Is(Op::OpStore)) continue;
    const Instruction& chain = module.Def((*access)[ir::kPointer]);
    if (!chain.Is(Op::OpAccessChain) && !chain.Is(Op::OpInBoundsAccessChain)) continue;
    const Instruction* type = &module.Def(module.TypeOf(chain[ir::kBase])[ir::kPointee]);
    for (const ir::Operand& index : chain.operands.subspan(ir::kFirstIndex)) {
      if (type->Is(Op::OpTypeArray) && RecurrenceOf(loop, module.Def(index.word)))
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
  const auto is_opaque = [&](const LoopShape::Test& test) {
    return Opacity(module, cfg).OfTest(test.condition(), test.stays_if);
  };
  // One test is enough to bound a loop.
  if (!std::ranges::all_of(ShapeOf(cfg, loop).tests, is_opaque))
    return MostTripsTo(analyses, loop, *loop.latch, most).value_or(most);
  return static_cast<std::uint32_t>(LongestArrayIndexedByCounter(module, cfg, loop, most));
}

}  // namespace coopt::analysis
