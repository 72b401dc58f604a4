#include "src/vulkan/kernel.hpp"

#include "src/vulkan/error.hpp"
#include "src/vulkan/support.hpp"

namespace coopt::vulkan {

Kernel::Kernel(Device& device, std::span<const std::uint32_t> words,
               const reflect::PipelineSettings& settings, Memory& memory)
    : Kernel(device, std::make_shared<Pipeline>(device, words, settings), memory) {}

Kernel::Kernel(Device& device, std::shared_ptr<const Pipeline> pipeline, Memory& memory,
               std::optional<std::array<std::uint32_t, 3>> groups)
    : device_(device),
      memory_(memory),
      pipeline_(std::move(pipeline)),
      objects_(device),
      push_constants_(memory.launch().push_constants),
      groups_(groups.value_or(memory.launch().groups)) {
  RequireGroups(device.info(), groups_);
  push_constants_.resize(pipeline_->push_constant_bytes());
  if (!pipeline_->set_layouts().empty()) BindDescriptors();
}

void Kernel::BindDescriptors() {
  const std::vector<reflect::Resource>& resources = pipeline_->module().resources;
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(resources.size());
  for (const reflect::Resource& resource : resources) {
    sizes.push_back({DescriptorType(resource.kind), resource.count});
  }
  const auto set_count = static_cast<std::uint32_t>(pipeline_->set_layouts().size());
  VkDescriptorPool pool =
      objects_.Create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                      {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, set_count,
                       static_cast<std::uint32_t>(sizes.size()), sizes.data()},
                      "create a descriptor pool");
  const VkDescriptorSetAllocateInfo allocate = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                nullptr, pool, set_count,
                                                pipeline_->set_layouts().data()};
  sets_.resize(set_count);
  Check(vkAllocateDescriptorSets(device_.handle(), &allocate, sets_.data()),
        "allocate descriptors");

  for (const reflect::Resource& resource : resources) {
    for (reflect::Slot slot = resource.slot; slot.element < resource.count; ++slot.element) {
      const Memory::View view = memory_.ViewOf(resource, slot);
      const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                          .dstSet = sets_[slot.set],
                                          .dstBinding = slot.binding,
                                          .dstArrayElement = slot.element,
                                          .descriptorCount = 1,
                                          .descriptorType = DescriptorType(resource.kind),
                                          .pImageInfo = &view.image,
                                          .pBufferInfo = &view.buffer,
                                          .pTexelBufferView = &view.texels};
      vkUpdateDescriptorSets(device_.handle(), 1, &write, 0, nullptr);
    }
  }
}

void Kernel::Bind(VkCommandBuffer commands) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_->handle());
  if (!sets_.empty()) {
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_->layout(), 0,
                            static_cast<std::uint32_t>(sets_.size()), sets_.data(), 0, nullptr);
  }
  if (!push_constants_.empty()) {
    vkCmdPushConstants(commands, pipeline_->layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       pipeline_->push_constant_bytes(), push_constants_.data());
  }
}

double Kernel::Dispatch(std::uint32_t count) {
  return device_.Submit([&](VkCommandBuffer commands) {
    Bind(commands);
    const auto& [x, y, z] = groups_;
    for (std::uint32_t i = 0; i < count; ++i) {
      if (i != 0) Device::Barrier(commands);
      vkCmdDispatch(commands, x, y, z);
    }
  });
}

double Kernel::DispatchCold(std::uint32_t count, const Scanner& scanner) {
  const auto prepare = [&](VkCommandBuffer commands) { scanner.Evict(commands); };
  return device_.SubmitApart(count, prepare, [&](VkCommandBuffer commands) {
    Bind(commands);
    const auto& [x, y, z] = groups_;
    vkCmdDispatch(commands, x, y, z);
  });
}

std::vector<reflect::Bytes> Kernel::Run() {
  memory_.Reset();
  Dispatch();
  return memory_.Read();
}

}  // namespace coopt::vulkan
