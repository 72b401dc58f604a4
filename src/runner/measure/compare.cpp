#include "src/runner/measure/compare.hpp"

#include <algorithm>

#include "src/runner/measure/rig.hpp"

namespace coopt::runner {

std::string Name(Outcome outcome) {
  constexpr const char* kNames[] = {"equal",        "different", "wrote-nothing",
                                    "unrepeatable", "wrong",     "nothing-compared"};
  return kNames[static_cast<int>(outcome)];
}

const SubjectTiming* Comparison::TimingOf(std::size_t variant) const {
  if (!timing || variant == 0 || !variants[variant].agrees()) return nullptr;
  return &timing->candidates.at(
      std::ranges::count_if(std::span(variants).subspan(1, variant - 1), &VariantResult::agrees));
}

Comparison Compare(vulkan::Device& device, const std::vector<Variant>& variants,
                   const Workload& workload, const CompareOptions& options) {
  return Rig(device, {{workload, 1}}, options).Compare(variants, options.timing.seconds);
}

}  // namespace coopt::runner
