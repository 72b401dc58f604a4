// The places of operands in their instructions, counted after the result: `store[kStored]`.
#pragma once

#include <cstddef>

namespace coopt::ir {

// Loads, stores and atomics.
enum AccessOperand : std::size_t { kPointer, kStored };
enum FlagsOperand : std::size_t { kLoadFlags = 1, kStoreFlags };
// The stride and the flags follow the layout.
enum TileOperand : std::size_t {
  kLoadLayout = 1,
  kStoreLayout,
  kLoadStride = 2,
  kLoadMemoryMask,
  kLoadAlignment
};
enum AtomicOperand : std::size_t { kAtomicValue = 3, kExchanged, kComparator };
enum CopyOperand : std::size_t { kCopyTarget, kCopySource };
// The object supplies the clipped elements of a tensor load.
enum TensorOperand : std::size_t { kTensorObject = 1, kTensorLayout, kTensorMemoryMask };
enum TensorTypeOperand : std::size_t { kTensorRank, kClampMode, kHasDimensions = 1, kPermutation };
enum CallbackOperand : std::size_t {
  kElementFunction = 1,
  kReduceMode = 1,
  kCombineFunction,
  kFirstExtra = 2
};
// The semantics of an atomic stand in the same place.
enum BarrierOperand : std::size_t { kExecutionScope, kMemoryScope, kSemantics, kFenceScope = 0 };
enum VariableOperand : std::size_t { kStorage, kInitializer, kUntypedData = 1 };
enum ChainOperand : std::size_t { kBase, kFirstIndex };
enum UntypedChainOperand : std::size_t { kUntypedBaseType, kUntypedBase };

// Types. A pointer type has its storage class where a variable has.
enum PointerTypeOperand : std::size_t { kPointee = 1, kForwardDeclared = 0, kForwardStorage };
enum NumberTypeOperand : std::size_t { kWidth, kSignedness, kEncoding = 1 };
// An array's length is an id. The size of a vector, or of a matrix in columns, is a literal.
enum SequenceTypeOperand : std::size_t { kElement, kLength, kSize = 1 };
enum MatrixTypeOperand : std::size_t { kComponent, kScope, kRows, kColumns, kUse };
enum ImageTypeOperand : std::size_t {
  kSampledType,
  kDimensions,
  kDepth,
  kArrayed,
  kMultisampled,
  kSampled,
  kImageFormat,
  kSampledImage = 0,
};

// Values. The source is the one operand of a copy, a conversion, a negation or a matrix fill.
enum UnaryOperand : std::size_t { kSource };
enum ArithmeticOperand : std::size_t { kLeft, kRight, kAccumulator, kMultiplyAddFlags };
enum ExtractOperand : std::size_t { kComposite, kExtractIndex };
enum InsertOperand : std::size_t { kInserted, kInsertedInto, kInsertIndex };
enum ShuffleOperand : std::size_t { kFirstComponent = 2 };
enum ConstantOperand : std::size_t { kLowWord, kHighWord, kSpecOpcode = 0 };
enum GroupOperand : std::size_t { kGroupOperation = 1, kReduced, kClusterSize };
enum ExchangeOperand : std::size_t { kGroupValue = 1, kWhichLane };
enum ExtendedOperand : std::size_t { kSet, kExtendedNumber, kExtendedLeft, kExtendedRight };

// Control flow. OpSelect has its operands where a conditional branch has.
enum ConditionalOperand : std::size_t { kCondition, kIfTrue, kIfFalse };
enum SwitchOperand : std::size_t { kSelector, kDefaultCase, kFirstCase };
enum BranchOperand : std::size_t { kBranchTarget };
enum MergeOperand : std::size_t { kMergeBlock, kContinueTarget, kLoopControl };
enum CallOperand : std::size_t { kCallee, kFirstArgument };
enum FunctionOperand : std::size_t { kFunctionControl, kReturned = 0 };

constexpr ArithmeticOperand OtherSide(std::size_t side) { return side == kLeft ? kRight : kLeft; }
constexpr ConditionalOperand Arm(bool outcome) { return outcome ? kIfTrue : kIfFalse; }
// A phi lists a value and a block for each edge.
constexpr std::size_t PhiValue(std::size_t edge) { return 2 * edge; }
constexpr std::size_t PhiParent(std::size_t edge) { return 2 * edge + 1; }

// Decorations and names.
enum DecorationOperand : std::size_t { kTarget, kDecoration, kDecorationValue };
enum MemberOperand : std::size_t { kMember = 1, kMemberDecoration, kMemberDecorationValue };
enum NameOperand : std::size_t { kText, kName, kMemberName };

// Debug information.
enum LineOperand : std::size_t { kLineFile, kLineNumber, kSourceFile = 2, kSourceText };
enum DebugLineOperand : std::size_t {
  kDebugLineSource = 2,
  kDebugLineStart,
  kDebugSourceFile = 2,
  kDebugSourceText,
  kDebugContinuedText = 2
};
// The value of a DebugValue, or the pointer of a DebugDeclare.
enum DebugValueOperand : std::size_t { kDescribed = 3 };

// The head of a module.
enum CapabilityOperand : std::size_t { kCapability };
enum ModelOperand : std::size_t { kMemoryModel = 1 };
enum EntryPointOperand : std::size_t { kExecutionModel, kEntryFunction, kEntryName };
enum ModeOperand : std::size_t { kModeFunction, kMode, kFirstModeValue, kSecondModeValue };

}  // namespace coopt::ir
