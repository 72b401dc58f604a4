#include "src/vulkan/texel.hpp"

#include <iterator>

#include "src/vulkan/error.hpp"

namespace coopt::vulkan {

TexelFormat FormatOf(const reflect::ImageInfo& image) {
  using enum ir::Scalar;
  // SPIR-V's Image Formats, from 1.
  constexpr TexelFormat kFormats[] = {
      {VK_FORMAT_R32G32B32A32_SFLOAT, kF32, 4},
      {VK_FORMAT_R16G16B16A16_SFLOAT, kF16, 4},
      {VK_FORMAT_R32_SFLOAT, kF32, 1},
      {VK_FORMAT_R8G8B8A8_UNORM, kU8, 4},
      {VK_FORMAT_R8G8B8A8_SNORM, kI8, 4},
      {VK_FORMAT_R32G32_SFLOAT, kF32, 2},
      {VK_FORMAT_R16G16_SFLOAT, kF16, 2},
      {VK_FORMAT_B10G11R11_UFLOAT_PACK32, kU32, 1},
      {VK_FORMAT_R16_SFLOAT, kF16, 1},
      {VK_FORMAT_R16G16B16A16_UNORM, kU16, 4},
      {VK_FORMAT_A2B10G10R10_UNORM_PACK32, kU32, 1},
      {VK_FORMAT_R16G16_UNORM, kU16, 2},
      {VK_FORMAT_R8G8_UNORM, kU8, 2},
      {VK_FORMAT_R16_UNORM, kU16, 1},
      {VK_FORMAT_R8_UNORM, kU8, 1},
      {VK_FORMAT_R16G16B16A16_SNORM, kI16, 4},
      {VK_FORMAT_R16G16_SNORM, kI16, 2},
      {VK_FORMAT_R8G8_SNORM, kI8, 2},
      {VK_FORMAT_R16_SNORM, kI16, 1},
      {VK_FORMAT_R8_SNORM, kI8, 1},
      {VK_FORMAT_R32G32B32A32_SINT, kI32, 4},
      {VK_FORMAT_R16G16B16A16_SINT, kI16, 4},
      {VK_FORMAT_R8G8B8A8_SINT, kI8, 4},
      {VK_FORMAT_R32_SINT, kI32, 1},
      {VK_FORMAT_R32G32_SINT, kI32, 2},
      {VK_FORMAT_R16G16_SINT, kI16, 2},
      {VK_FORMAT_R8G8_SINT, kI8, 2},
      {VK_FORMAT_R16_SINT, kI16, 1},
      {VK_FORMAT_R8_SINT, kI8, 1},
      {VK_FORMAT_R32G32B32A32_UINT, kU32, 4},
      {VK_FORMAT_R16G16B16A16_UINT, kU16, 4},
      {VK_FORMAT_R8G8B8A8_UINT, kU8, 4},
      {VK_FORMAT_R32_UINT, kU32, 1},
      {VK_FORMAT_A2B10G10R10_UINT_PACK32, kU32, 1},
      {VK_FORMAT_R32G32_UINT, kU32, 2},
      {VK_FORMAT_R16G16_UINT, kU16, 2},
      {VK_FORMAT_R8G8_UINT, kU8, 2},
      {VK_FORMAT_R16_UINT, kU16, 1},
      {VK_FORMAT_R8_UINT, kU8, 1},
      {VK_FORMAT_R64_UINT, kU64, 1},
      {VK_FORMAT_R64_SINT, kI64, 1},
  };
  if (image.format > std::size(kFormats)) throw Unsupported("an image has an unknown format");
  if (image.format != 0) return kFormats[image.format - 1];
  if (IsFloat(image.sampled_type)) return {VK_FORMAT_R32G32B32A32_SFLOAT, kF32, 4};
  if (IsSigned(image.sampled_type)) return {VK_FORMAT_R32G32B32A32_SINT, kI32, 4};
  return {VK_FORMAT_R32G32B32A32_UINT, kU32, 4};
}

}  // namespace coopt::vulkan
