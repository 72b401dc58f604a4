// How values lie in registers, and in memory.
#pragma once

#include <array>
#include <functional>
#include <unordered_map>

#include "src/ir/types.hpp"

namespace coopt::simulator {

using ir::Id;
using ir::Scalar;
using spv::Op;

// As 8 * SizeOf, but inline: every operation on every scalar asks.
constexpr std::uint32_t WidthOf(Scalar type) {
  using enum Scalar;
  if (type == kF32 || type == kI32 || type == kU32 || type == kBool) return 32;
  if (type == kF16 || type == kBF16 || type == kI16 || type == kU16) return 16;
  return type == kF64 || type == kI64 || type == kU64 ? 64 : 8;
}

inline constexpr std::uint32_t kMaxTensorRank = 5;

// What the type of a tensor layout, or of a view, says.
struct TensorTraits {
  std::uint32_t rank = 0;
  spv::TensorClampMode clamp = spv::TensorClampMode::Undefined;
  bool has_dimensions = false;
  std::array<std::uint32_t, kMaxTensorRank> permutation{};
};

struct Type;

struct Part {
  const Type* type;
  std::uint64_t cell;
  std::uint64_t byte;
  std::optional<std::uint32_t> built_in = std::nullopt;
};

struct Type {
  static constexpr std::uint64_t kUnbounded = ~std::uint64_t{0};

  Op opcode = Op::OpTypeVoid;
  Scalar scalar = Scalar::kU64;   // Of a number or pointer, or of a vector's or matrix's elements.
  std::uint64_t cells = 0;        // In one invocation's registers, where each holds one scalar.
  std::uint64_t count = 0;        // Of its parts.
  const Type* element = nullptr;  // Or the pointee, if there is one.
  std::vector<Part> members;

  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  std::uint64_t stride = 0;  // Of its elements, or of what it points into.
  spv::StorageClass storage = spv::StorageClass::Function;
  bool is_block = false;
  bool is_descriptor_array = false;

  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  spv::CooperativeMatrixUse use = spv::CooperativeMatrixUse::MatrixAKHR;
  std::uint32_t holders = 0;  // The invocations among which a matrix is dealt.
  bool holds_matrix = false;
  bool spans_workgroup = false;  // It holds a matrix of that scope.
  bool is_fp4 = false;           // Its scalars are kept as the f16 of equal value.
  TensorTraits tensor;

  const char* obstacle = nullptr;  // Why values of it are refused.

  bool is_matrix() const { return opcode == Op::OpTypeCooperativeMatrixKHR; }
  bool points_to_registers() const {
    return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private ||
           storage == spv::StorageClass::Input;
  }
  // For a struct, the index must be in range.
  Part PartAt(std::uint64_t index) const;
};

// The place in memory of one cell.
struct Leaf {
  std::uint64_t byte;
  std::uint32_t size;
};
std::vector<Leaf> LeavesOf(const Type& type);

// The decoration's first operand, or 0 if it has none.
std::optional<std::uint32_t> DecorationOf(const ir::Module& module, Id id,
                                          spv::Decoration decoration);

class Types {
 public:
  Types(const ir::Module& module, std::uint32_t subgroup_size,
        std::function<std::uint64_t(Id)> constant)
      : module_(module), subgroup_size_(subgroup_size), constant_(std::move(constant)) {}

  void Add(const ir::Instruction& declaration);
  // Forgets all types. Matrices of workgroup scope will be dealt among so many.
  void Restart(std::uint32_t invocations) {
    types_.clear();
    invocations_ = invocations;
  }
  bool has_workgroup_matrices() const { return has_workgroup_matrices_; }
  // One that is not yet declared is filled in later.
  const Type& operator[](Id id) { return types_[id]; }

 private:
  void MakePointer(Type& type, std::uint32_t storage) const;
  void MakeSequence(Type& type, const ir::Instruction& declaration, std::uint64_t count);
  void MakeMatrix(Type& type, const ir::Instruction& declaration);
  void MakeTensor(Type& type, const ir::Instruction& declaration);
  void MakeStruct(Type& type, const ir::Instruction& declaration);

  const ir::Module& module_;
  std::uint32_t subgroup_size_;
  std::uint32_t invocations_ = 1;
  bool has_workgroup_matrices_ = false;
  std::function<std::uint64_t(Id)> constant_;
  std::unordered_map<Id, Type> types_;
};

}  // namespace coopt::simulator
