#include "src/layer/tracking/dispatch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "src/formats/contents.hpp"

namespace coopt::layer {
namespace {

using reflect::ResourceKind;

// The lowest maxStorageBufferRange that Vulkan allows.
constexpr VkDeviceSize kLeastRangeLimit = 128 << 20;

// Bounds are generous, and one that is not known says nothing. So a small overlap of an open end is
// no sign that a kernel works in place.
bool ShareData(const Dispatch::Binding& one, const Dispatch::Binding& other) {
  if (!one.span.Overlaps(other.span)) return false;
  if (one.span.begin() == other.span.begin()) return true;
  const auto is_vague = [](const Dispatch::Binding& each) {
    return each.is_open_ended && !each.is_bounded;
  };
  const auto range = [](const Dispatch::Binding& each) {
    return reflect::ByteRange{each.reached.begin(), each.reached.size};
  };
  const std::uint64_t shared = Intersection(range(one), range(other)).size;
  if (!one.is_open_ended && !other.is_open_ended) return shared != 0;
  return !is_vague(one) && !is_vague(other) &&
         2 * shared >= std::min(one.reached.size, other.reached.size);
}

const Dispatch::Binding& FirstSharing(const std::vector<Dispatch::Binding>& all,
                                      const Dispatch::Binding& one) {
  return *std::ranges::find_if(all, [&](const auto& other) { return ShareData(other, one); });
}

// These return an obstacle, or nothing.

std::string AddBindings(const reflect::Resource& resource, const BoundSets& sets,
                        const Buffers& buffers, Dispatch& dispatch) {
  if (resource.kind != ResourceKind::kStorageBuffer &&
      resource.kind != ResourceKind::kUniformBuffer) {
    return Describe(resource.slot) + " is an image, a sampler or a texel buffer";
  }
  if (resource.is_runtime_array) return Describe(resource.slot) + " is an array with no length";
  for (reflect::Slot slot = resource.slot; slot.element < resource.count; ++slot.element) {
    const VkDescriptorBufferInfo descriptor = sets.At(slot);
    const std::optional<BufferSpan> span =
        SpanOf(buffers.Find(descriptor.buffer), descriptor.offset, descriptor.range);
    if (!span) {
      return Describe(slot) +
             " has no buffer that can be copied: it is null, sparse, an inline block, in a "
             "descriptor buffer or heap, or not written until later";
    }
    const bool is_open_ended =
        span->offset + span->size == span->buffer->size || span->size >= kLeastRangeLimit;
    dispatch.bindings.push_back({slot, &resource, descriptor, *span, is_open_ended});
  }
  return "";
}

std::string AddAddresses(const reflect::ModuleInfo& module, const Buffers& buffers,
                         Dispatch& dispatch) {
  for (const std::uint64_t at :
       AddressOffsets(module, module.push_constants, dispatch.push.size(), true)) {
    const VkDeviceAddress address = ReadBits(ir::Scalar::kU64, &dispatch.push[at]);
    const std::shared_ptr<Buffer> buffer = buffers.AtAddress(address);
    if (!buffer) continue;
    const std::optional<BufferSpan> whole = SpanOf(buffer);
    if (!whole) return "a push constant is the address of a buffer that cannot be copied";
    dispatch.addresses.push_back({at, *whole, address - buffer->address});
    std::memset(&dispatch.push[at], 0, sizeof address);
  }
  return "";
}

}  // namespace

bool Dispatch::BindingsOverlap() const {
  for (auto one = bindings.begin(); one != bindings.end(); ++one) {
    const auto overlaps = [&](const Binding& other) { return other.span.Overlaps(one->span); };
    if (std::any_of(bindings.begin(), one, overlaps)) return true;
  }
  return false;
}

bool Dispatch::IsWorthNarrowing() const {
  constexpr VkDeviceSize kSmall = 256 << 10, kLarge = 16 << 20;
  const auto is_loose = [](const Binding& each) {
    return each.span.size >= kLarge || (each.is_open_ended && each.span.buffer->size >= kSmall);
  };
  return obstacle.empty() && !indirect && std::ranges::any_of(bindings, is_loose);
}

void Dispatch::Narrow(const std::map<reflect::Slot, reflect::Reach>& reach) {
  constexpr VkDeviceSize kStep = 256;
  for (Binding& binding : bindings) {
    const auto found = reach.find(binding.resource->slot);
    const auto [first, past_last, is_read] =
        found != reach.end() ? found->second : reflect::Reach{0, 0};
    const VkDeviceSize size = binding.span.size;
    const VkDeviceSize begin = std::min(first, size - 1) / kStep * kStep;
    const VkDeviceSize end =
        std::min(size, (std::clamp(past_last, begin + 1, size) + kStep - 1) / kStep * kStep);
    binding.reached = {binding.span.buffer, binding.span.memory, binding.span.offset + begin,
                       end - begin};
    binding.is_bounded = past_last <= size;
    binding.is_read = is_read;
  }
}

std::string Dispatch::Shape(bool ignores_ends) const {
  std::string shape = obstacle;
  const auto add = [&](std::uint64_t number) { shape += std::to_string(number) + ","; };
  for (const std::uint32_t count : groups) add(count);
  if (indirect) add(indirect->offset);
  for (const Binding& binding : bindings) {
    if (!ignores_ends || !binding.is_open_ended) {
      add(binding.span.size);
    } else {
      add(binding.is_bounded ? binding.reached.size : binding.span.buffer->size);
    }
    const Binding& first = FirstSharing(bindings, binding);
    add(&first - bindings.data());
    add(binding.span.begin() - first.span.begin());
  }
  return shape.append(push.begin(), push.end());
}

std::string Dispatch::SizeClass() const {
  std::uint64_t exact = 0, open = 0;
  for (const Binding& binding : bindings) {
    exact += binding.is_open_ended ? 0 : binding.span.size;
    open += binding.is_open_ended ? binding.span.buffer->size : 0;
  }
  std::string name = obstacle + "about";
  for (const std::uint64_t number : {std::uint64_t{groups[0]} * groups[1] * groups[2], exact, open})
    name += " " + std::to_string(std::bit_width(number));
  for (const Binding& binding : bindings)
    name += "," + std::to_string(&FirstSharing(bindings, binding) - bindings.data());
  return name;
}

Dispatch ResolveDispatch(const reflect::ModuleInfo& module, const DispatchCall& call,
                         const BoundSets& sets, const reflect::Bytes& push,
                         const Buffers& buffers) {
  Dispatch dispatch = {.groups = call.groups, .push = push};
  const auto note = [&](const std::string& obstacle) {
    if (dispatch.obstacle.empty()) dispatch.obstacle = obstacle;
  };
  if (module.loads_addresses_by_address) note("it follows addresses to further addresses");
  if (call.has_base) note("its workgroups do not start at 0");
  if (call.indirect != VK_NULL_HANDLE) {
    dispatch.indirect =
        SpanOf(buffers.Find(call.indirect), call.indirect_offset, sizeof call.groups);
    if (!dispatch.indirect) note("its group counts are in a buffer that cannot be copied");
  }
  for (const reflect::Resource& resource : module.resources) {
    if (resource.is_used) note(AddBindings(resource, sets, buffers, dispatch));
  }
  dispatch.push.resize(module.push_constants.size);
  note(AddAddresses(module, buffers, dispatch));
  return dispatch;
}

std::vector<std::uint64_t> AddressOffsets(const reflect::ModuleInfo& module,
                                          const reflect::Layout& layout, std::uint64_t size,
                                          bool arguments) {
  const bool takes_integers = module.makes_addresses_of_integers;
  const std::vector<reflect::Field> anywhere = {
      {.type = ir::Scalar::kU64, .count = 0, .stride = 4}};
  std::vector<std::uint64_t> offsets;
  for (const reflect::Field& field : takes_integers&& arguments ? anywhere : layout.fields) {
    const bool is_wide_integer = SizeOf(field.type) == 8 && !IsFloat(field.type);
    if (!field.pointee && !(takes_integers && is_wide_integer)) continue;
    formats::ForEachOffset(field, size, [&](std::uint64_t offset) { offsets.push_back(offset); });
  }
  return offsets;
}

std::vector<std::uint64_t> AddressOffsets(const reflect::ModuleInfo& module,
                                          const Dispatch::Binding& binding) {
  const reflect::Resource& resource = *binding.resource;
  return AddressOffsets(module, resource.layout, binding.span.size,
                        resource.kind == ResourceKind::kUniformBuffer);
}

}  // namespace coopt::layer
