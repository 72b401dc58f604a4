// A program to record: each argument names a scene, which uses Vulkan in some way and checks its
// own results. It fails if the validation layer, which sees what our layer adds, says anything.
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <future>
#include <iostream>
#include <map>

#include "src/vulkan/device.hpp"
#include "tests/record/host.hpp"
#include "tests/record/planted.hpp"

namespace coopt::test {
namespace {

using vulkan::Check;
using Pair = std::array<VkDescriptorBufferInfo, 2>;

constexpr VkPipelineBindPoint kPoint = VK_PIPELINE_BIND_POINT_COMPUTE;
constexpr VkFlags kPushed = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;

// A kernel with a set, from tiles 1 and 2 to tiles 10 and 11 unless told otherwise.
struct Bound {
  Bound(Host& host, const std::string& name, const KernelOptions& options = {},
        std::vector<VkDescriptorBufferInfo> infos = {})
      : kernel(host.Kernel(name, options)), set(host.Set(kernel)) {
    if (infos.empty()) infos = {host.Tiles(1, 2), host.Tiles(10, 2)};
    host.Write(set, options, infos);
  }

  void Use(VkCommandBuffer commands, float scale = 2) const {
    Host::Use(commands, kernel, scale);
    vkCmdBindDescriptorSets(commands, kPoint, kernel.layout, 0, 1, &set, 0, nullptr);
  }
  VkCommandBuffer Once(Host& host, std::uint32_t groups = 2) const {
    return host.Encode([&](VkCommandBuffer commands) {
      Use(commands);
      vkCmdDispatch(commands, groups, 1, 1);
    });
  }

  HostKernel kernel;
  VkDescriptorSet set;
};

// Also a pipeline that is never dispatched, and commands that are never submitted.
void Sets(Host& host, const std::string& name) {
  host.Kernel("idle");
  const Bound bound(host, name);
  bound.Once(host);
  VkCommandBuffer commands = bound.Once(host);
  for (int i = 0; i < 3; ++i) host.Run(commands);
  host.Expect(11, 11 + 3 * 2 * 2);
}

void DynamicAndCopied(Host& host, const std::string& name) {
  const KernelOptions options = {.types = {2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC}};
  const Bound bound(host, name, options);
  const VkCopyDescriptorSet copy = {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET,
                                    nullptr,
                                    bound.set,
                                    0,
                                    0,
                                    host.Set(bound.kernel),
                                    0,
                                    0,
                                    2};
  vkUpdateDescriptorSets(host.device, 0, nullptr, 1, &copy);
  host.Run(host.Encode([&](VkCommandBuffer commands) {
    const std::uint32_t offsets[] = {kTileBytes, 10 * kTileBytes};
    Host::Use(commands, bound.kernel);
    vkCmdBindDescriptorSets(commands, kPoint, bound.kernel.layout, 0, 1, &copy.dstSet, 2, offsets);
    vkCmdDispatch(commands, 2, 1, 1);
  }));
  host.Expect(21, 21 + 2 * 3);
}

// Two buffers in one memory, whose bindings overlap, at an offset that is barely aligned.
void Aliased(Host& host, const std::string& name) {
  std::fill_n(host.floats + 64, 5 * 64, 3);
  const Bound bound(host, name, {},
                    {{host.buffer, kTileBytes + 16, 4 * kTileBytes},
                     {host.Buffer(3 * kTileBytes, 2 * kTileBytes), 0, VK_WHOLE_SIZE}});
  host.Run(bound.Once(host, 1));
  host.Expect(3, 9);
}

// Two dispatches that differ only in that the second's bindings share a tile.
void Overlaps(Host& host, const std::string& name) {
  for (const VkDeviceSize output : {20, 7})
    host.Run(Bound(host, name, {}, {host.Tiles(0, 8), host.Tiles(output, 8)}).Once(host));
}

void ByTemplate(Host& host, const std::string& name, bool pushes) {
  const HostKernel kernel = host.Kernel(name, {.flags = pushes ? kPushed : 0U});
  const VkDescriptorBufferInfo data[] = {{}, host.Tiles(1, 2), {}, host.Tiles(10, 2)};
  const VkDescriptorUpdateTemplateEntry entry = {
      0, 0, 2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sizeof data[0], 2 * sizeof data[0]};
  const VkDescriptorUpdateTemplateCreateInfo info = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
      nullptr,
      0,
      1,
      &entry,
      pushes ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
             : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
      kernel.set_layout,
      kPoint,
      kernel.layout};
  VkDescriptorUpdateTemplate pattern = VK_NULL_HANDLE;
  Check(vkCreateDescriptorUpdateTemplate(host.device, &info, nullptr, &pattern),
        "create a template");
  host.Own(pattern, vkDestroyDescriptorUpdateTemplate);
  host.Run(host.Encode([&](VkCommandBuffer commands) {
    Host::Use(commands, kernel);
    if (pushes) {
      vkCmdPushDescriptorSetWithTemplateKHR(commands, pattern, kernel.layout, 0, data);
    } else {
      VkDescriptorSet set = host.Set(kernel);
      vkUpdateDescriptorSetWithTemplate(host.device, set, pattern, data);
      vkCmdBindDescriptorSets(commands, kPoint, kernel.layout, 0, 1, &set, 0, nullptr);
    }
    vkCmdDispatch(commands, 2, 1, 1);
  }));
  host.Expect(11, 15);
}

// One binding at a time.
void Pushed(Host& host, const std::string& name) {
  const HostKernel kernel = host.Kernel(name, {.flags = kPushed});
  const Pair infos = {host.Tiles(1, 2), host.Tiles(10, 2)};
  host.Run(host.Encode([&](VkCommandBuffer commands) {
    Host::Use(commands, kernel);
    for (const std::uint32_t i : {0, 1}) {
      const VkWriteDescriptorSet write = {
          VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, VK_NULL_HANDLE, i, 0, 1,
          VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,      nullptr, &infos[i]};
      vkCmdPushDescriptorSetKHR(commands, kPoint, kernel.layout, 0, 1, &write);
    }
    vkCmdDispatch(commands, 2, 1, 1);
  }));
  host.Expect(11, 15);
}

// The addresses are pushed, and stand in tile 0 as well, which is bound as a uniform buffer.
void ByAddress(Host& host, const std::string& name, const std::string& declarations) {
  const VkDeviceAddress addresses[] = {host.address + kTileBytes, host.address + 10 * kTileBytes,
                                       host.address};
  std::memcpy(host.floats, addresses, sizeof addresses);
  const Bound bound(host, name, {declarations, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER}},
                    {host.Tiles(0, 1)});
  host.Run(host.Encode([&](VkCommandBuffer commands) {
    bound.Use(commands);
    vkCmdPushConstants(commands, bound.kernel.layout, VK_SHADER_STAGE_COMPUTE_BIT, 8,
                       sizeof addresses, addresses);
    vkCmdDispatch(commands, 2, 1, 1);
  }));
  host.Expect(11, 15);
}

// The first dispatch has no workgroups.
void Indirect(Host& host, const std::string& name) {
  const Bound bound(host, name);
  VkCommandBuffer commands = host.Encode([&](VkCommandBuffer encoder) {
    bound.Use(encoder);
    vkCmdDispatchIndirect(encoder, host.buffer, 16);
  });
  for (const std::uint32_t groups : {0, 2}) {
    const VkDispatchIndirectCommand counts = {groups, 1, 1};
    std::memcpy(host.floats + 4, &counts, sizeof counts);
    host.Run(commands);
  }
  host.Expect(11, 15);
}

// A secondary command buffer with a shader object, submitted before the signal that it waits for.
void Deferred(Host& host, const std::string& name) {
  const Bound bound(host, name, {.is_shader_object = true});
  VkCommandBuffer secondary = host.Encode(
      [&](VkCommandBuffer commands) {
        bound.Use(commands);
        vkCmdDispatch(commands, 2, 1, 1);
      },
      VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  const VkCommandBufferSubmitInfo primary = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                             host.Encode([&](VkCommandBuffer commands) {
                                               vkCmdExecuteCommands(commands, 1, &secondary);
                                             })};
  const VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                          VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
  VkSemaphore timeline = VK_NULL_HANDLE;
  Check(vkCreateSemaphore(host.device, &info, nullptr, &timeline), "create a semaphore");
  host.Own(timeline, vkDestroySemaphore);
  const VkSemaphoreSubmitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, timeline, 1,
                                      VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  const VkSubmitInfo2 submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &primary};
  Check(vkQueueSubmit2(host.queue, 1, &submit, VK_NULL_HANDLE), "submit");
  const VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline,
                                        1};
  Check(vkSignalSemaphore(host.device, &signal), "signal");
  Check(vkDeviceWaitIdle(host.device), "wait");
  host.Expect(11, 15);
}

// 300 dispatches in one command buffer, each with a scale of its own, in two sizes.
void Many(Host& host, const std::string& name) {
  const Bound bound(host, name, {}, {host.Tiles(0, 32), host.Tiles(32, 32)});
  host.Run(host.Encode([&](VkCommandBuffer commands) {
    for (int i = 0; i < 300; ++i) {
      bound.Use(commands, static_cast<float>(i + 1));
      vkCmdDispatch(commands, i < 200 ? 2 : 32, 1, 1);
      vulkan::Device::Barrier(commands);
    }
  }));
  host.Expect(33, 33 + 150 * 301);
}

void Based(Host& host, const std::string& name) {
  const Bound bound(host, name);
  host.Run(host.Encode([&](VkCommandBuffer commands) {
    bound.Use(commands);
    vkCmdDispatchBase(commands, 1, 0, 0, 1, 1, 1);
  }));
  host.Expect(11, 15);
}

void UpdatedLate(Host& host, const std::string& name) {
  const KernelOptions options = {.flags =
                                     VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT};
  const Bound bound(host, name, options);
  VkCommandBuffer commands = bound.Once(host);
  host.Write(bound.set, options, Pair{host.Tiles(3, 2), host.Tiles(10, 2)});
  host.Run(commands);
  host.Expect(11, 19);
}

// One command buffer, pending many times at once, with its dispatch in a secondary one or not.
void Resubmitted(Host& host, const std::string& name) {
  constexpr VkFlags kAtOnce = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
  const Bound bound(host, name);
  const auto dispatch = [&](VkCommandBuffer commands) {
    bound.Use(commands);
    vkCmdDispatch(commands, 2, 1, 1);
  };
  const auto execute = [&](VkCommandBuffer commands) {
    VkCommandBuffer secondary = host.Encode(dispatch, VK_COMMAND_BUFFER_LEVEL_SECONDARY, kAtOnce);
    vkCmdExecuteCommands(commands, 1, &secondary);
  };
  using Encoding = std::function<void(VkCommandBuffer)>;
  host.Run(host.Encode(name == "resubmitted" ? Encoding(dispatch) : execute,
                       VK_COMMAND_BUFFER_LEVEL_PRIMARY, kAtOnce),
           100);
  host.Expect(11, 11 + 100 * 2 * 2);
}

// Each step has a command buffer of its own, as a language model's tokens have.
void Steps(Host& host, const std::string& name) {
  const Bound bound(host, name);
  for (int step = 0; step < 70; ++step) {
    host.Run(host.Encode(
        [&](VkCommandBuffer commands) {
          bound.Use(commands);
          vkCmdDispatch(commands, 2, 1, 1);
        },
        VK_COMMAND_BUFFER_LEVEL_PRIMARY, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
  }
}

void Varying(Host& host, const std::string& name) {
  host.Run(Bound(host, name,
                 {.stage_flags = VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT |
                                 VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT})
               .Once(host));
}

// Three kernels read the same weights, which fill the buffer, at a place that the weights decide.
void Weights(vulkan::Instance& instance, VkDeviceSize mebibytes) {
  const VkDeviceSize tiles = (mebibytes << 20) / kTileBytes;
  Host host(instance, (tiles + 2) * kTileBytes);
  const KernelOptions options = {R"(
      layout(binding = 0) readonly buffer Src { float src[]; };
      layout(binding = 1) buffer Dst { float dst[]; };
      layout(push_constant) uniform Push { float given; };
      #define scale (given * src[uint(src[0])] / 2)
  )"};
  for (const char* name : {"first", "second", "third"}) {
    host.Run(Bound(host, name, options, {host.Tiles(2, tiles), host.Tiles(0, 2)}).Once(host));
  }
  host.Expect(1, 1 + 3 * 2 * 3);
}

// One shape of 1 MiB at four offsets, with so much unrelated data after it. Both bindings run to
// the end of that.
void ToTheEnd(vulkan::Instance& instance, VkDeviceSize mebibytes) {
  constexpr VkDeviceSize kTiles = 4096, kPlaces = 4, kLongestBinding = 128 << 20;
  const VkDeviceSize unrelated = (mebibytes << 20) / kTileBytes,
                     all = 2 * kTiles + kPlaces + unrelated;
  Host host(instance, all * kTileBytes);
  for (VkDeviceSize place = 0; place < kPlaces; ++place) {
    const auto from = [&](VkDeviceSize tile) {
      return host.Tiles(tile, unrelated != 0
                                  ? std::min<VkDeviceSize>(all - tile, kLongestBinding / kTileBytes)
                                  : kTiles);
    };
    host.Run(Bound(host, "to-end", {}, {from(0), from(kTiles + place)}).Once(host, kTiles));
  }
}

void Play(vulkan::Instance& instance, const std::string& name) {
  const std::string pointers = "\n#define src from.at\n#define dst to.at\n";
  const std::string push = "layout(push_constant) uniform Push { float scale; ";
  const auto by_address = [](const std::string& text) {
    return std::bind(ByAddress, std::placeholders::_1, std::placeholders::_2, text);
  };
  const std::map<std::string, std::function<void(Host&, const std::string&)>> scenes = {
      {"dynamic", DynamicAndCopied},
      {"aliased", Aliased},
      {"overlaps", Overlaps},
      {"template", [](Host& host, const std::string& own) { ByTemplate(host, own, false); }},
      {"pushed-template", [](Host& host, const std::string& own) { ByTemplate(host, own, true); }},
      {"pushed", Pushed},
      {"address", by_address(push + "Far from, to; };" + pointers)},
      {"uniform-address",
       by_address(push + "}; layout(binding = 0) uniform Table { Far from, to; };" + pointers)},
      {"integer-address",
       by_address(push +
                  "uint64_t from, to; };\n#define src Far(from).at\n#define dst Far(to).at\n")},
      {"chased-address",
       by_address(
           "layout(buffer_reference) buffer Table { Far from, to; };" + push +
           "Far a, b; Table table; };\n#define src table.from.at\n#define dst table.to.at\n")},
      {"indirect", Indirect},
      {"deferred", Deferred},
      {"many", Many},
      {"resubmitted", Resubmitted},
      {"resubmitted-secondary", Resubmitted},
      {"steps", Steps},
      {"varying", Varying},
      {"based", Based},
      {"late", UpdatedLate}};
  if (name.starts_with("planted")) return PlayPlanted(instance, name);
  if (name.starts_with("weights="))
    return Weights(instance, std::stoul(name.substr(name.find('=') + 1)));
  if (name.starts_with("to-end="))
    return ToTheEnd(instance, std::stoul(name.substr(name.find('=') + 1)));
  if (name == "threads") {
    auto other = std::async(std::launch::async, [&] { Play(instance, "threaded"); });
    Play(instance, "threaded");
    return other.get();
  }
  Host host(instance, 64 * kTileBytes, name == "robust");
  (scenes.contains(name) ? scenes.at(name) : Sets)(host, name);
  if (name == "crash") std::abort();
  if (name != "wait") return;
  std::ofstream("waiting").close();
  pause();
}

}  // namespace
}  // namespace coopt::test

int main(int argc, char** argv) {
  try {
    coopt::vulkan::Instance instance(/*validate=*/true);
    for (const char* name : std::span(argv, argc).subspan(1)) coopt::test::Play(instance, name);
    for (const std::string& message : instance.TakeMessages()) throw std::runtime_error(message);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "record_program: " << error.what() << "\n";
    return 3;
  }
}
