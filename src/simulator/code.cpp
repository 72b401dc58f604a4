#include "src/simulator/code.hpp"

#include <algorithm>
#include <ranges>

#include "src/ir/binary.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/source_line.hpp"
#include "src/simulator/numbers.hpp"
#include "src/simulator/values.hpp"

namespace coopt::simulator {
namespace {

using ir::Instruction;

constexpr std::uint64_t kMaxInvocations = 2048;
constexpr std::uint64_t kMaxWorkgroupCells = std::uint64_t{1} << 26;

// The reverse postorder of a search that goes to a header's merge first, then its continue target.
std::vector<const ir::Block*> InStructuredOrder(const ir::Module& module,
                                                const ir::Function& function) {
  std::vector<const ir::Block*> order;
  std::unordered_set<const ir::Block*> seen;
  std::vector<std::pair<const ir::Block*, bool>> pending;
  if (!function.blocks.empty()) pending.emplace_back(function.blocks.front(), false);
  const auto visit = [&](Id label) { pending.emplace_back(&module.BlockOf(label), false); };
  while (!pending.empty()) {
    const auto [block, is_finished] = pending.back();
    pending.pop_back();
    if (is_finished) order.push_back(block);
    if (!seen.insert(block).second) continue;
    pending.emplace_back(block, true);
    ir::ForEachTarget(block->terminator(), visit);
    if (const Instruction* merge = block->merge()) {
      if (merge->Is(Op::OpLoopMerge)) visit((*merge)[ir::kContinueTarget]);
      visit((*merge)[ir::kMergeBlock]);
    }
  }
  std::ranges::reverse(order);
  return order;
}

bool IsVariable(const Instruction& instruction) {
  return instruction.Is(Op::OpVariable) || instruction.Is(Op::OpUntypedVariableKHR);
}

Step::Kind KindOf(const Step& step) {
  using enum spv::Op;
  const auto is_within = [&](Op first, Op last) {
    return step.opcode >= first && step.opcode <= last;
  };
  if (IsAtomic(step.opcode)) return Step::kAtomic;
  if (is_within(OpBranch, OpUnreachable)) return Step::kBranch;
  if (is_within(OpGroupNonUniformElect, OpGroupNonUniformQuadSwap)) return Step::kGroup;
  if (is_within(OpCreateTensorLayoutNV, OpTensorViewSetStrideNV)) return Step::kTensorSetup;
  if (step.Is(ir::kOpMatrixGetCoordinate)) return Step::kOnElements;
  if (step.involves_matrix && CalculationOf(step.opcode) != nullptr &&
      step[ir::kSource].type->use != step.result.type->use)
    return Step::kOnMatrices;
  // clang-format off
  switch (step.opcode) {
    case OpPhi: return Step::kPhi;
    case OpFunctionCall: return Step::kCall;
    case OpControlBarrier: case OpControlBarrierArriveINTEL: case OpControlBarrierWaitINTEL:
    case OpMemoryBarrier: return Step::kBarrier;
    case OpVariable: case OpLoad: case OpStore: case OpCopyMemory: case OpArrayLength: case OpUntypedArrayLengthKHR:
    case OpAccessChain: case OpInBoundsAccessChain: case OpPtrAccessChain: case OpInBoundsPtrAccessChain:
    case OpUntypedAccessChainKHR: case OpUntypedInBoundsAccessChainKHR: case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR: return Step::kAccess;
    case OpGroupNonUniformRotateKHR: return Step::kGroup;
    case OpTensorViewSetClipNV: case OpTensorLayoutSetBlockSizeNV: return Step::kTensorSetup;
    case OpCooperativeMatrixPerElementOpNV: return Step::kOnElements;
    case OpCooperativeMatrixLoadKHR: case OpCooperativeMatrixStoreKHR: case OpCooperativeMatrixMulAddKHR:
    case OpCooperativeMatrixLoadTensorNV: case OpCooperativeMatrixStoreTensorNV: case OpCooperativeMatrixReduceNV:
    case OpCooperativeMatrixConvertNV: case OpCooperativeMatrixTransposeNV: return Step::kOnMatrices;
    default: return Step::kValue;
  }
  // clang-format on
}

}  // namespace

class Code::Decoder {
 public:
  Decoder(Code& code, const reflect::PipelineSettings& pipeline)
      : code_(code), module_(*code.module_), pipeline_(pipeline) {}

  void Run() {
    // The size of a workgroup is a constant, and decides what an invocation holds of its matrices.
    const Id entry_point = FindEntryPoint();
    AddGlobals(entry_point, kMaxInvocations);
    if (code_.types_.has_workgroup_matrices()) AddGlobals(entry_point, code_.invocations());
    code_.returned = static_cast<std::uint32_t>(code_.first_registers.size());
    code_.first_registers.Grow(kMaxReturnedCells);
    code_.first_in_functions = Next();
    for (const ir::Function& function : module_.functions) AddFunction(function);
    for (Step& step : std::span(code_.steps).subspan(code_.first_in_functions)) {
      Resolve(step);
      RequireKnown(step);
    }
    code_.entry_point = code_.values_.at(entry_point).at;
  }

 private:
  void AddGlobals(Id entry_point, std::uint32_t invocations) {
    code_.types_.Restart(invocations);
    code_.values_.assign(module_.bound(), {0, &code_.types_[0]});
    code_.steps.assign(1, {});
    code_.variables.clear();
    code_.first_registers = {};
    for (const Instruction* global : module_.globals) AddGlobal(*global);
    ReadModes(entry_point);
  }

  void RequireKnown(Step& step) {
    if (step.obstacle != nullptr || step.kind != Step::kValue || step.Is(Op::OpFunctionParameter) ||
        Compute(step, code_.first_registers, {}))
      return;
    step.obstacle = !step.Is(Op::OpExtInst)
                        ? "this instruction is not simulated"
                        : code_.reasons_
                              .emplace_back(GlslNameOf(step[ir::kExtendedNumber].at) +
                                            " of GLSL.std.450 is not simulated")
                              .c_str();
  }

  bool DoesNothing(const Instruction& instruction) const {
    switch (instruction.opcode) {
      case Op::OpNop:
      case Op::OpLine:
      case Op::OpNoLine:
      case Op::OpLoopMerge:
      case Op::OpSelectionMerge:
      case Op::OpAssumeTrueKHR:
        return true;
      case Op::OpExtInst:
      case Op::OpExtInstWithForwardRefsKHR:
        return module_.SetOf(instruction) == ir::InstructionSet::kDebugInfo ||
               module_.SetOf(instruction) == ir::InstructionSet::kNonSemantic;
      default:
        return false;
    }
  }

  std::uint32_t Allocate(const Type& type) {
    const std::uint64_t first = code_.first_registers.size();
    const std::uint64_t cells = type.obstacle == nullptr ? type.cells : 0;
    if ((first + cells) * code_.subgroups() * code_.subgroup_size > kMaxWorkgroupCells) {
      throw Refusal("the values of one workgroup have more than 67,108,864 scalars");
    }
    code_.first_registers.Grow(cells);
    return static_cast<std::uint32_t>(first);
  }

  Step& Add(const Instruction& instruction) {
    const Type& type = code_.types_[instruction.type];
    Step& step = code_.steps.emplace_back(Step{.opcode = ir::OperationOf(instruction).opcode,
                                               .index = Next(),
                                               .source = &instruction,
                                               .result = {Allocate(type), &type}});
    if (instruction.result != 0) code_.values_[instruction.result] = step.result;
    if (IsVariable(instruction) && type.points_to_registers()) {
      if (type.element == nullptr) code_.Refuse(step, "untyped local variables are not simulated");
      code_.first_registers(step.result, 0).bits = Allocate(*type.element);
    }
    return step;
  }

  std::uint32_t Next() const { return static_cast<std::uint32_t>(code_.steps.size()); }

  void Resolve(Step& step) {
    const Instruction& source = *step.source;
    const auto consider = [&](const Type& type) {
      step.involves_matrix |= type.holds_matrix;
      step.spans_workgroup |= type.spans_workgroup;
      if (type.obstacle != nullptr) step.obstacle = type.obstacle;
    };
    consider(*step.result.type);
    for (const ir::Operand& operand : ir::OperationOf(source).operands) {
      step.operands.push_back(operand.is_id ? code_.values_.at(operand.word)
                                            : Value{operand.word, &code_.types_[0]});
      if (operand.is_id && module_.Def(operand.word).type != 0 &&
          !module_.Def(operand.word).Is(Op::OpFunction))
        consider(*step.operands.back().type);
    }
    step.involves_matrix &= !step.Is(Op::OpUndef) && !step.Is(Op::OpVariable);
    step.spans_workgroup &= step.involves_matrix;
    step.kind = KindOf(step);
    step.names_variable = step.kind == Step::kAccess && !step.Is(Op::OpVariable) &&
                          IsVariable(module_.Def(source[ir::kPointer])) &&
                          step[ir::kPointer].type->points_to_registers();
    const bool rounds = step.Is(Op::OpConstant) || step.Is(Op::OpSpecConstant) ||
                        CalculationOf(step.opcode) != nullptr;
    if ((step.result.type->is_fp4 && (rounds || step.Is(Op::OpBitcast))) ||
        (step.Is(Op::OpBitcast) && step[ir::kSource].type->is_fp4)) {
      step.obstacle = "fp4 is simulated only from OpBitcastExtractEXT to a wider float";
    }

    if (step.Is(Op::OpExtInst) && module_.SetOf(source) != ir::InstructionSet::kGlsl) {
      step.obstacle = "its instruction set is not simulated";
    }
    if (DecorationOf(module_, source.result, spv::Decoration::FPRoundingMode).value_or(0) != 0) {
      step.obstacle = "only rounding to nearest is simulated";
    }
    step.saturates = module_.FindDecoration(source.result, ir::kSaturatedToFloat8) != nullptr;
    if (step.obstacle == nullptr) FindLeaves(step);
  }

  static void FindLeaves(Step& step) {
    const Type* moved = nullptr;
    if (step.Is(Op::OpLoad)) moved = step.result.type;
    if (step.Is(Op::OpStore)) moved = step[ir::kStored].type;
    if (step.Is(Op::OpCopyMemory)) {
      moved = step[ir::kCopySource].type->element;
      step.obstacle = moved != nullptr ? moved->obstacle : "untyped copies are not simulated";
    }
    if (moved == nullptr || step.obstacle != nullptr) return;
    if (step.Is(Op::OpCopyMemory) || !step[ir::kPointer].type->points_to_registers()) {
      step.leaves = LeavesOf(*moved);
    }
    for (const Leaf& leaf : step.leaves) {
      if (!step.runs.empty() && step.runs.back().byte + step.runs.back().size == leaf.byte) {
        step.runs.back().size += leaf.size;
      } else {
        step.runs.push_back(leaf);
      }
    }
  }

  void AddGlobal(const Instruction& global) {
    if (DoesNothing(global)) return;
    if (global.type == 0) {
      code_.types_.Add(global);
      if (global.result != 0) code_.values_[global.result].type = &code_.types_[global.result];
      return;
    }
    Step& step = Add(global);
    Resolve(step);
    if (IsVariable(global)) {
      code_.variables.push_back(step.index);
    } else if (step.obstacle == nullptr && !SetScalarConstant(step) &&
               !Compute(step, code_.first_registers, Lanes::Only(0))) {
      code_.Refuse(step, "this kind of constant is not simulated");
    }
  }

  bool SetScalarConstant(const Step& step) {
    std::uint64_t bits = 0;
    if (step.Is(Op::OpConstantTrue) || step.Is(Op::OpSpecConstantTrue)) {
      bits = 1;
    } else if (step.Is(Op::OpConstant) || step.Is(Op::OpSpecConstant)) {
      bits = step[ir::kLowWord].at | std::uint64_t{step.MaskAt(ir::kHighWord)} << 32;
    } else if (!step.Is(Op::OpConstantFalse) && !step.Is(Op::OpSpecConstantFalse)) {
      return false;
    }
    const auto id = DecorationOf(module_, step.source->result, spv::Decoration::SpecId);
    if (id && pipeline_.spec.contains(*id)) bits = pipeline_.spec.at(*id);
    const Scalar type = step.result.type->scalar;
    code_.first_registers(step.result, 0).bits =
        type == Scalar::kBool ? bits != 0 : ir::Truncate(bits, 8 * SizeOf(type));
    return true;
  }

  void AddFunction(const ir::Function& function) {
    code_.values_[function.id()] = {Next(), &code_.types_[function.definition->type]};
    for (const Instruction* parameter : function.prologue) {
      if (parameter->Is(Op::OpFunctionParameter)) Add(*parameter);
    }
    std::vector<std::pair<std::uint32_t, Id>> open = {{0, 0}};  // Loops, with their merge blocks.
    for (const ir::Block* block : InStructuredOrder(module_, function)) {
      code_.values_[block->label].at = Next();
      if (block->label == open.back().second) open.pop_back();
      if (const Instruction* merge = block->merge();
          merge != nullptr && merge->Is(Op::OpLoopMerge)) {
        code_.loops.push_back({Next(), open.back().first});
        open.emplace_back(code_.loops.size() - 1, (*merge)[ir::kMergeBlock]);
      }
      for (const Instruction* instruction : block->instructions) {
        if (!DoesNothing(*instruction)) Add(*instruction).loop = open.back().first;
      }
    }
  }

  Id FindEntryPoint() const {
    std::vector<Id> found;
    for (const Instruction* entry : module_.preamble) {
      if (entry->Is(Op::OpEntryPoint) &&
          spv::ExecutionModel{(*entry)[ir::kExecutionModel]} == spv::ExecutionModel::GLCompute &&
          (pipeline_.entry_point.empty() || entry->Text(ir::kEntryName) == pipeline_.entry_point)) {
        found.push_back((*entry)[ir::kEntryFunction]);
      }
    }
    if (found.size() != 1) throw Refusal("name one compute entry point of the module");
    return found[0];
  }

  void ReadModes(Id entry_point) {
    using Mode = spv::ExecutionMode;
    std::array<std::uint64_t, 3> size = {1, 1, 1};
    for (const Instruction* mode : module_.preamble) {
      const bool has_ids = mode->Is(Op::OpExecutionModeId);
      if (!has_ids && !mode->Is(Op::OpExecutionMode)) continue;
      if ((*mode)[ir::kModeFunction] != entry_point) continue;
      const Mode name{(*mode)[ir::kMode]};
      if (name == Mode::RoundingModeRTZ || name == Mode::DenormFlushToZero) {
        throw Refusal("the modes RoundingModeRTZ and DenormFlushToZero are not simulated");
      }
      for (std::size_t i = 0; i < 3 && (name == Mode::LocalSize || name == Mode::LocalSizeId);
           ++i) {
        const std::uint32_t word = (*mode)[ir::kFirstModeValue + i];
        size[i] = has_ids ? code_.first_registers(code_.values_.at(word), 0).bits : word;
      }
    }
    for (const Id constant : module_.workgroup_sizes()) {
      for (std::size_t i = 0; i < 3 && !IsVariable(module_.Def(constant)); ++i) {
        size[i] = code_.first_registers(code_.values_[constant], 0, i).bits;
      }
    }
    if (std::ranges::min(size) == 0 || std::ranges::max(size) > kMaxInvocations ||
        size[0] * size[1] * size[2] > kMaxInvocations) {
      throw Refusal("a workgroup needs 1 to 2,048 invocations; check the constants");
    }
    std::ranges::copy(size, code_.local_size.begin());
  }

  Code& code_;
  const ir::Module& module_;
  const reflect::PipelineSettings& pipeline_;
};

Code::Code(std::span<const std::uint32_t> words, const reflect::PipelineSettings& pipeline)
    : subgroup_size(pipeline.subgroup_size),
      module_(ir::Read(words, SPV_ENV_UNIVERSAL_1_6)),
      types_(*module_, subgroup_size, [this](Id id) {
        const Cell size = first_registers(values_.at(id), 0);
        if (size.is_defined()) return size.bits;
        Refuse(steps[size.undefined_by], "a size is undefined; check the constants");
      }) {
  for (const Instruction* name : module_->names) {
    if (name->Is(Op::OpName)) names_[(*name)[ir::kTarget]] = name;
  }
  has_vulkan_memory_model = module_->memory_model() == spv::MemoryModel::Vulkan;
  Decoder(*this, pipeline).Run();
}

std::string Code::NameOf(Id id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? "" : found->second->Text(ir::kName);
}

Site Code::SiteOf(const Step& step) const {
  const Instruction& source = *step.source;
  Id id = source.result;
  if (id == 0 && !step.operands.empty() && step[ir::kPointer].type->bytes == sizeof(Cell::bits)) {
    id = source[ir::kPointer];
  }
  if (id == 0 && source.block != nullptr) id = source.block->label;
  auto [file, line] = ir::SourceLineOf(*module_, source);
  return {ir::NameOf(source.opcode), id, NameOf(id), std::move(file), line};
}

void Code::Refuse(const Step& step, const std::string& why) const {
  throw Refusal("cannot simulate " + Describe(SiteOf(step)) + ": " + why);
}

}  // namespace coopt::simulator
