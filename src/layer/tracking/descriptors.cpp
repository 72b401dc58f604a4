#include "src/layer/tracking/descriptors.hpp"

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

// An update that is longer than its binding goes on into the next ones.
Element Advance(const SetLayout& layout, Element element, std::uint32_t steps) {
  element.second += steps;
  for (auto at = layout.find(element.first); at != layout.end(); ++at) {
    element.first = at->first;
    if (element.second < at->second.descriptorCount) break;
    element.second -= at->second.descriptorCount;
  }
  return element;
}

}  // namespace

void BoundSets::Bind(std::uint32_t index, std::shared_ptr<const DescriptorSet> set,
                     std::span<const std::uint32_t>& dynamic_offsets) {
  Bound& bound = sets_[index] = {std::move(set)};
  if (!bound.set) return;
  for (const auto& [number, binding] : *bound.set->layout) {
    if (!IsDynamic(binding.descriptorType)) continue;
    for (std::uint32_t i = 0; i < binding.descriptorCount && !dynamic_offsets.empty(); ++i) {
      bound.dynamic_offsets[{number, i}] = dynamic_offsets.front();
      dynamic_offsets = dynamic_offsets.subspan(1);
    }
  }
}

DescriptorSet& BoundSets::ToPush(std::uint32_t index,
                                 const std::shared_ptr<const SetLayout>& layout) {
  const std::shared_ptr<const DescriptorSet>& earlier = sets_[index].set;
  const auto set =
      std::make_shared<DescriptorSet>(earlier && earlier->is_pushed ? *earlier : DescriptorSet());
  set->layout = layout;
  set->is_pushed = true;
  sets_[index] = {set};
  return *set;
}

std::optional<BufferSpan> BoundSets::At(const reflect::Slot& slot) const {
  const auto bound = sets_.find(slot.set);
  if (bound == sets_.end() || !bound->second.set) return {};
  const auto& [set, dynamic_offsets] = bound->second;
  const Element element = {slot.binding, slot.element};
  if (!set->buffers.contains(element)) return {};
  const auto& [buffer, offset, range] = set->buffers.at(element);
  const VkDeviceSize more = dynamic_offsets.contains(element) ? dynamic_offsets.at(element) : 0;
  return SpanOf(buffer.lock(), offset + more, range);
}

void Descriptors::Add(VkDescriptorSetLayout handle, const VkDescriptorSetLayoutCreateInfo& info) {
  SetLayout layout;
  for (const auto& binding : std::span(info.pBindings, info.bindingCount)) {
    layout[binding.binding] = binding;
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
    sets_[handles[i]] = {info.descriptorPool, std::make_shared<DescriptorSet>(
                                                  DescriptorSet{layouts_.at(info.pSetLayouts[i])})};
  }
}

void Descriptors::Remove(VkDescriptorPool pool) {
  std::erase_if(sets_, [&](const auto& entry) { return entry.second.pool == pool; });
}

void Descriptors::Write(DescriptorSet& set, const VkDescriptorUpdateTemplateEntry& entry,
                        const void* data) const {
  for (std::uint32_t i = 0; i < entry.descriptorCount; ++i) {
    const Element element = Advance(*set.layout, {entry.dstBinding, entry.dstArrayElement}, i);
    set.buffers.erase(element);
    if (!IsBuffer(entry.descriptorType)) continue;
    VkDescriptorBufferInfo info;
    std::memcpy(&info, static_cast<const char*>(data) + entry.offset + i * entry.stride,
                sizeof info);
    set.buffers[element] = {buffers_.Find(info.buffer), info.offset, info.range};
  }
}

void Descriptors::Write(DescriptorSet& set, const VkWriteDescriptorSet& write) const {
  Write(set,
        {write.dstBinding, write.dstArrayElement, write.descriptorCount, write.descriptorType, 0,
         sizeof(VkDescriptorBufferInfo)},
        write.pBufferInfo);
}

void Descriptors::Update(const VkWriteDescriptorSet& write) {
  Write(*sets_.at(write.dstSet).set, write);
}

void Descriptors::Update(const VkCopyDescriptorSet& copy) {
  const DescriptorSet& from = *sets_.at(copy.srcSet).set;
  DescriptorSet& to = *sets_.at(copy.dstSet).set;
  for (std::uint32_t i = 0; i < copy.descriptorCount; ++i) {
    const Element source = Advance(*from.layout, {copy.srcBinding, copy.srcArrayElement}, i);
    const Element target = Advance(*to.layout, {copy.dstBinding, copy.dstArrayElement}, i);
    to.buffers.erase(target);
    if (from.buffers.contains(source)) to.buffers[target] = from.buffers.at(source);
  }
}

void Descriptors::Update(VkDescriptorSet set, VkDescriptorUpdateTemplate pattern,
                         const void* data) {
  for (const auto& entry : templates_.at(pattern).entries) Write(*sets_.at(set).set, entry, data);
}

void Descriptors::Bind(BoundSets& bound, std::uint32_t first, std::span<const VkDescriptorSet> sets,
                       std::span<const std::uint32_t> dynamic_offsets) const {
  for (VkDescriptorSet set : sets) {
    bound.Bind(first++, sets_.contains(set) ? sets_.at(set).set : nullptr, dynamic_offsets);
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
