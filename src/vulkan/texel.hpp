#pragma once

#include <volk.h>

#include <cstdint>

#include "src/reflect/reflect.hpp"

namespace coopt::vulkan {

struct TexelFormat {
  VkFormat format;
  ir::Scalar channel;  // Normalized and packed formats count as integers.
  std::uint32_t channels;

  std::uint32_t size() const { return SizeOf(channel) * channels; }
};

// The format that the module declares, or else four 32-bit channels.
TexelFormat FormatOf(const reflect::ImageInfo& image);

}  // namespace coopt::vulkan
