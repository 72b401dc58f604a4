#include "tests/record/planted.hpp"

#include <algorithm>
#include <cstring>
#include <iostream>

#include "src/vulkan/device.hpp"
#include "tests/record/host.hpp"

namespace coopt::test {
namespace {

// With WRONG, it counts on a scale of 2. It also goes wrong from 1000 on, which shows who ran.
constexpr const char* kSource = R"(#version 450
  layout(local_size_x = 64) in;
  layout(constant_id = 1) const uint WRONG = 0;
  layout(binding = 0) readonly buffer Src { float src[]; };
  layout(binding = 1) writeonly buffer Dst { float dst[]; };
  layout(push_constant) uniform Push { float scale; };
  void main() {
    uint i = gl_GlobalInvocationID.x, waste = i;
    for (uint k = 0; k < (WRONG == 0 ? 500 : 1); ++k) waste = waste * waste + k;
    dst[i] = WRONG == 0 ? src[i] * scale + float(waste == 0x12345678) : min(src[i], 999) * 2;
  })";

struct Variation {
  const char* name;
  float scale = 2;
  std::uint32_t groups = 2;
  VkDeviceSize first_output = 10, output_tiles = 3;
  VkDescriptorSetLayoutCreateFlags flags = 0;
  bool is_dynamic = false, is_indirect = false, has_base = false, is_robust = false,
       is_secondary = false;
  VkPipelineShaderStageCreateFlags stage_flags = 0;
};

// Returns whether WRONG was set.
bool Dispatch(vulkan::Instance& instance, const Variation& how, float input) {
  constexpr VkPipelineBindPoint kBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE;
  Host host(instance, 64 * kTileBytes, how.is_robust);
  std::fill_n(host.floats + 64, 3 * 64, input);
  const VkDispatchIndirectCommand counts = {how.groups, 1, 1};
  std::memcpy(host.floats, &counts, sizeof counts);
  KernelOptions options = {.flags = how.flags, .stage_flags = how.stage_flags, .source = kSource};
  if (how.is_dynamic) options.types.assign(2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC);
  const HostKernel kernel = host.Kernel("planted", options);
  const std::uint32_t offsets[] = {
      0, static_cast<std::uint32_t>(how.is_dynamic ? how.first_output * kTileBytes : 0)};
  const auto bind = [&](VkCommandBuffer commands, VkDeviceSize first, VkDeviceSize tiles) {
    const VkDescriptorBufferInfo infos[] = {host.Tiles(1, 3),
                                            host.Tiles(first - offsets[1] / kTileBytes, tiles)};
    if (how.flags == VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR) {
      const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                          .descriptorCount = 2,
                                          .descriptorType = options.types[0],
                                          .pBufferInfo = infos};
      return vkCmdPushDescriptorSetKHR(commands, kBindPoint, kernel.layout, 0, 1, &write);
    }
    VkDescriptorSet set = host.Set(kernel);
    host.Write(set, options, infos);
    vkCmdBindDescriptorSets(commands, kBindPoint, kernel.layout, 0, 1, &set, how.is_dynamic ? 2 : 0,
                            offsets);
  };
  const auto encode = [&](VkCommandBuffer commands) {
    Host::Use(commands, kernel, how.scale);
    bind(commands, how.first_output, how.output_tiles);
    if (how.is_indirect) {
      vkCmdDispatchIndirect(commands, host.buffer, 0);
    } else {
      vkCmdDispatchBase(commands, how.has_base ? 1 : 0, 0, 0, how.groups, 1, 1);
    }
    if (input < 1000) return;
    // The program's pipeline and its push constants must still be there.
    vulkan::Device::Barrier(commands);
    bind(commands, 40, 3);
    vkCmdDispatch(commands, 3, 1, 1);
  };
  host.Run(host.Encode([&](VkCommandBuffer commands) {
    if (!how.is_secondary) return encode(commands);
    VkCommandBuffer secondary = host.Encode(encode, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    vkCmdExecuteCommands(commands, 1, &secondary);
  }));
  if (input >= 1000 && how.first_output > 3) host.Expect(42, input * how.scale);
  return host.floats[64 * (how.first_output + (how.has_base ? 1 : 0))] != input * how.scale;
}

}  // namespace

void PlayPlanted(vulkan::Instance& instance, const std::string& name) {
  if (name != "planted-others") {
    Dispatch(instance, {.is_indirect = name == "planted-indirect"}, 5);
    return;
  }
  const Variation variations[] = {
      {"same"},
      {.name = "elsewhere", .first_output = 20},
      {.name = "larger", .output_tiles = 9},
      {.name = "dynamic", .is_dynamic = true},
      {.name = "pushed", .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR},
      {.name = "secondary", .is_secondary = true},
      {.name = "smaller", .output_tiles = 2},
      {.name = "scale", .scale = 3},
      {.name = "grid", .groups = 1},
      {.name = "in-place", .first_output = 1},
      {.name = "dynamic-in-place", .first_output = 1, .is_dynamic = true},
      {.name = "late", .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT},
      {.name = "indirect", .is_indirect = true},
      {.name = "based", .has_base = true},
      {.name = "robust", .is_robust = true},
      {.name = "flags", .stage_flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT}};
  std::cout << "switched:";
  for (const Variation& each : variations) {
    if (Dispatch(instance, each, 1000)) std::cout << " " << each.name;
  }
  std::cout << ".\n";
}

}  // namespace coopt::test
