// A module with the values that its constants take in one pipeline.
#pragma once

#include <memory>
#include <unordered_set>

#include "src/ir/module.hpp"
#include "src/reflect/reflect.hpp"

namespace coopt::reflect {

using ir::Instruction;

// It throws ir::MalformedModule on a module that is invalid.
class SpecializedModule {
 public:
  static constexpr std::uint32_t kWhole = ~0U;  // In place of a member's number.

  SpecializedModule(std::span<const std::uint32_t> words, const SpecValues& spec);

  const ir::Module* operator->() const { return module_.get(); }
  std::string NameOf(ir::Id id, std::uint32_t member = kWhole) const;
  // The decoration's first operand, or 0 if it has none.
  std::optional<std::uint32_t> Decoration(ir::Id id, spv::Decoration decoration,
                                          std::uint32_t member = kWhole) const;
  // The bits of a scalar constant, unless they depend on the device or are undefined.
  std::optional<std::uint64_t> KnownConstant(ir::Id id) const;
  // The same for a size that must be known. Throws Error.
  std::uint32_t Size(ir::Id id) const;
  // Whatever a function names, and so on through the functions and variables among that.
  std::unordered_set<ir::Id> IdsUsedFrom(ir::Id function) const;

 private:
  std::optional<std::uint64_t> DefaultOf(const Instruction& constant) const;
  std::optional<std::uint64_t> Evaluate(const Instruction& operation) const;

  std::unique_ptr<ir::Module> module_;
  std::unordered_map<ir::Id, std::uint64_t> constants_;
  std::map<std::pair<ir::Id, std::uint32_t>, std::string> names_;
};

}  // namespace coopt::reflect
