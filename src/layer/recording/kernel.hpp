// A matrix pipeline that is being recorded, and the choice of which dispatches to copy.
#pragma once

#include <set>

#include "src/layer/recording/snapshot.hpp"
#include "src/layer/request.hpp"

namespace coopt::layer {

// Shared by all pipelines with the same module, constants and settings.
class Kernel {
 public:
  // A snapshot in a command buffer.
  struct Copy {
    Snapshot snapshot;
    VkCommandBuffer commands;
    bool is_submitted = false;
  };
  struct Launch {
    std::string name;
    bool is_settled = false;  // It has its workload, or will never have one.
    std::string obstacle;
    std::vector<std::weak_ptr<Copy>> copies;
    std::uint32_t attempts = 0;

    bool WantsCopyIn(VkCommandBuffer commands);
  };

  explicit Kernel(const Request& request);

  // With no launches.
  const formats::RecordedKernel& description() const { return description_; }
  std::span<const std::uint32_t> words() const { return words_; }
  // Once there has been a dispatch.
  const reflect::ModuleInfo& module() const { return *module_; }

  Dispatch Resolve(const DispatchCall& call, const BoundSets& sets, const reflect::Bytes& push,
                   const Buffers& buffers);
  Launch& LaunchOf(const Dispatch& dispatch);

 private:
  void Reflect();

  formats::RecordedKernel description_;
  const Words words_;
  std::optional<reflect::ModuleInfo> module_;
  std::string obstacle_;
  std::map<std::string, Launch> launches_;  // By shape or size class.
};

}  // namespace coopt::layer
