#include "src/spec_defaults.hpp"

#include <unordered_map>

#include "src/ir/module.hpp"
#include "src/spirv_tools.hpp"

namespace coopt {
namespace {

using Defaults = std::map<std::uint32_t, std::optional<std::uint64_t>>;

// The layer does this for every pipeline before it looks in its cache, so no IR is built.
Defaults ScanForDefaults(std::span<const std::uint32_t> rest) {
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
  while (!rest.empty()) {
    const std::size_t length = rest[0] >> 16;
    const spv::Op opcode{rest[0] & 0xFFFF};
    if (length == 0 || length > rest.size() || opcode == OpFunction) break;
    if (opcode == OpDecorate && length == 4 &&
        spv::Decoration{rest[2]} == spv::Decoration::SpecId) {
      spec_ids[rest[1]] = rest[3];
    } else if ((opcode == OpTypeInt || opcode == OpTypeFloat) && length >= 3) {
      widths[rest[1]] = rest[2];
    } else if ((opcode == OpSpecConstantTrue || opcode == OpSpecConstantFalse) && length == 3) {
      record(rest[2], opcode == OpSpecConstantTrue ? 1 : 0);
    } else if (opcode == OpSpecConstant && length >= 4) {
      const std::uint64_t bits = rest[3] | (length > 4 ? std::uint64_t{rest[4]} << 32 : 0);
      // A narrow signed value is extended to its word.
      const std::uint32_t width = widths[rest[1]];
      record(rest[2], width < 32 ? bits & ((1U << width) - 1) : bits);
    }
    rest = rest.subspan(length);
  }
  return defaults;
}

}  // namespace

Defaults SpecDefaults(std::span<const std::uint32_t> words) {
  if (words.size() < ir::kHeaderWords) return {};
  if (words[0] == spv::MagicNumber) return ScanForDefaults(words.subspan(ir::kHeaderWords));
  try {
    const Words host = ToHostOrder(words);
    return ScanForDefaults(std::span(host).subspan(ir::kHeaderWords));
  } catch (const Failure&) {
    return {};
  }
}

}  // namespace coopt
