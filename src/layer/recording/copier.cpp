#include "src/layer/recording/copier.hpp"

namespace coopt::layer {

std::shared_ptr<Kernel::Copy> Copier::Plan(VkCommandBuffer commands, const Kernel& kernel,
                                           Kernel::Launch& launch, Dispatch dispatch,
                                           const BoundSets& sets) {
  auto copy = std::make_shared<Kernel::Copy>(Kernel::Copy{
      {kernel.module(), std::move(dispatch), sets, buffers_, folder_.limit()}, commands});
  if (copy->snapshot.bytes() > folder_.limit()) {
    launch.obstacle = folder_.LimitMessage();
    return nullptr;
  }
  // A copy's memory lasts as long as its command buffer, which may be submitted again.
  std::erase_if(copies_, [](const auto& each) { return each.expired(); });
  std::uint64_t held = copy->snapshot.HostBytes();
  for (const auto& other : copies_) held += other.lock()->snapshot.HostBytes();
  if (!copies_.empty() && held > driver_.RoomForCopies()) {
    launch.obstacle = "the copies of other dispatches took half of the host's memory at the time";
    return nullptr;
  }
  ++launch.attempts;
  try {
    copy->snapshot.Allocate(driver_);
  } catch (const std::runtime_error& error) {
    launch.obstacle = error.what();
    return nullptr;
  }
  launch.copies.push_back(copy);
  copies_.push_back(copy);
  return copy;
}

void Copier::Save(const Kernel& kernel, Kernel::Launch& launch, Kernel::Copy& copy) const {
  const std::string file = launch.name + ".json";
  copy.is_submitted = false;
  try {
    if (!folder_.Has(file)) {
      const auto workload = copy.snapshot.Describe(
          formats::WorkloadOf(kernel.words(), kernel.description()), buffers_, folder_);
      if (workload) folder_.Write(file, FormatWorkload(*workload));
    }
    launch.is_settled = folder_.Has(file);
    launch.obstacle = launch.is_settled ? "" : "its indirect group counts were 0";
  } catch (const std::runtime_error& error) {
    launch.is_settled = true;
    launch.obstacle = error.what();
  }
}

}  // namespace coopt::layer
