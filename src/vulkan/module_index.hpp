// Look-up tables over a valid module, with its specialization constants evaluated.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "src/vulkan/reflect.hpp"

namespace coopt::vulkan {

struct Instruction {
  spv::Op opcode;
  std::uint32_t type;
  std::uint32_t id;
  std::span<const std::uint32_t> operands;  // The words after the type and the result.
  std::vector<std::uint32_t> used_ids;      // Those of them that are ids.

  std::uint32_t operator[](std::size_t index) const;
  std::string StringAt(std::size_t index) const;
};

class ModuleIndex {
 public:
  static constexpr std::uint32_t kWhole = ~0U;  // In place of a member's number.

  // `words` must outlive the index.
  ModuleIndex(std::span<const std::uint32_t> words, const SpecValues& spec);

  const std::vector<Instruction>& instructions() const { return instructions_; }
  const Instruction& Definition(std::uint32_t id) const;
  std::string NameOf(std::uint32_t id, std::uint32_t member = kWhole) const;
  // The decoration's first operand, or 0 if it has none.
  std::optional<std::uint32_t> Decoration(std::uint32_t id, spv::Decoration decoration,
                                          std::uint32_t member = kWhole) const;
  std::optional<Scalar> ScalarOf(std::uint32_t type) const;
  // The bits of a scalar constant, unless they depend on the device or on a division by zero.
  std::optional<std::uint64_t> KnownConstant(std::uint32_t id) const;
  // The same for a size that must be known. Throws Error.
  std::uint32_t Size(std::uint32_t id) const;
  // Whatever a function names, and so on through the functions and variables among that.
  std::unordered_set<std::uint32_t> IdsUsedFrom(std::uint32_t function) const;

 private:
  void Record(const Instruction& instruction, const SpecValues& spec);
  std::optional<std::uint64_t> Evaluate(const Instruction& operation) const;

  std::vector<Instruction> instructions_;
  std::unordered_map<std::uint32_t, std::size_t> definitions_;
  std::unordered_map<std::uint32_t, std::uint64_t> constants_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::string> names_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, spv::Decoration>, std::uint32_t> decorations_;
};

}  // namespace coopt::vulkan
