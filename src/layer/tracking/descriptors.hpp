// Which buffer each descriptor points to, however the program wrote it.
#pragma once

#include <span>

#include "src/layer/tracking/buffers.hpp"
#include "src/reflect/reflect.hpp"

namespace coopt::layer {

using SetLayout = std::map<std::uint32_t, VkDescriptorSetLayoutBinding>;
using Element = std::pair<std::uint32_t, std::uint32_t>;  // A binding, and an index in its array.

struct DescriptorSet {
  struct Descriptor {
    std::weak_ptr<Buffer> buffer;
    VkDeviceSize offset = 0;
    VkDeviceSize range = 0;
  };

  std::shared_ptr<const SetLayout> layout;
  std::map<Element, Descriptor> buffers;
  bool is_pushed = false;
};

// The sets of a command buffer's compute bind point. A copy goes on seeing updates after binding,
// and no later push.
class BoundSets {
 public:
  // Takes the set's own dynamic offsets from the front of the list.
  void Bind(std::uint32_t index, std::shared_ptr<const DescriptorSet> set,
            std::span<const std::uint32_t>& dynamic_offsets);
  DescriptorSet& ToPush(std::uint32_t index, const std::shared_ptr<const SetLayout>& layout);
  void Clear() { sets_.clear(); }

  std::optional<BufferSpan> At(const reflect::Slot& slot) const;

 private:
  struct Bound {
    std::shared_ptr<const DescriptorSet> set;
    std::map<Element, std::uint32_t> dynamic_offsets;
  };
  std::map<std::uint32_t, Bound> sets_;
};

class Descriptors {
 public:
  explicit Descriptors(const Buffers& buffers) : buffers_(buffers) {}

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

  void Write(DescriptorSet& set, const VkDescriptorUpdateTemplateEntry& entry,
             const void* data) const;
  void Write(DescriptorSet& set, const VkWriteDescriptorSet& write) const;

  const Buffers& buffers_;
  std::unordered_map<VkDescriptorSetLayout, std::shared_ptr<const SetLayout>> layouts_;
  std::unordered_map<VkPipelineLayout, std::vector<std::shared_ptr<const SetLayout>>>
      pipeline_layouts_;
  std::unordered_map<VkDescriptorUpdateTemplate, Template> templates_;
  std::unordered_map<VkDescriptorSet, AllocatedSet> sets_;
};

}  // namespace coopt::layer
