#include "src/runner/program/launch_winner.hpp"

#include <algorithm>

#include "src/formats/contents.hpp"
#include "src/formats/launch_rule.hpp"
#include "src/runner/measure/scramble.hpp"

namespace coopt::runner {

Profile::LaunchWinner DescribeLaunch(Profile::Winner winner, const Words& original,
                                     const Variant& variant, const Workload& workload) {
  const reflect::ModuleInfo module = reflect::Reflect(
      original, formats::ResolveSettings(workload, original).spec, workload.entry_point);
  const Workload changed = variant.Adapt(workload);
  Profile::LaunchWinner launch = {std::move(winner), variant.subgroup_size, changed.groups};
  launch.call = formats::CallHasher(module, workload.robustness, workload.flags.value())(
      workload.groups, formats::PackValues(workload.push));
  const std::array reaches = {ReachOf(original, workload), ReachOf(variant.words, changed)};
  std::vector<formats::Placement> placements;
  for (const reflect::Slot& slot : formats::UsedSlots(module)) {
    const auto buffer = std::ranges::find_if(workload.buffers, [&](const BufferDescription& each) {
      return std::ranges::count(each.slots, slot) != 0;
    });
    if (buffer == workload.buffers.end() || !buffer->bytes)
      throw Error("the recorded workload lacks " + Describe(slot));
    const reflect::ByteRange part = buffer->parts.contains(slot)
                                        ? buffer->parts.at(slot)
                                        : reflect::ByteRange{0, *buffer->bytes};
    reflect::Reach touched;
    for (const auto& reach : reaches) {
      if (reach && !reach->contains({slot.set, slot.binding})) continue;
      const reflect::Reach one = reach ? reach->at({slot.set, slot.binding})
                                       : reflect::Reach{0, reflect::Reach::kUnbounded};
      touched = {std::min(touched.begin, one.begin), std::max(touched.end, one.end)};
    }
    // What is not proven to stay inside may leave. Where the recording left a binding's far end
    // out, its size is no part of the launch.
    const bool is_exact = module.reads_lengths || touched.end > part.size;
    const std::uint64_t end = std::min(touched.end, part.size);
    launch.bindings.push_back({slot.set, slot.binding, slot.element,
                               buffer->kept && !is_exact ? end : part.size, is_exact,
                               std::min(touched.begin, end), end});
    placements.push_back(
        {static_cast<std::uint64_t>(buffer - workload.buffers.begin()), part.offset, part.size});
  }
  launch.memory = formats::HashMemory(formats::SealOf(launch), launch.bindings, placements).value();
  return launch;
}

}  // namespace coopt::runner
