// Rewrites that change rounding, and so run only under --fast-math. With `inv` a loop invariant:
//
//   x / inv          becomes  x * (1 / inv)
//   (a - inv) * c    becomes  a * c - inv * c      which fuses into one multiply-add
//
// The invariant part is computed ahead of the outermost loop that allows it. It needs no guard:
// float arithmetic cannot fault. The two sides are equal in the real numbers, which is all that the
// flag asks for, and an instruction whose decorations or defaults forbid that is left alone.

#include "passes/passes.hpp"
#include "passes/support/preheader.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

using Mode = spv::FPFastMathModeMask;

constexpr Reason kReciprocal{
    "reciprocal-hoisted", "replaced this division by a multiplication with a hoisted reciprocal"};
constexpr Reason kDistributed{
    "product-hoisted",
    "distributed this product over a subtraction, and hoisted the invariant half"};
constexpr Reason kForbidden{"forbidden-by-decoration",
                            "NoContraction or the fast-math mode forbids rearranging this"};
constexpr Reason kNeedsFlag{
    "needs-fast-math",
    "part of this could leave the loop, but that changes rounding; --fast-math allows it"};

constexpr std::uint32_t kUnrestricted = ~std::uint32_t{0};
constexpr int kMaxInvariantDepth = 8;

struct Rewrite {
  Instruction* instruction;  // The division, or the product.
  const Instruction* difference = nullptr;
  Id varying = 0;
  Id invariant = 0;
  Id factor = 0;
  std::uint32_t mode = kUnrestricted;  // For the new instructions.
};

const Instruction& ScalarTypeOf(const ir::Module& module, Id type) {
  const Instruction& whole = module.Def(type);
  return whole.Is(Op::OpTypeFloat) ? whole : module.Def(whole[ir::kElement]);
}

Id One(ir::Module& module, Id type) {
  const Instruction& scalar = ScalarTypeOf(module, type);
  const std::uint64_t wide_bits = scalar[ir::kWidth] == 32 ? 0x3F800000 : 0x3FF0000000000000;
  const Id one = ir::Constant(module, scalar.result, scalar[ir::kWidth] == 16 ? 0x3C00 : wide_bits);
  if (type == scalar.result) return one;
  const Instruction& whole = module.Def(type);
  const std::vector parts(ir::IsMatrix(whole) ? 1 : whole[ir::kSize], Ref(one));
  return module.AddGlobal(module.Create(Op::OpConstantComposite, type, module.NewId(), parts));
}

using RewritesByLoop = std::map<std::uint32_t, std::vector<Rewrite>>;

class FastMathPlanner {
 public:
  FastMathPlanner(Context& context, FunctionAnalyses& analyses)
      : context_(context), analyses_(analyses), module_(analyses.module()), cfg_(analyses.cfg()) {}

  RewritesByLoop Plan() {
    RewritesByLoop by_loop;
    for (Instruction* instruction : cfg_.instructions()) {
      std::optional<Rewrite> rewrite = Match(*instruction);
      const Loop* loop = rewrite ? OutermostLoopFor(*rewrite) : nullptr;
      if (loop == nullptr) continue;
      if (!IsAllowed(*rewrite)) {
        if (context_.options().fast_math) context_.Missed(kForbidden, instruction);
      } else if (!context_.options().fast_math) {
        context_.Missed(kNeedsFlag, instruction);
      } else if (context_.Permit(rewrite->difference != nullptr ? kDistributed : kReciprocal,
                                 instruction)) {
        by_loop[loop->index].push_back(*rewrite);
      }
    }
    return by_loop;
  }

 private:
  bool IsConstant(Id id) const {
    const Instruction& value = module_.Def(id);
    return value.block == nullptr && !value.Is(Op::OpFunctionParameter) && !value.Is(Op::OpUndef);
  }

  std::optional<Rewrite> Match(Instruction& instruction) {
    if (instruction.Is(Op::OpFDiv) && !IsConstant(instruction[ir::kRight])) {
      return Rewrite{&instruction, nullptr, instruction[ir::kLeft], instruction[ir::kRight]};
    }
    if (!instruction.Is(Op::OpFMul) && !instruction.Is(Op::OpMatrixTimesScalar) &&
        !instruction.Is(Op::OpVectorTimesScalar)) {
      return std::nullopt;
    }
    const std::size_t factor =
        instruction.Is(Op::OpFMul) && IsConstant(instruction[ir::kLeft]) ? ir::kLeft : ir::kRight;
    const Instruction& difference = module_.Def(instruction[ir::OtherSide(factor)]);
    if (!IsConstant(instruction[factor]) || !difference.Is(Op::OpFSub) || !HasOneUse(difference)) {
      return std::nullopt;
    }
    return Rewrite{&instruction, &difference, difference[ir::kLeft], difference[ir::kRight],
                   instruction[factor]};
  }

  bool HasOneUse(const Instruction& value) {
    if (uses_.empty()) {
      uses_.resize(cfg_.instructions().size());
      for (const Instruction* user : cfg_.instructions()) {
        if (analysis::BehaviorOf(module_, *user) == analysis::Behavior::kDebug) continue;
        for (const ir::Operand& operand : user->operands) {
          if (operand.is_id && cfg_.Holds(module_.Def(operand.word))) {
            ++uses_[module_.Def(operand.word).position];
          }
        }
      }
    }
    return uses_[value.position] == 1;
  }

  const Loop* OutermostLoopFor(const Rewrite& rewrite) {
    const Loop* innermost = analysis::RepeatingLoopOf(cfg_, *rewrite.instruction->block);
    // A wholly invariant expression is for the driver, or for hoisting, to move as it is.
    if (innermost == nullptr || IsSafeAhead(rewrite.varying, *innermost, 0)) return nullptr;
    const Instruction& type = module_.Def(rewrite.instruction->type);
    const Loop* found = nullptr;
    for (const Loop* loop = innermost; loop != nullptr && IsSafeAhead(rewrite.invariant, *loop, 0);
         loop = loop->outer_loop) {
      if (loop->entry != nullptr &&
          (!ir::IsMatrix(type) ||
           analyses_.uniformity().OfExit(*loop->entry) >= analysis::MatrixScope(module_, type))) {
        found = loop;
      }
    }
    return found;
  }

  // Whether the value is invariant, and computing it ahead of the loop could do no harm.
  bool IsSafeAhead(Id id, const Loop& loop, int depth) {
    Instruction& value = module_.Def(id);
    if (!loop.Contains(value)) return true;
    if (depth == kMaxInvariantDepth) return false;
    switch (value.opcode) {
      case Op::OpLoad: {
        const Access load = *analysis::ViewAccess(module_, value);
        if (load.is_volatile() ||
            ir::StorageOf(module_.TypeOf(load.pointer)) != spv::StorageClass::PushConstant) {
          return false;
        }
        break;
      }
      case Op::OpAccessChain:
        // A specialization constant may be out of range where the loop does not get this far.
        if (!std::ranges::all_of(value.operands.subspan(ir::kFirstIndex), [&](auto index) {
              return ir::ConstantValue(module_, index.word).has_value();
            })) {
          return false;
        }
        break;
      case Op::OpCompositeConstruct:
        // The scalar of a fill must be uniform wherever it is made.
        if (ir::YieldsMatrix(module_, value) &&
            analyses_.uniformity().OfValue(value[ir::kSource]) <
                analysis::MatrixScope(module_, module_.Def(value.type))) {
          return false;
        }
        break;
      case Op::OpFAdd:
      case Op::OpFSub:
      case Op::OpFMul:
      case Op::OpFNegate:
      case Op::OpFConvert:
      case Op::OpConvertUToF:
      case Op::OpConvertSToF:
        break;
      default:
        return false;
    }
    return std::ranges::all_of(value.operands, [&](const ir::Operand& operand) {
      return !operand.is_id || IsSafeAhead(operand.word, loop, depth + 1);
    });
  }

  // What its own decoration or the module's default allows.
  std::uint32_t ModeOf(const Instruction& instruction) const {
    if (module_.FindDecoration(instruction.result, spv::Decoration::NoContraction) != nullptr)
      return 0;
    if (const auto* own =
            module_.FindDecoration(instruction.result, spv::Decoration::FPFastMathMode)) {
      return (*own)[ir::kDecorationValue];
    }
    std::uint32_t mode = kUnrestricted;
    bool has_defaults = false;
    bool is_covered = false;
    for (const Instruction* setting : module_.preamble) {
      if (!setting->Is(Op::OpExecutionModeId) ||
          spv::ExecutionMode{(*setting)[ir::kMode]} != spv::ExecutionMode::FPFastMathDefault) {
        continue;
      }
      has_defaults = true;
      // The defaults are not defined for matrices, so they allow nothing there.
      if (!ir::YieldsMatrix(module_, instruction) &&
          (*setting)[ir::kFirstModeValue] == ScalarTypeOf(module_, instruction.type).result) {
        is_covered = true;
        mode &= static_cast<std::uint32_t>(
            ir::ConstantValue(module_, (*setting)[ir::kSecondModeValue]).value_or(0));
      }
    }
    return has_defaults && !is_covered ? 0 : mode;
  }

  bool IsAllowed(Rewrite& rewrite) const {
    rewrite.mode = ModeOf(*rewrite.instruction);
    if (rewrite.difference != nullptr) rewrite.mode &= ModeOf(*rewrite.difference);
    const Mode needed = rewrite.difference != nullptr ? Mode::AllowTransform : Mode::AllowRecip;
    return (rewrite.mode & static_cast<unsigned>(needed | Mode::Fast)) != 0;
  }

  Context& context_;
  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const analysis::Cfg& cfg_;
  std::vector<std::uint32_t> uses_;
};

RewritesByLoop PlanFastMath(Context& context, FunctionAnalyses& analyses) {
  return FastMathPlanner(context, analyses).Plan();
}

Id EmitArithmetic(ir::Module& module, ir::Builder builder, Op opcode, const Rewrite& rewrite,
                  Id left, Id right) {
  const Id result = builder.Value(opcode, rewrite.instruction->type, {Ref(left), Ref(right)});
  module.Def(result).line = rewrite.instruction->line;
  if (rewrite.mode != kUnrestricted) {
    module.AddAnnotation(module.Create(
        Op::OpDecorate, 0, 0,
        {Ref(result), Literal(spv::Decoration::FPFastMathMode), Literal(rewrite.mode)}));
  }
  return result;
}

Id HoistInvariantPart(ir::Module& module, Preheader& preheader, const Rewrite& rewrite) {
  const Id invariant = preheader.Compute(rewrite.invariant);
  const Instruction& original = *rewrite.instruction;
  if (rewrite.difference != nullptr) {
    return EmitArithmetic(module, preheader.Here(), original.opcode, rewrite, invariant,
                          rewrite.factor);
  }
  return EmitArithmetic(module, preheader.Here(), Op::OpFDiv, rewrite, One(module, original.type),
                        invariant);
}

void UseInvariantPart(ir::Module& module, const Rewrite& rewrite, Id hoisted) {
  Instruction& original = *rewrite.instruction;
  const auto emit = [&](Op opcode, Id left, Id right) {
    return EmitArithmetic(module, ir::Builder::Before(module, original), opcode, rewrite, left,
                          right);
  };
  if (rewrite.difference == nullptr) {
    ir::Replace(original, emit(Op::OpFMul, rewrite.varying, hoisted));
  } else {
    const Id product = emit(original.opcode, rewrite.varying, rewrite.factor);
    ir::Replace(original, emit(Op::OpFSub, product, hoisted));
  }
}

void Rearrange(FunctionAnalyses& analyses, const RewritesByLoop& plan) {
  for (const auto& [index, rewrites] : plan) {
    Preheader preheader(analyses, analyses.cfg().constructs()[index]);
    std::map<std::array<Id, 3>, Id> hoisted;
    for (const Rewrite& rewrite : rewrites) {
      Id& value = hoisted[{rewrite.invariant, rewrite.factor, rewrite.mode}];
      if (value == 0) value = HoistInvariantPart(analyses.module(), preheader, rewrite);
      UseInvariantPart(analyses.module(), rewrite, value);
    }
  }
}

}  // namespace

void ApplyFastMath(FunctionSteps& steps) {
  const Options& options = steps.context().options();
  if (options.fast_math || options.remarks) steps.Run(Step{"fast math", PlanFastMath, Rearrange});
}

}  // namespace coopt::passes
