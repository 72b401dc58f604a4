// A module, decoded. Each value has a fixed place among an invocation's registers, as there is no
// recursion.
#pragma once

#include <optional>

#include "tests/interpreter/interpreter.hpp"
#include "tests/interpreter/scalars.hpp"

namespace coopt::interpreter {

using Id = std::uint32_t;

constexpr std::uint32_t kLanes = 8;
constexpr std::uint32_t kSubgroups = 2;
// As on lavapipe, each invocation holds one column of a matrix.
constexpr std::uint32_t kSide = kLanes;

struct Step {
  spv::Op opcode = spv::Op::OpNop;
  Id type = 0;
  Id result = 0;
  std::span<const std::uint32_t> operands;
  bool involves_matrix = false;  // As its result, or as an operand.
};

struct Definition {
  Step step;
  std::uint32_t at = 0;     // A value's first register; the step that starts a block or function.
  std::uint32_t cells = 0;  // Of a value or type.
  std::uint32_t array_stride = 0;
  bool holds_matrix = false;
};

class Code {
 public:
  Code(std::span<const std::uint32_t> words, const std::map<std::uint32_t, std::uint64_t>& spec);

  const Definition& operator[](Id id) const { return definitions_[id]; }
  const Step& TypeOf(Id value) const { return definitions_[definitions_[value].step.type].step; }
  // With `member`, a decoration of that member. One without a value gives 0.
  std::optional<std::uint32_t> Decoration(Id id, spv::Decoration decoration,
                                          std::uint32_t member = kWhole) const;

  std::uint32_t Constant(Id id) const {
    return static_cast<std::uint32_t>(first_registers[definitions_[id].at]);
  }
  // Of an integer, or of a matrix's elements. Everything else counts as one word.
  std::uint32_t BitsOf(Id value) const;
  Id EntryOf(Id function) const { return entries_.at(function); }

  std::uint32_t MemberCount(Id type) const;
  Id MemberType(Id type, std::uint32_t index) const;
  // Where a member starts among registers, and in memory.
  std::uint32_t CellOffset(Id type, std::uint32_t index) const;
  std::uint64_t ByteOffset(Id type, std::uint32_t index) const;

  std::vector<Step> steps;  // Of all functions, without debug information.
  std::vector<Step> variables;
  std::vector<Cell> first_registers;  // The constants. A variable's contents follow its pointer.
  Id entry_point = 0;
  spv::MemoryModel memory_model = spv::MemoryModel::Vulkan;

 private:
  static constexpr std::uint32_t kWhole = ~std::uint32_t{0};

  void Add(Step step);
  void AddType(const Step& type);
  void AddConstant(const Step& constant);

  const std::map<std::uint32_t, std::uint64_t>& spec_;
  std::vector<Definition> definitions_;
  std::map<std::tuple<Id, spv::Decoration, std::uint32_t>, std::uint32_t> decorations_;
  std::map<Id, Id> entries_;
  Id function_ = 0;  // The last one that has begun.
};

}  // namespace coopt::interpreter
