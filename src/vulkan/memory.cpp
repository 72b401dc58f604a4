#include "src/vulkan/memory.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/vulkan/error.hpp"
#include "src/vulkan/texel.hpp"

namespace coopt::vulkan {
namespace {

using std::to_string;

void RequireAtMost(std::uint64_t size, std::uint64_t limit, const std::string& what) {
  if (size <= limit) return;
  throw Unsupported(what + " has size " + to_string(size) + ", but the device allows " +
                    to_string(limit));
}

}  // namespace

Memory::Memory(Device& device, reflect::Launch launch)
    : device_(device), launch_(std::move(launch)), objects_(device) {
  std::uint64_t largest = 1;
  for (const reflect::Bytes& contents : launch_.buffers) {
    if (contents.empty()) throw Error("a buffer is empty");
    RequireAtMost(contents.size(), device.info().max_buffer_size, "a buffer");
    const std::uint64_t size = Padding(buffers_.size()) + contents.size();
    buffers_.push_back(CreateBuffer(size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0).handle);
    largest = std::max<std::uint64_t>(largest, contents.size());
  }
  const Buffer staging = CreateBuffer(
      largest, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
      VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  staging_ = staging.handle;
  Check(vkMapMemory(device.handle(), staging.memory, 0, VK_WHOLE_SIZE, 0, &staged_), "map memory");
  PatchAddresses();
}

Memory::Buffer Memory::CreateBuffer(std::uint64_t size, VkMemoryPropertyFlags required,
                                    VkMemoryPropertyFlags preferred) {
  constexpr VkBufferUsageFlags kUsage =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
      VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
      VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  VkBuffer buffer = objects_.Create(
      vkCreateBuffer, vkDestroyBuffer,
      {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size, kUsage}, "create a buffer");
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_.handle(), buffer, &needs);
  VkDeviceMemory memory = objects_.Allocate(needs, required, preferred);
  Check(vkBindBufferMemory(device_.handle(), buffer, memory, 0), "bind memory");
  return {buffer, memory};
}

// The bytes before a buffer's contents.
std::uint64_t Memory::Padding(std::size_t buffer) const {
  constexpr std::uint64_t kStrictestAlignment = 256;
  return launch_.origins.contains(buffer) ? launch_.origins.at(buffer) % kStrictestAlignment : 0;
}

void Memory::PatchAddresses() {
  for (const reflect::AddressPatch& patch : launch_.addresses) {
    const VkBufferDeviceAddressInfo query = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                             buffers_.at(patch.buffer)};
    const VkDeviceAddress address =
        vkGetBufferDeviceAddress(device_.handle(), &query) + Padding(patch.buffer) + patch.plus;
    reflect::Bytes& target = patch.into ? launch_.buffers.at(*patch.into) : launch_.push_constants;
    const std::uint64_t end = patch.offset + sizeof address;
    if (!patch.into && end <= device_.info().properties.limits.maxPushConstantsSize) {
      target.resize(std::max<std::uint64_t>(target.size(), end));
    }
    if (end > target.size()) {
      throw Error("there is no room for a device address at offset " + to_string(patch.offset));
    }
    std::memcpy(target.data() + patch.offset, &address, sizeof address);
  }
}

std::size_t Memory::BufferAt(const reflect::Resource& resource, const reflect::Slot& slot) const {
  const auto bound = launch_.bindings.find(slot);
  if (bound == launch_.bindings.end()) throw Error("no buffer is given for " + Describe(slot));
  const std::size_t size = launch_.buffers.at(bound->second).size();
  if (resource.kind == reflect::ResourceKind::kUniformBuffer && size < resource.layout.size) {
    throw Error(Describe(slot) + " needs " + to_string(resource.layout.size) +
                " bytes, but its buffer has " + to_string(size));
  }
  return bound->second;
}

void Memory::RequireFormat(const reflect::Resource& resource) const {
  VkFormatProperties offered;
  vkGetPhysicalDeviceFormatProperties(device_.info().handle, FormatOf(resource.image).format,
                                      &offered);
  VkFlags present = offered.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
  if (resource.kind == reflect::ResourceKind::kStorageImage) {
    present = offered.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
  } else if (resource.kind == reflect::ResourceKind::kStorageTexelBuffer) {
    present = offered.bufferFeatures & VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT;
  } else if (resource.kind == reflect::ResourceKind::kUniformTexelBuffer) {
    present = offered.bufferFeatures & VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
  }
  if (present == 0) {
    throw Unsupported(device_.info().name + " lacks the format of " + Describe(resource.slot));
  }
}

Memory::View Memory::ViewOf(const reflect::Resource& resource, const reflect::Slot& slot) {
  const VkPhysicalDeviceLimits& limits = device_.info().properties.limits;
  const reflect::ResourceKind kind = resource.kind;
  View view;
  if (kind == reflect::ResourceKind::kSampler ||
      kind == reflect::ResourceKind::kCombinedImageSampler) {
    // Nearest and repeating, which every format supports.
    view.image.sampler =
        objects_.Create(vkCreateSampler, vkDestroySampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO},
                        "create a sampler");
    if (kind == reflect::ResourceKind::kSampler) return view;
  }
  const std::size_t index = BufferAt(resource, slot);
  const std::uint64_t whole = launch_.buffers[index].size();
  const auto [from, size] =
      launch_.parts.contains(slot) ? launch_.parts.at(slot) : reflect::ByteRange{0, whole};
  if (from + size > whole) throw Error(Describe(slot) + " ends past its buffer");
  const auto aligned = [&, start = Padding(index) + from](std::uint64_t alignment) {
    if (start % alignment == 0) return start;
    throw Unsupported(Describe(slot) + " starts at a byte that is no multiple of " +
                      to_string(alignment) + ", as " + device_.info().name + " demands");
  };
  if (kind == reflect::ResourceKind::kStorageBuffer) {
    RequireAtMost(size, limits.maxStorageBufferRange, Describe(slot));
    view.buffer = {buffers_[index], aligned(limits.minStorageBufferOffsetAlignment), size};
  } else if (kind == reflect::ResourceKind::kUniformBuffer) {
    view.buffer = {buffers_[index], aligned(limits.minUniformBufferOffsetAlignment),
                   std::min<std::uint64_t>(size, limits.maxUniformBufferRange)};
  } else if (Padding(index) != 0 || size != whole) {
    throw Error(Describe(slot) + " holds texels, so it takes a whole buffer with no offset");
  } else if (kind == reflect::ResourceKind::kStorageTexelBuffer ||
             kind == reflect::ResourceKind::kUniformTexelBuffer) {
    RequireFormat(resource);
    const TexelFormat texel = FormatOf(resource.image);
    RequireAtMost(size / texel.size(), limits.maxTexelBufferElements, Describe(slot));
    view.texels = objects_.Create(vkCreateBufferView, vkDestroyBufferView,
                                  {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0,
                                   buffers_[index], texel.format, 0, VK_WHOLE_SIZE},
                                  "create a buffer view");
  } else {
    view.image.imageView = ImageAt(resource, slot).view;
    view.image.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
  }
  return view;
}

const Memory::Image& Memory::ImageAt(const reflect::Resource& resource, const reflect::Slot& slot) {
  if (images_.contains(slot)) return images_.at(slot);
  RequireFormat(resource);
  const reflect::ImageInfo& info = resource.image;
  const TexelFormat texel = FormatOf(info);
  const std::size_t index = BufferAt(resource, slot);
  if (!launch_.image_extents.contains(slot)) throw Error(Describe(slot) + " needs an extent");
  std::array<std::uint32_t, 3> extent = launch_.image_extents.at(slot);
  const std::uint32_t layers = info.arrayed ? std::exchange(extent.at(info.dimensions), 1) : 1;
  const VkPhysicalDeviceLimits& limits = device_.info().properties.limits;
  const std::uint32_t longest[] = {limits.maxImageDimension1D, limits.maxImageDimension2D,
                                   limits.maxImageDimension3D};
  for (std::uint32_t i = 0; i < 3; ++i) {
    RequireAtMost(extent[i], i < info.dimensions ? longest[info.dimensions - 1] : 1,
                  std::string("side ") + "xyz"[i] + " of " + Describe(slot));
  }
  RequireAtMost(layers, limits.maxImageArrayLayers, "the image array at " + Describe(slot));
  if (std::uint64_t{extent[0]} * extent[1] * extent[2] * layers * texel.size() >
      launch_.buffers[index].size()) {
    throw Error("the buffer of " + Describe(slot) + " is smaller than its image");
  }

  const VkImageUsageFlags usage = resource.kind == reflect::ResourceKind::kStorageImage
                                      ? VK_IMAGE_USAGE_STORAGE_BIT
                                      : VK_IMAGE_USAGE_SAMPLED_BIT;
  const VkExtent3D size = {extent[0], extent[1], extent[2]};
  VkImage image = objects_.Create(
      vkCreateImage, vkDestroyImage,
      {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, nullptr, 0, VkImageType(info.dimensions - 1),
       texel.format, size, 1, layers, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_TILING_OPTIMAL,
       usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT},
      "create an image");
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device_.handle(), image, &needs);
  Check(vkBindImageMemory(device_.handle(), image,
                          objects_.Allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0), 0),
        "bind memory");
  const VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers};
  const auto view_type = VkImageViewType(
      (info.arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D) + info.dimensions - 1);
  VkImageView view = objects_.Create(vkCreateImageView, vkDestroyImageView,
                                     {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      nullptr,
                                      0,
                                      image,
                                      view_type,
                                      texel.format,
                                      {},
                                      whole},
                                     "create an image view");
  device_.Submit([&](VkCommandBuffer commands) {
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .image = image,
                                          .subresourceRange = whole};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         0, 0, nullptr, 0, nullptr, 1, &barrier);
  });
  const VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, layers},
                                    .imageExtent = size};
  return images_[slot] = {image, view, index, region};
}

void Memory::Reset() {
  for (std::size_t i = 0; i < buffers_.size(); ++i) Reset(i);
}

void Memory::Reset(std::size_t buffer) {
  const VkBufferCopy whole = {0, Padding(buffer), launch_.buffers[buffer].size()};
  std::memcpy(staged_, launch_.buffers[buffer].data(), whole.size);
  device_.Submit([&](VkCommandBuffer commands) {
    vkCmdCopyBuffer(commands, staging_, buffers_[buffer], 1, &whole);
    for (const auto& [slot, image] : images_) {
      if (image.buffer != buffer) continue;
      vkCmdCopyBufferToImage(commands, staging_, image.handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                             &image.region);
    }
  });
}

std::vector<reflect::Bytes> Memory::Read() {
  std::vector<reflect::Bytes> contents;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const VkBufferCopy whole = {Padding(i), 0, launch_.buffers[i].size()};
    device_.Submit([&](VkCommandBuffer commands) {
      vkCmdCopyBuffer(commands, buffers_[i], staging_, 1, &whole);
      for (const auto& [slot, image] : images_) {
        if (image.buffer != i) continue;
        Device::Barrier(commands);
        vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, staging_, 1,
                               &image.region);
      }
    });
    const auto* begin = static_cast<const std::uint8_t*>(staged_);
    contents.emplace_back(begin, begin + whole.size);
  }
  return contents;
}

}  // namespace coopt::vulkan
