// Which buffer each descriptor points to, however the program wrote it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "src/reflect/reflect.hpp"

namespace coopt::layer {

// The bindings that may hold buffers. Their descriptors are numbered through, as an update that is
// longer than its binding goes on into the next.
struct SetLayout {
  struct Binding {
    std::uint32_t number, count;
    std::uint32_t first;
    std::optional<std::uint32_t> first_dynamic;  // Among the set's dynamic offsets.
  };
  std::vector<Binding> bindings;
  std::uint32_t dynamic_offsets = 0;
  bool changes_after_binding = false;

  const Binding* Find(std::uint32_t number) const;
};

struct DescriptorSet {
  std::shared_ptr<const SetLayout> layout;
  std::vector<VkDescriptorBufferInfo> buffers;  // As far as they are written.
  bool is_pushed = false;
};

// The sets of a command buffer's compute bind point. A copy goes on seeing updates after binding,
// and no later push.
class BoundSets {
 public:
  // Takes the set's own dynamic offsets from the front of the list.
  void Bind(std::uint32_t index, const std::shared_ptr<DescriptorSet>& set,
            std::span<const std::uint32_t>& dynamic_offsets);
  DescriptorSet& ToPush(std::uint32_t index, const std::shared_ptr<const SetLayout>& layout);
  void Clear() { sets_.clear(); }

  // With its dynamic offset. The buffer is null if none is known.
  VkDescriptorBufferInfo At(const reflect::Slot& slot) const;
  // Only for a set that At has a buffer in.
  bool MayChange(std::uint32_t set) const { return sets_[set].set->layout->changes_after_binding; }

 private:
  struct Bound {
    std::shared_ptr<DescriptorSet> set;
    std::vector<std::uint32_t> dynamic_offsets;
  };
  Bound& Place(std::uint32_t index);

  std::vector<Bound> sets_;
};

class Descriptors {
 public:
  void Add(VkDescriptorSetLayout handle, const VkDescriptorSetLayoutCreateInfo& info);
  void Add(VkPipelineLayout handle, const VkPipelineLayoutCreateInfo& info);
  void Add(VkDescriptorUpdateTemplate handle, const VkDescriptorUpdateTemplateCreateInfo& info);
  void Add(const VkDescriptorSet* handles, const VkDescriptorSetAllocateInfo& info);

  void Remove(VkDescriptorSetLayout handle) { layouts_.erase(handle); }
  void Remove(VkPipelineLayout handle) { pipeline_layouts_.erase(handle); }
  void Remove(VkDescriptorUpdateTemplate handle) { templates_.erase(handle); }
  void Remove(VkDescriptorSet handle) { sets_.erase(handle); }
  void Remove(VkDescriptorPool pool);

  void Update(const VkWriteDescriptorSet& write);
  void Update(const VkCopyDescriptorSet& copy);
  void Update(VkDescriptorSet set, VkDescriptorUpdateTemplate pattern, const void* data);

  void Bind(BoundSets& bound, std::uint32_t first, std::span<const VkDescriptorSet> sets,
            std::span<const std::uint32_t> dynamic_offsets) const;
  void Push(BoundSets& bound, VkPipelineLayout layout, std::uint32_t set,
            std::span<const VkWriteDescriptorSet> writes) const;
  void Push(BoundSets& bound, VkPipelineLayout layout, std::uint32_t set,
            VkDescriptorUpdateTemplate pattern, const void* data) const;

 private:
  struct Template {
    std::vector<VkDescriptorUpdateTemplateEntry> entries;
    bool is_for_compute = false;
  };
  struct AllocatedSet {
    VkDescriptorPool pool = VK_NULL_HANDLE;
    std::shared_ptr<DescriptorSet> set;
  };

  std::unordered_map<VkDescriptorSetLayout, std::shared_ptr<const SetLayout>> layouts_;
  std::unordered_map<VkPipelineLayout, std::vector<std::shared_ptr<const SetLayout>>>
      pipeline_layouts_;
  std::unordered_map<VkDescriptorUpdateTemplate, Template> templates_;
  std::unordered_map<VkDescriptorSet, AllocatedSet> sets_;
  // A pool's handles since its last reset. Some may have been freed, and given to another.
  std::unordered_map<VkDescriptorPool, std::unordered_set<VkDescriptorSet>> pools_;
};

}  // namespace coopt::layer
