#include "src/simulator/faults.hpp"

namespace coopt::simulator {

std::uint64_t PlaceOf(std::initializer_list<std::uint64_t> parts) {
  std::uint64_t hash = parts.size();
  for (const std::uint64_t part : parts) {
    hash = (hash ^ part) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
  }
  return hash;
}

bool FaultLog::ReadsMemory(const Step& step) {
  return step.Is(Op::OpLoad) || step.Is(Op::OpCooperativeMatrixLoadKHR) ||
         step.Is(Op::OpCopyMemory) || step.addresses_tensor() || IsAtomic(step.opcode);
}

void FaultLog::Begin(FaultKind kind, std::uint32_t step, std::uint32_t other, std::string message) {
  faults_.push_back({kind, std::move(message), code_.SiteOf(code_.steps[step])});
  if (other != 0) faults_.back().other = code_.SiteOf(code_.steps[other]);
}

std::string Name(FaultKind kind) {
  constexpr const char* kNames[] = {"data-race",       "out-of-bounds", "unwritten-read",
                                    "undefined-value", "divergence",    "undefined-behavior",
                                    "misaligned",      "over-limit",    "subgroup-size"};
  return kNames[static_cast<int>(kind)];
}

std::string Describe(const Site& site) {
  return site.opcode + " %" + std::to_string(site.id) +
         (site.name.empty() ? "" : " (" + site.name + ")") +
         (site.line == 0 ? "" : " at " + site.file + ":" + std::to_string(site.line));
}

}  // namespace coopt::simulator
