// Fixes the specialization constants that the user gave, and folds the constant expressions and
// merges the types that follow from them. All other constants stay overridable.
//
//   %n = OpSpecConstant %uint 4  ; SpecId 0         %n = OpConstant %uint 16
//   %m = OpSpecConstantOp IMul %n %two              %m = OpConstant %uint 32
//
// This is what a driver does when it creates the pipeline with those values. Only integers and
// booleans are folded, and only where SPIR-V defines the result.

#include <unordered_set>

#include "passes/passes.hpp"
#include "passes/specialize/specialized_sizes.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"
#include "src/ir/number_text.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kFixed{"constant-fixed", "fixed this specialization constant"};
constexpr Reason kUnknownId{"unknown-spec-id", "the module has no specialization constant with id"};

bool IsFixedConstant(const Instruction& instruction) {
  return instruction.opcode >= Op::OpConstantTrue && instruction.opcode <= Op::OpConstantNull;
}

// Aggregates and pointers may be declared twice, and their decorations may differ.
bool MustBeUnique(const Instruction& type) {
  return type.Is(Op::OpTypeCooperativeMatrixKHR) || type.Is(Op::OpTypeCooperativeMatrixNV) ||
         type.Is(Op::OpTypeTensorLayoutNV) || type.Is(Op::OpTypeTensorViewNV) ||
         type.Is(Op::OpTypeCooperativeVectorNV) || type.Is(Op::OpTypeFunction);
}

struct SameContents {
  std::size_t operator()(const Instruction* global) const {
    std::size_t hash = global->type;
    for (const ir::Operand& operand : global->operands) hash = hash * 0x9E3779B1 + operand.word;
    return hash;
  }
  bool operator()(const Instruction* a, const Instruction* b) const {
    return a->opcode == b->opcode && a->type == b->type &&
           std::ranges::equal(a->operands, b->operands, {}, &ir::Operand::word, &ir::Operand::word);
  }
};

struct GivenValue {
  Instruction* spec_id;  // The decoration.
  std::uint64_t bits;
};

std::uint64_t BitsOf(std::uint32_t id, const SpecValue& value, const Instruction& type) {
  const auto* text = std::get_if<std::string>(&value);
  const std::optional<ir::Scalar> scalar = ir::ScalarOf(type);
  const std::string name = "specialization constant " + std::to_string(id);
  if (!scalar) throw BadSpecialization(name + " is of a type that is not supported");
  const std::optional<std::uint64_t> bits =
      text != nullptr ? ir::ParseNumber(*scalar, *text)
                      : ir::FitBits(*scalar, std::get<std::uint64_t>(value));
  if (bits) return *bits;
  throw BadSpecialization(
      name + " is " + ir::DescribeScalar(*scalar) + ", which cannot hold '" +
      (text != nullptr ? *text : std::to_string(std::get<std::uint64_t>(value))) + "'");
}

std::vector<GivenValue> FindGivenValues(Context& context) {
  const ir::Module& module = context.module();
  const auto& given = context.options().specializations;
  auto unused = given;
  std::vector<GivenValue> plan;
  for (Instruction* annotation : module.annotations) {
    if (annotation->removed || !annotation->Is(Op::OpDecorate) ||
        spv::Decoration{(*annotation)[ir::kDecoration]} != spv::Decoration::SpecId) {
      continue;
    }
    const auto value = given.find((*annotation)[ir::kDecorationValue]);
    if (value == given.end()) continue;
    const Instruction& constant = module.Def((*annotation)[ir::kTarget]);
    context.Applied(kFixed, &constant);
    plan.push_back({annotation, BitsOf(value->first, value->second, module.Def(constant.type))});
    unused.erase(value->first);
  }
  for (const auto& [id, value] : unused) context.Missed(kUnknownId, std::to_string(id), nullptr);
  return plan;
}

class Specializer {
 public:
  explicit Specializer(ir::Module& module) : module_(module) {}

  // Throws BadSpecialization if what follows from the values is meaningless.
  void Apply(std::span<const GivenValue> plan) {
    for (const auto [spec_id, bits] : plan) {
      SetValue(module_.Def((*spec_id)[ir::kTarget]), bits);
      spec_id->removed = true;
    }
    for (Instruction* global : module_.globals) {
      Update(*global);
      Fold(*global);
      sizes_.Check(*global);
      MergeWithEarlier(*global);
    }
    UpdateUsers();
  }

 private:
  void SetValue(Instruction& constant, std::uint64_t bits) {
    const Instruction& type = module_.Def(constant.type);
    sizes_.MarkFixed(constant.result);
    if (type.Is(Op::OpTypeBool)) {
      ir::Rewrite(module_, constant, bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse, {});
    } else {
      constant.opcode = Op::OpConstant;
      module_.SetOperands(constant, ir::EncodeNumber(type, bits));
    }
  }

  void Update(Instruction& instruction) {
    if (instruction.type != 0) instruction.type = ir::Resolve(module_, instruction.type);
    ir::ResolveOperands(module_, instruction);
  }

  void Fold(Instruction& global) {
    const auto is_fixed = [&](const ir::Operand& part) {
      return IsFixedConstant(module_.Def(part.word));
    };
    if (global.Is(Op::OpSpecConstantComposite) && std::ranges::all_of(global.operands, is_fixed)) {
      global.opcode = Op::OpConstantComposite;
    }
    if (!global.Is(Op::OpSpecConstantOp)) return;

    std::optional<std::uint64_t> value =
        ir::EvaluateWith(module_, global, [&](Id id) { return ir::ConstantValue(module_, id); });
    const auto [opcode, operands] = ir::OperationOf(global);
    if (opcode == Op::OpCompositeExtract && operands.size() == ir::kExtractIndex + 1) {
      const Instruction& whole = module_.Def(operands[ir::kComposite].word);
      if ((whole.Is(Op::OpConstantComposite) || whole.Is(Op::OpSpecConstantComposite)) &&
          !ir::IsMatrix(module_.Def(whole.type))) {
        if (operands[ir::kExtractIndex].word >= whole.operands.size()) {
          throw BadSpecialization("the specialization constant %" + std::to_string(global.result) +
                                  " takes element " +
                                  std::to_string(operands[ir::kExtractIndex].word) +
                                  " of a list of " + std::to_string(whole.operands.size()));
        }
        value = ir::ConstantValue(module_, whole[operands[ir::kExtractIndex].word]);
      }
    }
    if (value) SetValue(global, *value);
  }

  // Two matrix types whose sizes became equal are one type, and must be declared once.
  void MergeWithEarlier(Instruction& global) {
    const bool is_scalar = global.Is(Op::OpConstant) || global.Is(Op::OpConstantTrue) ||
                           global.Is(Op::OpConstantFalse);
    const bool is_decorated = std::ranges::any_of(
        module_.Decorations(global.result), [](const Instruction* each) { return !each->removed; });
    if (!MustBeUnique(global) && (!is_scalar || is_decorated)) return;
    const auto [first, is_new] = earlier_.insert(&global);
    if (is_new) return;
    ir::Replace(global, (*first)->result);
    if (sizes_.IsAffected(global.result)) sizes_.MarkFixed((*first)->result);
  }

  void UpdateUsers() {
    for (Instruction* instruction : module_.preamble) {
      if (instruction->Is(Op::OpExecutionModeId)) Update(*instruction);
    }
    for (Instruction* annotation : module_.annotations) {
      for (ir::Operand& operand : annotation->operands.subspan(ir::kDecoration)) {
        if (operand.is_id) operand.word = ir::Resolve(module_, operand.word);
      }
    }
    // Debug information may refer ahead, so the globals need a second look.
    for (Instruction* instruction : module_.globals) Update(*instruction);
    for (Instruction* instruction : module_.epilogue) Update(*instruction);
    for (const ir::Function& function : module_.functions) {
      for (Instruction* instruction : function.prologue) Update(*instruction);
      for (const Block* block : function.all_blocks()) {
        for (Instruction* instruction : block->instructions) Update(*instruction);
      }
    }
  }

  ir::Module& module_;
  SpecializedSizes sizes_{module_};
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_set<const Instruction*, SameContents, SameContents> earlier_{&arena_};
};

void FixConstants(ir::Module& module, std::span<const GivenValue> plan) {
  Specializer(module).Apply(plan);
}

}  // namespace

void Specialize(ModuleSteps& steps) {
  steps.Run(Step{"specialize", FindGivenValues, FixConstants});
}

}  // namespace coopt::passes
