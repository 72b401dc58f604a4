#include "src/analysis/opcodes.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <set>

namespace coopt::analysis {
namespace {

using ir::Op;
using Mask = spv::MemoryAccessMask;

struct Row {
  Behavior behavior;
  Op first;
  Op last = first;
};

// Runs of opcodes are closed ranges in the order of the specification.
constexpr Row kTable[] = {
    {Behavior::kPure, Op::OpAccessChain, Op::OpArrayLength},
    {Behavior::kPure, Op::OpInBoundsPtrAccessChain},
    {Behavior::kPure, Op::OpUntypedAccessChainKHR, Op::OpUntypedInBoundsAccessChainKHR},
    {Behavior::kPure, Op::OpUntypedPtrAccessChainKHR, Op::OpUntypedArrayLengthKHR},
    {Behavior::kPure, Op::OpVectorExtractDynamic, Op::OpTranspose},
    {Behavior::kPure, Op::OpConvertFToU, Op::OpBitcast},
    {Behavior::kPure, Op::OpSNegate, Op::OpSMulExtended},
    {Behavior::kPure, Op::OpAny, Op::OpFUnordGreaterThanEqual},
    {Behavior::kPure, Op::OpShiftRightLogical, Op::OpBitCount},
    {Behavior::kPure, Op::OpCopyLogical, Op::OpPtrDiff},
    {Behavior::kPure, Op::OpSDot, Op::OpSUDotAccSat},
    {Behavior::kPure, Op::OpCooperativeMatrixMulAddKHR, Op::OpCooperativeMatrixLengthKHR},
    {Behavior::kPure, Op::OpCompositeConstructReplicateEXT},
    {Behavior::kPure, Op::OpCooperativeMatrixConvertNV},
    {Behavior::kPure, Op::OpCooperativeMatrixTransposeNV},
    {Behavior::kPure, Op::OpCreateTensorLayoutNV, Op::OpTensorViewSetStrideNV},
    {Behavior::kPure, Op::OpTensorViewSetClipNV},
    {Behavior::kPure, Op::OpTensorLayoutSetBlockSizeNV},
    {Behavior::kPure, Op::OpExpectKHR},
    {Behavior::kPure, Op::OpSpecConstantOp},
    {Behavior::kPure, ir::kOpFma},
    {Behavior::kPure, ir::kOpFirstMixedDot, ir::kOpLastMixedDot},
    {Behavior::kPure, ir::kOpMatrixGetCoordinate},
    {Behavior::kPure, ir::kOpBitCastArray},
    {Behavior::kPure, ir::kOpMatrixFromArray, ir::kOpExtractSubArray},
    {Behavior::kPure, Op::OpUCountLeadingZerosINTEL, Op::OpUMul32x16INTEL},
    {Behavior::kPure, Op::OpConvertFToBF16INTEL, Op::OpConvertBF16ToFINTEL},
    {Behavior::kPure, Op::OpImageSparseTexelsResident},
    {Behavior::kValue, ir::kOpFreeze},
    {Behavior::kValue, Op::OpArithmeticFenceEXT},
    {Behavior::kValue, Op::OpUndef},
    {Behavior::kValue, Op::OpPhi},
    {Behavior::kValue, Op::OpVariable, Op::OpImageTexelPointer},
    {Behavior::kValue, Op::OpUntypedVariableKHR},
    {Behavior::kValue, Op::OpSampledImage},
    {Behavior::kValue, Op::OpImage, Op::OpImageQuerySamples},
    {Behavior::kTangled, Op::OpDPdx, Op::OpFwidthCoarse},
    {Behavior::kTangled, Op::OpGroupAll, Op::OpGroupSMax},
    {Behavior::kTangled, Op::OpGroupNonUniformElect, Op::OpGroupNonUniformQuadSwap},
    {Behavior::kTangled, Op::OpSubgroupBallotKHR, Op::OpSubgroupFirstInvocationKHR},
    {Behavior::kTangled, Op::OpSubgroupAllKHR, Op::OpSubgroupReadInvocationKHR},
    {Behavior::kTangled, Op::OpGroupIAddNonUniformAMD, Op::OpGroupSMaxNonUniformAMD},
    {Behavior::kTangled, Op::OpGroupNonUniformQuadAllKHR, Op::OpGroupNonUniformQuadAnyKHR},
    {Behavior::kTangled, Op::OpGroupNonUniformPartitionNV},
    {Behavior::kTangled, Op::OpGroupIMulKHR, Op::OpGroupLogicalXorKHR},
    {Behavior::kControl, Op::OpLoopMerge, Op::OpUnreachable},
    {Behavior::kDebug, Op::OpNop},
    {Behavior::kDebug, Op::OpLine},
    {Behavior::kDebug, Op::OpNoLine},
    {Behavior::kMessage, Op::OpAssumeTrueKHR},
    {Behavior::kLoad, Op::OpLoad},
    {Behavior::kLoad, Op::OpCooperativeMatrixLoadKHR},
    {Behavior::kLoad, Op::OpCooperativeMatrixLoadTensorNV},
    {Behavior::kStore, Op::OpStore},
    {Behavior::kStore, Op::OpCooperativeMatrixStoreKHR},
    {Behavior::kStore, Op::OpCooperativeMatrixStoreTensorNV},
    {Behavior::kCopy, Op::OpCopyMemory, Op::OpCopyMemorySized},
    {Behavior::kAtomic, Op::OpAtomicLoad, Op::OpAtomicXor},
    {Behavior::kAtomic, Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT},
    {Behavior::kAtomic, Op::OpAtomicFAddEXT},
    {Behavior::kImageRead, Op::OpImageSampleImplicitLod, Op::OpImageRead},
    {Behavior::kImageRead, Op::OpImageSparseSampleImplicitLod, Op::OpImageSparseDrefGather},
    {Behavior::kImageRead, Op::OpImageSparseRead},
    {Behavior::kImageWrite, Op::OpImageWrite},
    {Behavior::kControlBarrier, Op::OpControlBarrier},
    {Behavior::kMemoryBarrier, Op::OpMemoryBarrier},
    {Behavior::kMemoryBarrier, Op::OpControlBarrierArriveINTEL, Op::OpControlBarrierWaitINTEL},
    {Behavior::kCall, Op::OpFunctionCall},
    {Behavior::kCallback, Op::OpCooperativeMatrixReduceNV},
    {Behavior::kCallback, Op::OpCooperativeMatrixPerElementOpNV},
    // This one ends the invocation in the midst of its callers.
    {Behavior::kUnknown, Op::OpKill},
};

// Returns the index after the memory operands that start at `index`.
std::size_t ReadMemoryOperands(const ir::Instruction& instruction, std::size_t index,
                               Access& access) {
  if (index >= instruction.operands.size()) return instruction.operands.size();
  access.flags = instruction[index++];
  if (access.Has(Mask::Aligned)) access.alignment = instruction[index++];
  if (access.Has(Mask::MakePointerAvailable)) access.scope = instruction[index++];
  if (access.Has(Mask::MakePointerVisible)) access.scope = instruction[index++];
  access.flags &= ~static_cast<unsigned>(Mask::Aligned | Mask::Nontemporal);
  return std::min(index, instruction.operands.size());
}

// A pointer of unknown origin may lead to any memory that has the decoration.
bool MayBeDecoratedVolatile(const ir::Module& module, ir::Id pointer) {
  constexpr auto kVolatile = spv::Decoration::Volatile;
  const ir::Instruction& origin = OriginOf(module, pointer);
  if (!origin.Is(Op::OpVariable) || module.FindDecoration(origin.result, kVolatile) != nullptr) {
    return true;
  }
  std::set<ir::Id> seen;
  for (std::vector<ir::Id> pending = {module.Def(origin.type)[ir::kPointee]}; !pending.empty();) {
    const ir::Instruction& type = module.Def(pending.back());
    pending.pop_back();
    if (!seen.insert(type.result).second) continue;
    if (type.Is(Op::OpTypeArray) || type.Is(Op::OpTypeRuntimeArray))
      pending.push_back(type[ir::kElement]);
    for (std::uint32_t i = 0; type.Is(Op::OpTypeStruct) && i < type.operands.size(); ++i) {
      if (module.FindMemberDecoration(type.result, i, kVolatile) != nullptr) return true;
      pending.push_back(type[i]);
    }
  }
  return false;
}

}  // namespace

constinit const BehaviorTable kBehaviors = [] {
  BehaviorTable behaviors{};
  for (const Row& row : kTable) {
    for (auto op = static_cast<unsigned>(row.first); op <= static_cast<unsigned>(row.last); ++op) {
      behaviors[op] = row.behavior;
    }
  }
  return behaviors;
}();

Behavior BehaviorOfExtended(const ir::Module& module, const ir::Instruction& instruction) {
  switch (module.SetOf(instruction)) {
    case ir::InstructionSet::kGlsl: {
      const std::uint32_t number = instruction[ir::kExtendedNumber];
      const bool takes_pointer =
          number == GLSLstd450Modf || number == GLSLstd450Frexp ||
          (number >= GLSLstd450InterpolateAtCentroid && number <= GLSLstd450InterpolateAtOffset);
      return takes_pointer ? Behavior::kUnknown : Behavior::kPure;
    }
    case ir::InstructionSet::kDebugInfo:
      return Behavior::kDebug;
    case ir::InstructionSet::kNonSemantic:
      return Behavior::kMessage;
    default:
      return Behavior::kUnknown;
  }
}

std::optional<Access> ViewAccess(const ir::Module& module, ir::Instruction& instruction) {
  const Behavior behavior = BehaviorOf(module, instruction);
  // One object on every path, so that it is built where the caller wants it.
  std::optional<Access> view;
  if (behavior != Behavior::kLoad && behavior != Behavior::kStore) return view;
  Access& access = view.emplace();
  access.instruction = &instruction;
  access.is_store = behavior == Behavior::kStore;
  access.pointer = instruction[ir::kPointer];
  access.value = access.is_store ? instruction[ir::kStored] : instruction.result;
  access.type = module.Def(access.value).type;
  std::size_t next = (access.is_store ? ir::kStored : ir::kPointer) + 1;
  if (instruction.Is(Op::OpCooperativeMatrixLoadKHR) ||
      instruction.Is(Op::OpCooperativeMatrixStoreKHR)) {
    access.form = Access::Form::kMatrix;
    access.layout = instruction[next++];
    if (next < instruction.operands.size()) access.stride = instruction[next++];
  } else if (IsMatrixLoad(instruction) || IsMatrixStore(instruction)) {
    access.form = Access::Form::kTensor;
    access.layout = instruction[ir::kTensorLayout];
    next = ir::kTensorLayout + 1;
  }
  access.addressing = instruction.operands.subspan(ReadMemoryOperands(instruction, next, access));
  if (module.has_volatile_decoration() && MayBeDecoratedVolatile(module, access.pointer)) {
    access.flags |= static_cast<unsigned>(Mask::Volatile);
  }
  return view;
}

}  // namespace coopt::analysis
