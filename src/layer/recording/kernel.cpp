#include "src/layer/recording/kernel.hpp"

#include <algorithm>

#include "src/driver/hash.hpp"
#include "src/driver/spirv_tools.hpp"
#include "src/io/error.hpp"
#include "src/io/text.hpp"

namespace coopt::layer {
namespace {

// A language model has a new shape for each length of its context. Later ones go by size class.
constexpr std::size_t kMostExactShapes = 8;
constexpr std::size_t kMostWaitingCopies = 3;
constexpr std::uint32_t kMostAttempts = 32;

std::string NameOf(const Request& request) {
  const GpuIdentity& gpu = request.device.gpu;
  std::string key = request.Name() + gpu.name + std::to_string(gpu.driver_version);
  for (const std::string& feature : request.robustness) key += feature;
  for (const std::string& flag : request.flags) key += flag;
  return FormatHash(Hash(key + (request.in_bounds ? "+" : "-")));
}

}  // namespace

// A command buffer that has not been submitted may never be, so another gets a copy too.
bool Kernel::Launch::WantsCopyIn(VkCommandBuffer commands) {
  std::erase_if(copies, [](const auto& copy) { return copy.expired(); });
  ++encoded;
  if (is_settled) return next_retake && encoded >= *next_retake;
  return attempts < kMostAttempts && copies.size() < kMostWaitingCopies &&
         std::ranges::none_of(
             copies,
             [&](const std::weak_ptr<Copy>& each) {
               const std::shared_ptr<Copy> copy = each.lock();
               return copy->under_way != 0 || copy->commands == commands;
             });
}

Kernel::Kernel(const Request& request)
    : description_{.name = NameOf(request),
                   .pipeline = request.Identity(),
                   .in_bounds = request.in_bounds,
                   .dispatch_base = request.dispatch_base,
                   .robustness = request.robustness,
                   .device = request.device.traits,
                   .has_matrices = request.has_matrices,
                   .flags = request.flags},
      words_(request.words.begin(), request.words.end()) {}

void Kernel::Reflect() {
  const PipelineIdentity& pipeline = description_.pipeline;
  try {
    module_ = reflect::Reflect(words_, pipeline.constants, pipeline.entry_point);
  } catch (const io::Error& error) {
    module_.emplace();
    obstacle_ = ExplainRejection(words_, error.what());
    std::ranges::replace(obstacle_, '\n', ' ');
  }
  hash_call_.emplace(*module_, description_.robustness, description_.flags.value());
  description_.label =
      pipeline.entry_point != "main" ? pipeline.entry_point : io::FileNameIn(module_->source_file);
}

Dispatch Kernel::Resolve(const DispatchCall& call, const BoundSets& sets,
                         const reflect::Bytes& push, const Buffers& buffers) {
  if (!module_) Reflect();
  if (!obstacle_.empty()) return {.obstacle = obstacle_};
  Dispatch dispatch = ResolveDispatch(*module_, call, sets, push, buffers);
  description_.bindings_alias |= dispatch.BindingsOverlap();
  return dispatch;
}

std::optional<std::uint64_t> Kernel::CallOf(const Dispatch& dispatch, const BoundSets& sets,
                                            Launch& launch) const {
  constexpr std::size_t kMostCalls = 64;
  const auto may_change = [&](const Dispatch::Binding& each) {
    return sets.MayChange(each.slot.set);
  };
  if (dispatch.indirect || !dispatch.obstacle.empty() ||
      std::ranges::any_of(dispatch.bindings, may_change))
    return std::nullopt;
  const std::uint64_t call = (*hash_call_)(dispatch.groups, dispatch.push);
  if (launch.calls.size() < kMostCalls) launch.calls.insert(call);
  if (!launch.calls.contains(call)) return std::nullopt;
  return call;
}

void Kernel::Narrow(Dispatch& dispatch) {
  if (!dispatch.IsWorthNarrowing()) return;
  const auto [entry, is_new] = reaches_.try_emplace({dispatch.groups, dispatch.push});
  // Where an address was taken out, the push constants are not what the kernel sees.
  if (is_new && dispatch.addresses.empty()) {
    reflect::DispatchFacts facts = {description_.pipeline.constants, dispatch.groups,
                                    dispatch.push};
    const std::uint32_t required = description_.pipeline.subgroup_size;
    const formats::DeviceTraits& device = description_.device;
    if (required != 0 || device.min_subgroup_size != 0) {
      facts.least_subgroup_size = required != 0 ? required : device.min_subgroup_size;
      facts.most_subgroup_size = required != 0 ? required : device.max_subgroup_size;
    }
    entry->second = reflect::FindReach(words_, *module_, facts);
  }
  if (entry->second) dispatch.Narrow(*entry->second);
}

Kernel::Launch& Kernel::LaunchOf(Dispatch& dispatch) {
  if (launches_.size() < kMostExactShapes || reaches_.contains({dispatch.groups, dispatch.push}))
    Narrow(dispatch);
  // A tensor that happens to be the last in its buffer only looks open-ended.
  const std::string exact = dispatch.Shape(/*ignores_ends=*/false);
  if (exact_.contains(exact)) return *exact_.at(exact);
  std::string key = dispatch.Shape(/*ignores_ends=*/!module_->reads_lengths);
  if (!launches_.contains(key) && launches_.size() >= kMostExactShapes) key = dispatch.SizeClass();
  const auto [entry, is_new] = launches_.try_emplace(key);
  if (is_new) {
    exact_[exact] = &entry->second;
    entry->second = {.name = description_.name + "-" + FormatHash(Hash(key)).substr(8),
                     .is_settled = !dispatch.obstacle.empty(),
                     .obstacle = dispatch.obstacle};
  }
  return entry->second;
}

}  // namespace coopt::layer
