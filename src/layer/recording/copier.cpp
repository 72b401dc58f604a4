#include "src/layer/recording/copier.hpp"

#include <utility>

namespace coopt::layer {
namespace {

constexpr std::uint64_t kRetakeFactor = 8;
constexpr std::uint64_t kMostRetakenBytes = 16 << 20;

}  // namespace

std::shared_ptr<Kernel::Copy> Copier::Plan(VkCommandBuffer commands, Kernel& kernel,
                                           Kernel::Launch& launch, Dispatch dispatch,
                                           const BoundSets& sets) {
  const bool is_retake = launch.is_settled;
  if (is_retake) launch.next_retake = kRetakeFactor * launch.encoded;
  if (is_retake && !folder_.IsAlone()) return nullptr;
  kernel.Narrow(dispatch);
  auto copy = std::make_shared<Kernel::Copy>(
      Kernel::Copy{{kernel.module(), std::move(dispatch), sets, buffers_, folder_.limit()},
                   commands,
                   is_retake});
  try {
    Allocate(*copy);
  } catch (const std::runtime_error& error) {
    if (!is_retake) launch.obstacle = error.what();
    return nullptr;
  }
  ++launch.attempts;
  launch.copies.push_back(copy);
  return copy;
}

void Copier::Allocate(Kernel::Copy& copy) {
  if (copy.snapshot.bytes() > folder_.limit()) throw std::runtime_error(folder_.LimitMessage());
  // The memory lasts as long as the command buffer that names it.
  const std::uint64_t bytes = copy.snapshot.HostBytes();
  if (held_ + bytes > driver_.RoomForCopies(held_)) {
    throw std::runtime_error(
        "its copies did not fit: with those of other dispatches, they would have taken over half "
        "of the free memory");
  }
  copy.snapshot.Allocate(driver_);
  held_ += bytes;
  copy.charge = {nullptr, [this, bytes](void*) { held_ -= bytes; }};
}

void Copier::Save(const Kernel& kernel, Kernel::Launch& launch, Kernel::Copy& copy) const {
  const std::string file = launch.name + ".json";
  copy.is_spent = true;
  try {
    // A later dispatch may just write again what is there, and would then show nothing.
    const bool is_better =
        copy.is_retake && 2 * copy.snapshot.CountChangedPages() > launch.changed_pages;
    if (is_better || !folder_.Has(file)) Write(kernel, launch, copy);
    copy.is_spent = launch.is_settled = folder_.Has(file);
    launch.obstacle = launch.is_settled ? "" : "its indirect group counts were 0";
  } catch (const std::runtime_error& error) {
    launch.is_settled = true;
    if (!copy.is_retake) launch.obstacle = error.what();
  }
}

void Copier::Write(const Kernel& kernel, Kernel::Launch& launch, Kernel::Copy& copy) const {
  const auto workload = copy.snapshot.Describe(
      formats::WorkloadOf(kernel.words(), kernel.description()), buffers_, folder_);
  if (!workload) return;
  folder_.Write(launch.name + ".json", FormatWorkload(*workload));
  folder_.Release(std::exchange(launch.files, {}));
  for (const formats::BufferDescription& buffer : workload->buffers) {
    launch.files.push_back(std::get<formats::FileContents>(buffer.contents).path.generic_string());
    if (!buffer.changed.empty()) launch.files.push_back(buffer.changed.generic_string());
  }
  if (copy.snapshot.bytes() > kMostRetakenBytes) return launch.next_retake.reset();
  launch.changed_pages = copy.snapshot.CountChangedPages();
  if (!copy.is_retake) launch.next_retake = kRetakeFactor;
}

}  // namespace coopt::layer
