#include "src/vulkan/memory.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/vulkan/error.hpp"
#include "src/vulkan/texel.hpp"

namespace coopt::vulkan {
namespace {

using reflect::ByteRange;
using std::to_string;

constexpr std::uint64_t kMostStagedBytes = 16 << 20;

void RequireAtMost(std::uint64_t size, std::uint64_t limit, const std::string& what) {
  if (size <= limit) return;
  throw Unsupported(what + " has size " + to_string(size) + ", but the device allows " +
                    to_string(limit));
}

}  // namespace

Memory::Memory(Device& device, reflect::Launch launch)
    : device_(device), launch_(std::move(launch)), objects_(device) {
  std::uint64_t largest = 1;
  for (std::size_t i = 0; i < launch_.buffers.size(); ++i) {
    if (launch_.buffers[i].empty()) throw Error("a buffer is empty");
    RequireAtMost(launch_.SizeOf(i), device.info().max_buffer_size, "a buffer");
    buffers_.emplace_back(device, OnDevice(i, {0, launch_.SizeOf(i)}).end(),
                          Buffer::Place::kDevice);
    largest = std::max(largest, buffers_.back().size());
  }
  staging_.emplace(device, std::min(largest, kMostStagedBytes), Buffer::Place::kHost);
  PatchAddresses();
  for (std::size_t i = 0; i < buffers_.size(); ++i) Upload(i);
}

// Widened to whole units.
ByteRange Memory::OnDevice(std::size_t buffer, ByteRange range) const {
  if (range.size == 0) return {};
  constexpr std::uint64_t kUnit = Scanner::kUnit;
  const std::uint64_t begin = (Padding(buffer) + range.offset) / kUnit * kUnit;
  return {begin, (Padding(buffer) + range.end() + kUnit - 1) / kUnit * kUnit - begin};
}

ByteRange Memory::GivenOnDevice(std::size_t buffer) const {
  return OnDevice(buffer, {launch_.MarginsOf(buffer).before, launch_.buffers[buffer].size()});
}

void Memory::Upload(std::size_t buffer) {
  const ByteRange given = GivenOnDevice(buffer);
  const reflect::Bytes& bytes = launch_.buffers[buffer];
  const Buffer& original =
      originals_.emplace_back(device_, given.size, Buffer::Place::kDeviceIfRoom);
  Fill(device_, original, 0, given.size, reflect::kFiller);
  const std::uint64_t start = Padding(buffer) + launch_.MarginsOf(buffer).before - given.offset;
  for (std::uint64_t done = 0; done < bytes.size(); done += staging_->size()) {
    const std::uint64_t size = std::min(bytes.size() - done, staging_->size());
    std::memcpy(staging_->mapped(), &bytes[done], size);
    Copy(device_, *staging_, original, {0, start + done, size});
  }
}

void Memory::Download(const Buffer& from, std::uint64_t offset, std::span<std::uint8_t> to) {
  for (std::uint64_t done = 0; done < to.size(); done += staging_->size()) {
    const std::uint64_t size = std::min(to.size() - done, staging_->size());
    Copy(device_, from, *staging_, {offset + done, 0, size});
    std::memcpy(&to[done], staging_->mapped(), size);
  }
}

// The bytes before a buffer's contents.
std::uint64_t Memory::Padding(std::size_t buffer) const {
  constexpr std::uint64_t kStrictestAlignment = 256;
  return launch_.origins.contains(buffer) ? launch_.origins.at(buffer) % kStrictestAlignment : 0;
}

void Memory::PatchAddresses() {
  for (const reflect::AddressPatch& patch : launch_.addresses) {
    const VkDeviceAddress address =
        buffers_.at(patch.buffer).address() + Padding(patch.buffer) + patch.plus;
    reflect::Bytes& target = patch.into ? launch_.buffers.at(*patch.into) : launch_.push_constants;
    const std::uint64_t margin = patch.into ? launch_.MarginsOf(*patch.into).before : 0;
    const std::uint64_t end = patch.offset + sizeof address;
    if (!patch.into && end <= device_.info().properties.limits.maxPushConstantsSize) {
      target.resize(std::max<std::uint64_t>(target.size(), end));
    }
    if (patch.offset < margin || end > margin + target.size()) {
      throw Error("there is no room for a device address at offset " + to_string(patch.offset));
    }
    std::memcpy(&target[patch.offset - margin], &address, sizeof address);
  }
}

std::size_t Memory::BufferAt(const reflect::Resource& resource, const reflect::Slot& slot) const {
  const auto bound = launch_.bindings.find(slot);
  if (bound == launch_.bindings.end()) throw Error("no buffer is given for " + Describe(slot));
  const std::uint64_t size = launch_.SizeOf(bound->second);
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
  const std::uint64_t whole = launch_.SizeOf(index);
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
    view.buffer = {buffers_[index].handle(), aligned(limits.minStorageBufferOffsetAlignment), size};
  } else if (kind == reflect::ResourceKind::kUniformBuffer) {
    view.buffer = {buffers_[index].handle(), aligned(limits.minUniformBufferOffsetAlignment),
                   std::min<std::uint64_t>(size, limits.maxUniformBufferRange)};
  } else if (Padding(index) != 0 || size != whole) {
    throw Error(Describe(slot) + " holds texels, so it takes a whole buffer with no offset");
  } else if (kind == reflect::ResourceKind::kStorageTexelBuffer ||
             kind == reflect::ResourceKind::kUniformTexelBuffer) {
    RequireFormat(resource);
    const TexelFormat texel = FormatOf(resource.image);
    RequireAtMost(size / texel.size(), limits.maxTexelBufferElements, Describe(slot));
    view.texels = objects_.Create(
        vkCreateBufferView, vkDestroyBufferView,
        {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffers_[index].handle(),
         texel.format, 0, size / texel.size() * texel.size()},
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
      launch_.SizeOf(index)) {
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
  Ranges all;
  for (std::size_t i = 0; i < buffers_.size(); ++i) all.push_back({0, launch_.SizeOf(i)});
  Reset(all);
}

void Memory::Reset(const Ranges& ranges) {
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const ByteRange range = OnDevice(i, ranges[i]), given = GivenOnDevice(i),
                    both = Intersection(range, given);
    if (both.size != range.size)
      Fill(device_, buffers_[i], range.offset, range.size, reflect::kFiller);
    Copy(device_, originals_[i], buffers_[i], {both.offset - given.offset, both.offset, both.size});
  }
  if (images_.empty()) return;
  device_.Submit([&](VkCommandBuffer commands) {
    for (const auto& [slot, image] : images_)
      vkCmdCopyBufferToImage(commands, buffers_[image.buffer].handle(), image.handle,
                             VK_IMAGE_LAYOUT_GENERAL, 1, &image.region);
  });
}

void Memory::CopyImagesToBuffers() {
  for (const auto& [slot, image] : images_) {
    device_.Submit([&, image = image](VkCommandBuffer commands) {
      vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL,
                             buffers_[image.buffer].handle(), 1, &image.region);
    });
  }
}

std::vector<reflect::Bytes> Memory::Read() {
  std::vector<reflect::Bytes> contents;
  contents.reserve(buffers_.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    contents.push_back(Read(i, {0, launch_.SizeOf(i)}));
  return contents;
}

reflect::Bytes Memory::Read(std::size_t buffer, ByteRange range) {
  CopyImagesToBuffers();
  reflect::Bytes bytes(range.size);
  Download(buffers_[buffer], Padding(buffer) + range.offset, bytes);
  return bytes;
}

reflect::Bytes Memory::Read(const Outputs& outputs, std::size_t buffer, ByteRange range) {
  reflect::Bytes bytes = launch_.Contents(buffer, range);
  const ByteRange kept = outputs.ranges.empty() ? ByteRange() : outputs.ranges[buffer],
                  both = Intersection(kept, range);
  if (both.size == 0) return bytes;
  Download(*outputs.copies[buffer], Padding(buffer) + both.offset - OnDevice(buffer, kept).offset,
           std::span(bytes).subspan(both.offset - range.offset, both.size));
  return bytes;
}

Memory::Ranges Memory::FindDifferences(Scanner& scanner, const Outputs& outputs, bool margins) {
  CopyImagesToBuffers();
  Ranges ranges(buffers_.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const ByteRange whole = {Padding(i), launch_.SizeOf(i)}, all = OnDevice(i, {0, whole.size}),
                    given = GivenOnDevice(i);
    const ByteRange kept = OnDevice(i, outputs.ranges.empty() ? ByteRange() : outputs.ranges[i]);
    std::array edges = {all.offset,
                        all.end(),
                        given.offset,
                        given.end(),
                        std::max(kept.offset, all.offset),
                        std::max(kept.end(), all.offset)};
    std::ranges::sort(edges);
    for (std::size_t edge = 1; edge < edges.size(); ++edge) {
      const ByteRange piece = {edges[edge - 1], edges[edge] - edges[edge - 1]};
      VkDeviceAddress expected = 0;
      if (Intersection(piece, given).size != 0)
        expected = originals_[i].address() + piece.offset - given.offset;
      if (Intersection(piece, kept).size != 0)
        expected = outputs.copies[i]->address() + piece.offset - kept.offset;
      if (expected == 0 && !margins) continue;
      const ByteRange found =
          scanner.FindDifferences(buffers_[i].address() + piece.offset, expected, piece.size);
      const ByteRange inside = Intersection({piece.offset + found.offset, found.size}, whole);
      if (inside.size != 0)
        ranges[i] = Hull(ranges[i], {inside.offset - whole.offset, inside.size});
    }
  }
  return ranges;
}

Memory::Outputs Memory::Keep(Scanner& scanner) {
  Outputs outputs = {FindDifferences(scanner, {})};
  outputs.copies.resize(buffers_.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const ByteRange range = OnDevice(i, outputs.ranges[i]);
    if (range.size == 0) continue;
    outputs.copies[i] = std::make_unique<Buffer>(device_, range.size, Buffer::Place::kDeviceIfRoom);
    Copy(device_, buffers_[i], *outputs.copies[i], {range.offset, 0, range.size});
  }
  return outputs;
}

}  // namespace coopt::vulkan
