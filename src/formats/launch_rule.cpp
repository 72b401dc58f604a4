#include "src/formats/launch_rule.hpp"

#include <algorithm>

#include "src/formats/contents.hpp"
#include "src/formats/digest.hpp"

namespace coopt::formats {
namespace {

std::uint64_t Mixed(std::uint64_t hash, std::initializer_list<std::uint64_t> numbers) {
  return HashQuickly(std::as_bytes(std::span(numbers)), hash);
}

}  // namespace

std::string WhyOpaque(const reflect::ModuleInfo& module) {
  const auto has_addresses = [](const reflect::Layout& layout) {
    return std::ranges::any_of(
        layout.fields, [](const reflect::Field& field) { return field.pointee.has_value(); });
  };
  bool follows_addresses =
      module.makes_addresses_of_integers || has_addresses(module.push_constants);
  for (const reflect::Resource& resource : module.resources) {
    if (!resource.is_used) continue;
    const bool is_buffer = resource.kind == reflect::ResourceKind::kStorageBuffer ||
                           resource.kind == reflect::ResourceKind::kUniformBuffer;
    if (!is_buffer || resource.is_runtime_array)
      return Describe(resource.slot) + " is no plain buffer";
    follows_addresses |= has_addresses(resource.layout);
  }
  return follows_addresses ? "it follows device addresses, which may lead anywhere" : "";
}

std::vector<reflect::Slot> UsedSlots(const reflect::ModuleInfo& module) {
  std::vector<reflect::Slot> slots;
  for (const reflect::Resource& resource : module.resources) {
    for (reflect::Slot slot = resource.slot; resource.is_used && slot.element < resource.count;
         ++slot.element)
      slots.push_back(slot);
  }
  return slots;
}

CallHasher::CallHasher(const reflect::ModuleInfo& module, const std::set<std::string>& robustness,
                       const std::set<std::string>& flags)
    : mask_(module.push_constants.size) {
  for (const reflect::Field& field : module.push_constants.fields) {
    ForEachOffset(field, mask_.size(), [&](std::uint64_t offset) {
      std::fill_n(&mask_[offset], SizeOf(field.type), 0xFF);
    });
  }
  has_gaps_ = std::ranges::count(mask_, 0) != 0;
  std::string names;
  for (const auto* list : {&robustness, &flags}) {
    for (const std::string& name : *list) names += name + " ";
  }
  seed_ = HashQuickly(std::as_bytes(std::span(names)), 0);
}

std::uint64_t CallHasher::operator()(const std::array<std::uint32_t, 3>& groups,
                                     std::span<const std::uint8_t> push) const {
  const std::uint64_t seed = Mixed(seed_, {groups[0], groups[1], groups[2]});
  if (!has_gaps_ && push.size() >= mask_.size())
    return HashQuickly(std::as_bytes(push.first(mask_.size())), seed);
  reflect::Bytes bytes = mask_;
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] &= i < push.size() ? push[i] : 0;
  return HashQuickly(std::as_bytes(std::span(bytes)), seed);
}

std::uint64_t SealOf(const Profile::LaunchWinner& launch) {
  std::uint64_t seal = Mixed(
      launch.call, {launch.subgroup_size, launch.groups[0], launch.groups[1], launch.groups[2],
                    launch.winner.result_hash, launch.winner.tolerance ? 1U : 0U});
  for (const Profile::Binding& each : launch.bindings)
    seal = Mixed(seal, {each.set, each.binding, each.element, each.size, each.is_exact ? 1U : 0U,
                        each.begin, each.end});
  return seal;
}

std::optional<std::uint64_t> HashMemory(std::uint64_t seal,
                                        std::span<const Profile::Binding> bindings,
                                        std::span<const Placement> placements) {
  std::uint64_t hash = seal;
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const Profile::Binding& one = bindings[i];
    const Placement& here = placements[i];
    if (here.size < one.size || (one.is_exact && here.size != one.size)) return std::nullopt;
    for (std::size_t j = 0; j < i; ++j) {
      const Profile::Binding& other = bindings[j];
      const Placement& there = placements[j];
      if (here.memory == there.memory &&
          std::max(here.offset + one.begin, there.offset + other.begin) <
              std::min(here.offset + one.end, there.offset + other.end))
        hash = Mixed(hash, {i, j, here.offset - there.offset});
    }
  }
  return hash;
}

}  // namespace coopt::formats
