#include "src/layer/switching/hooks.hpp"

#include "src/layer/registry.hpp"
#include "src/layer/tracking/commands.hpp"
#include "src/layer/tracking/observers.hpp"

namespace coopt::layer {
namespace {

std::atomic<std::uint64_t> removed_switchers = 0;

// The registry's lock would cost more than all else that a hook does.
Switcher& SwitcherOf(const void* dispatchable) {
  struct Found {
    const void* key;
    std::uint64_t removed;
    Switcher* switcher;
  };
  thread_local Found latest = {};
  const void* key = KeyOf(dispatchable);
  const std::uint64_t removed = removed_switchers;
  if (key != latest.key || removed != latest.removed)
    latest = {key, removed, All<Switcher>().Find(key).get()};
  return *latest.switcher;
}

template <auto kFunction, When kWhen, auto kObserver>
struct Followed;

template <typename Return, typename Handle, typename... Arguments,
          Return (*VkuDeviceDispatchTable::*kFunction)(Handle, Arguments...), When kWhen,
          auto kObserver>
struct Followed<kFunction, kWhen, kObserver> {
  static VKAPI_ATTR Return VKAPI_CALL Call(Handle handle, Arguments... arguments) {
    Switcher& switcher = SwitcherOf(handle);
    const auto observe = [&] { kObserver(switcher, handle, arguments...); };
    if constexpr (kWhen == When::kBefore) {
      switcher.Do(observe);
      return (switcher.driver.*kFunction)(handle, arguments...);
    } else {
      const VkResult result = (switcher.driver.*kFunction)(handle, arguments...);
      if (result == VK_SUCCESS) switcher.Do(observe);
      return result;
    }
  }
};

// Returns whether a winner took it. Another pipeline of the same layout disturbs no other state.
bool DispatchWinner(Switcher& switcher, VkCommandBuffer commands,
                    const std::array<std::uint32_t, 3>& groups) {
  const LaunchChoices::Choice* choice = nullptr;
  VkPipeline own = VK_NULL_HANDLE;
  switcher.Do([&] {
    const Switcher::State& state = switcher.BindingsOf(commands);
    choice = switcher.Choose(state, groups);
    if (choice != nullptr) own = state.pipeline->own;
  });
  if (choice == nullptr) return false;
  const auto [x, y, z] = choice->launch.groups;
  switcher.driver.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, choice->pipeline);
  switcher.driver.CmdDispatch(commands, x, y, z);
  switcher.driver.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, own);
  return true;
}

VKAPI_ATTR void VKAPI_CALL ChooseAndDispatch(VkCommandBuffer commands, std::uint32_t x,
                                             std::uint32_t y, std::uint32_t z) {
  Switcher& switcher = SwitcherOf(commands);
  if (!DispatchWinner(switcher, commands, {x, y, z}))
    switcher.driver.CmdDispatch(commands, x, y, z);
}

template <auto kNext>
VKAPI_ATTR void VKAPI_CALL ChooseAndDispatchBase(VkCommandBuffer commands, std::uint32_t base_x,
                                                 std::uint32_t base_y, std::uint32_t base_z,
                                                 std::uint32_t x, std::uint32_t y,
                                                 std::uint32_t z) {
  Switcher& switcher = SwitcherOf(commands);
  if ((base_x | base_y | base_z) != 0 || !DispatchWinner(switcher, commands, {x, y, z}))
    (switcher.driver.*kNext)(commands, base_x, base_y, base_z, x, y, z);
}

// Any link that is not known to be harmless may import something.
bool MayImport(const VkMemoryAllocateInfo& info) {
  for (auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link; link = link->pNext) {
    if (link->sType != VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO &&
        link->sType != VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO &&
        link->sType != VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT)
      return true;
  }
  return false;
}

constexpr auto kAddMemory = [](Switcher& s, VkDevice, auto* info, auto, auto* memory) {
  s.SetImported(*memory, MayImport(*info));
};
constexpr auto kDropMemory = [](Switcher& s, VkDevice, VkDeviceMemory memory, auto) {
  s.SetImported(memory, false);
  s.buffers.Free(memory, [] {});
};
constexpr auto kAddBuffer = [](Switcher& s, VkDevice, auto* info, auto, auto* buffer) {
  s.buffers.Add(*buffer, info->size, false);
};
constexpr auto kDropBuffer = [](Switcher& s, VkDevice, VkBuffer buffer, auto) {
  s.buffers.Destroy(buffer, [] {});
};
constexpr auto kDropState = [](Switcher& s, VkCommandBuffer commands, auto...) {
  s.Reset(commands);
};

template <template <auto, When, auto> class Observed>
PFN_vkVoidFunction FindSwitchingHook(std::string_view name) {
  static const Hook kHooks[] = {
      AFTER(AllocateMemory, kAddMemory),
      BEFORE(FreeMemory, kDropMemory),
      AFTER(CreateBuffer, kAddBuffer),
      BEFORE(DestroyBuffer, kDropBuffer),
      BEFORE(BeginCommandBuffer, kDropState),
      BEFORE(EndCommandBuffer, kDropState),
      HOOK(CmdDispatch, ChooseAndDispatch),
      PROMOTED(INSTEAD_BY, CmdDispatchBase, ChooseAndDispatchBase),
  };
  return FindHook(name, {kHooks, BindingHooks<Observed>(), PipelineHooks<Observed>()});
}

}  // namespace

void AddSwitcher(const void* key, std::shared_ptr<Switcher> switcher) {
  All<Switcher>().Add(key, std::move(switcher));
}

void RemoveSwitcher(const void* key) {
  All<Switcher>().Remove(key);
  ++removed_switchers;
}

PFN_vkVoidFunction SwitchingHook(std::string_view name, Switcher& switcher) {
  // A command that is newer than this build may set what a dispatch uses.
  const auto mentions = [&](const char* word) { return name.find(word) != name.npos; };
  if (name.starts_with("vkCmd") && !EncodingHook(name) &&
      (mentions("DescriptorSet") || mentions("PushConstants") || mentions("BindPipeline") ||
       mentions("BindShaders")))
    switcher.GiveUp();
  return FindSwitchingHook<Followed>(name);
}

}  // namespace coopt::layer
