#include "src/layer/tracking/descriptors.hpp"

#include <algorithm>
#include <cstring>

namespace coopt::layer {
namespace {

bool IsDynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

bool IsBuffer(VkDescriptorType type) {
  return IsDynamic(type) || type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

// Empty if the binding holds no buffers.
std::span<VkDescriptorBufferInfo> RunOf(DescriptorSet& set, std::uint32_t number,
                                        std::uint32_t element, std::uint32_t count) {
  const SetLayout::Binding* binding = set.layout->Find(number);
  if (binding == nullptr) return {};
  const std::size_t first = std::size_t{binding->first} + element;
  if (set.buffers.size() < first + count) set.buffers.resize(first + count);
  return std::span(set.buffers).subspan(first, count);
}

void Write(DescriptorSet& set, const VkDescriptorUpdateTemplateEntry& entry, const void* data) {
  if (!IsBuffer(entry.descriptorType)) return;
  std::size_t offset = entry.offset;
  for (VkDescriptorBufferInfo& info :
       RunOf(set, entry.dstBinding, entry.dstArrayElement, entry.descriptorCount)) {
    std::memcpy(&info, static_cast<const char*>(data) + offset, sizeof info);
    offset += entry.stride;
  }
}

void Write(DescriptorSet& set, const VkWriteDescriptorSet& write) {
  Write(set,
        {write.dstBinding, write.dstArrayElement, write.descriptorCount, write.descriptorType, 0,
         sizeof(VkDescriptorBufferInfo)},
        write.pBufferInfo);
}

}  // namespace

const SetLayout::Binding* SetLayout::Find(std::uint32_t number) const {
  if (number < bindings.size() && bindings[number].number == number) return &bindings[number];
  const auto found = std::ranges::lower_bound(bindings, number, {}, &Binding::number);
  return found != bindings.end() && found->number == number ? &*found : nullptr;
}

BoundSets::Bound& BoundSets::Place(std::uint32_t index) {
  if (index >= sets_.size()) sets_.resize(index + 1);
  return sets_[index];
}

void BoundSets::Bind(std::uint32_t index, const std::shared_ptr<DescriptorSet>& set,
                     std::span<const std::uint32_t>& dynamic_offsets) {
  Bound& bound = Place(index);
  bound.set = set;
  if (!set) return;
  const auto own = dynamic_offsets.first(
      std::min<std::size_t>(set->layout->dynamic_offsets, dynamic_offsets.size()));
  bound.dynamic_offsets.assign(own.begin(), own.end());
  dynamic_offsets = dynamic_offsets.subspan(own.size());
}

DescriptorSet& BoundSets::ToPush(std::uint32_t index,
                                 const std::shared_ptr<const SetLayout>& layout) {
  std::shared_ptr<DescriptorSet>& set = Place(index).set;
  if (!set || !set->is_pushed)
    set = std::make_shared<DescriptorSet>(DescriptorSet{.is_pushed = true});
  if (set.use_count() > 1) set = std::make_shared<DescriptorSet>(*set);
  set->layout = layout;
  return *set;
}

VkDescriptorBufferInfo BoundSets::At(const reflect::Slot& slot) const {
  if (slot.set >= sets_.size() || !sets_[slot.set].set) return {};
  const auto& [set, dynamic_offsets] = sets_[slot.set];
  const SetLayout::Binding* binding = set->layout->Find(slot.binding);
  if (binding == nullptr || slot.element >= binding->count ||
      binding->first + slot.element >= set->buffers.size())
    return {};
  VkDescriptorBufferInfo info = set->buffers[binding->first + slot.element];
  if (binding->first_dynamic)
    info.offset += dynamic_offsets.at(*binding->first_dynamic + slot.element);
  return info;
}

void Descriptors::Add(VkDescriptorSetLayout handle, const VkDescriptorSetLayoutCreateInfo& info) {
  std::vector<VkDescriptorSetLayoutBinding> given(info.pBindings,
                                                  info.pBindings + info.bindingCount);
  std::ranges::sort(given, {}, &VkDescriptorSetLayoutBinding::binding);
  SetLayout layout = {
      .changes_after_binding =
          (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT) != 0};
  std::uint32_t next = 0;
  for (const auto& [number, type, count, stages, samplers] : given) {
    if (!IsBuffer(type) && type != VK_DESCRIPTOR_TYPE_MUTABLE_EXT && count != 0) continue;
    layout.bindings.push_back({number, count, next});
    next += count;
    if (!IsDynamic(type)) continue;
    layout.bindings.back().first_dynamic = layout.dynamic_offsets;
    layout.dynamic_offsets += count;
  }
  layouts_[handle] = std::make_shared<const SetLayout>(std::move(layout));
}

void Descriptors::Add(VkPipelineLayout handle, const VkPipelineLayoutCreateInfo& info) {
  auto& sets = pipeline_layouts_[handle] = {};
  for (VkDescriptorSetLayout set : std::span(info.pSetLayouts, info.setLayoutCount)) {
    sets.push_back(layouts_.contains(set) ? layouts_.at(set) : std::make_shared<SetLayout>());
  }
}

void Descriptors::Add(VkDescriptorUpdateTemplate handle,
                      const VkDescriptorUpdateTemplateCreateInfo& info) {
  const auto* entries = info.pDescriptorUpdateEntries;
  templates_[handle] = {{entries, entries + info.descriptorUpdateEntryCount},
                        info.pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE};
}

void Descriptors::Add(const VkDescriptorSet* handles, const VkDescriptorSetAllocateInfo& info) {
  for (std::uint32_t i = 0; i < info.descriptorSetCount; ++i) {
    pools_[info.descriptorPool].insert(handles[i]);
    sets_[handles[i]] = {info.descriptorPool, std::make_shared<DescriptorSet>(
                                                  DescriptorSet{layouts_.at(info.pSetLayouts[i])})};
  }
}

void Descriptors::Remove(VkDescriptorPool pool) {
  for (VkDescriptorSet handle : pools_[pool]) {
    const auto found = sets_.find(handle);
    if (found != sets_.end() && found->second.pool == pool) sets_.erase(found);
  }
  pools_.erase(pool);
}

void Descriptors::Update(const VkWriteDescriptorSet& write) {
  Write(*sets_.at(write.dstSet).set, write);
}

void Descriptors::Update(const VkCopyDescriptorSet& copy) {
  const auto source = RunOf(*sets_.at(copy.srcSet).set, copy.srcBinding, copy.srcArrayElement,
                            copy.descriptorCount);
  // The target may be the same set, and move as it grows.
  const std::vector<VkDescriptorBufferInfo> copied(source.begin(), source.end());
  const auto target = RunOf(*sets_.at(copy.dstSet).set, copy.dstBinding, copy.dstArrayElement,
                            copy.descriptorCount);
  if (target.size() == copied.size()) std::ranges::copy(copied, target.begin());
}

void Descriptors::Update(VkDescriptorSet set, VkDescriptorUpdateTemplate pattern,
                         const void* data) {
  for (const auto& entry : templates_.at(pattern).entries) Write(*sets_.at(set).set, entry, data);
}

void Descriptors::Bind(BoundSets& bound, std::uint32_t first, std::span<const VkDescriptorSet> sets,
                       std::span<const std::uint32_t> dynamic_offsets) const {
  for (VkDescriptorSet set : sets) {
    static const std::shared_ptr<DescriptorSet> kNone;
    const auto found = sets_.find(set);
    bound.Bind(first++, found != sets_.end() ? found->second.set : kNone, dynamic_offsets);
  }
}

void Descriptors::Push(BoundSets& bound, VkPipelineLayout layout, std::uint32_t set,
                       std::span<const VkWriteDescriptorSet> writes) const {
  DescriptorSet& pushed = bound.ToPush(set, pipeline_layouts_.at(layout).at(set));
  for (const VkWriteDescriptorSet& write : writes) Write(pushed, write);
}

void Descriptors::Push(BoundSets& bound, VkPipelineLayout layout, std::uint32_t set,
                       VkDescriptorUpdateTemplate pattern, const void* data) const {
  if (!templates_.at(pattern).is_for_compute) return;
  DescriptorSet& pushed = bound.ToPush(set, pipeline_layouts_.at(layout).at(set));
  for (const auto& entry : templates_.at(pattern).entries) Write(pushed, entry, data);
}

}  // namespace coopt::layer
