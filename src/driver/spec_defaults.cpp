#include "src/driver/spec_defaults.hpp"

#include <unordered_map>

#include "src/driver/spirv_tools.hpp"
#include "src/ir/module.hpp"

namespace coopt {
namespace {

using Defaults = std::map<std::uint32_t, std::optional<std::uint64_t>>;

// The layer does this for every pipeline before it looks in its cache, so no IR is built.
Defaults ScanForDefaults(std::span<const std::uint32_t> module) {
  using enum spv::Op;
  std::unordered_map<std::uint32_t, std::uint32_t> spec_ids;
  std::unordered_map<std::uint32_t, std::uint32_t> widths;
  Defaults defaults;
  const auto record = [&](std::uint32_t constant, std::uint64_t bits) {
    const auto id = spec_ids.find(constant);
    if (id == spec_ids.end()) return;
    std::optional<std::uint64_t>& known = defaults.try_emplace(id->second, bits).first->second;
    if (known != bits) known.reset();
  };
  for (ir::WordWalker at(module); at.Next() && at.opcode() != OpFunction;) {
    const spv::Op opcode = at.opcode();
    const std::span<const std::uint32_t> words = at.words();
    const std::size_t length = words.size();
    if (opcode == OpDecorate && length == 4 &&
        spv::Decoration{words[2]} == spv::Decoration::SpecId) {
      spec_ids[words[1]] = words[3];
    } else if ((opcode == OpTypeInt || opcode == OpTypeFloat) && length >= 3) {
      widths[words[1]] = words[2];
    } else if ((opcode == OpSpecConstantTrue || opcode == OpSpecConstantFalse) && length == 3) {
      record(words[2], opcode == OpSpecConstantTrue ? 1 : 0);
    } else if (opcode == OpSpecConstant && length >= 4) {
      const std::uint64_t bits = words[3] | (length > 4 ? std::uint64_t{words[4]} << 32 : 0);
      // A narrow signed value is extended to its word.
      const std::uint32_t width = widths[words[1]];
      record(words[2], width < 32 ? bits & ((1U << width) - 1) : bits);
    }
  }
  return defaults;
}

}  // namespace

Defaults SpecDefaults(std::span<const std::uint32_t> words) {
  if (words.size() < ir::kHeaderWords) return {};
  if (words[0] == spv::MagicNumber) return ScanForDefaults(words);
  try {
    return ScanForDefaults(ToHostOrder(words));
  } catch (const Failure&) {
    return {};
  }
}

}  // namespace coopt
