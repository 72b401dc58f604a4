#include "src/layer/recording/snapshot.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <stdexcept>

#include "src/formats/contents.hpp"
#include "src/formats/recording_files.hpp"
#include "src/io/text.hpp"
#include "src/ir/number_text.hpp"

namespace coopt::layer {
namespace {

using formats::Value;
using ir::Scalar;

// Lavapipe crashes on a copy of 2 GiB.
constexpr VkDeviceSize kLargestCopy = VkDeviceSize{1} << 30;

constexpr std::uint64_t kMostAddressableBytes = std::uint64_t{1} << 30;

constexpr std::size_t kPageBytes = 4096;

bool PageDiffers(std::span<const char> before, std::span<const char> after, std::size_t at) {
  return std::memcmp(&before[at], &after[at], std::min(kPageBytes, before.size() - at)) != 0;
}

// The first page, if none has changed.
reflect::ByteRange ChangedPages(std::span<const char> before, std::span<const char> after) {
  reflect::ByteRange changed;
  for (std::size_t at = 0; at < before.size(); at += kPageBytes) {
    if (PageDiffers(before, after, at)) changed = Hull(changed, {at, kPageBytes});
  }
  return Intersection(changed.size != 0 ? changed : reflect::ByteRange{0, kPageBytes},
                      {0, before.size()});
}

// By the module's names and types, except where text would lose the bits of a NaN or a bool.
void SpellPushConstants(const reflect::Layout& layout, const reflect::Bytes& push,
                        std::vector<Value>& values) {
  const std::size_t addresses = values.size();
  for (const reflect::Field& field : layout.fields) {
    formats::ForEachOffset(field, push.size(), [&](std::uint64_t offset) {
      for (Value& address : std::span(values).first(addresses)) {
        if (offset - *address.offset >= sizeof(VkDeviceAddress)) continue;
        address.name = field.name;
        return;
      }
      const std::uint64_t bits = ReadBits(field.type, &push[offset]);
      const bool survives = ir::ParseNumber(field.type, ir::FormatNumber(field.type, bits)) == bits;
      const Scalar type = survives ? field.type : ir::IntegerType(8 * SizeOf(field.type), false);
      values.push_back({type, bits, offset, "", field.name});
    });
  }
  std::ranges::stable_sort(values, {}, &Value::offset);
}

}  // namespace

// Gives a region a buffer of the workload once something refers to it.
class Snapshot::Describer {
 public:
  Describer(const Snapshot& snapshot, formats::Workload& workload)
      : snapshot_(snapshot), workload_(workload) {}

  void AddBinding(const Dispatch::Binding& binding) {
    const std::size_t index = BufferOf(binding.reached, binding.resource->name);
    formats::BufferDescription& buffer = workload_.buffers[index];
    const Region& region = *regions_[index];
    if (!buffer.slots.empty() || binding.span.size != region.bound.size) {
      buffer.parts[binding.slot] = {binding.span.begin() - region.bound.offset, binding.span.size};
    }
    buffer.slots.push_back(binding.slot);
  }

  Value AddressOf(const BufferSpan& whole, VkDeviceSize plus, std::uint64_t at) {
    const std::size_t index = BufferOf(whole, "memory");
    return {.type = Scalar::kU64,
            .offset = at,
            .address = workload_.buffers[index].name,
            .plus = whole.begin() + plus - regions_[index]->bound.offset};
  }

  // Addresses differ from run to run, so they are taken out of the contents.
  void AddAddressesIn(const Dispatch::Binding& binding, const Buffers& buffers) {
    const std::size_t index = BufferOf(binding.reached, "");
    const Region& region = *regions_[index];
    for (const std::uint64_t offset : AddressOffsets(snapshot_.module_, binding)) {
      if (!workload_.buffers[index].addresses) workload_.buffers[index].addresses.emplace();
      const std::uint64_t at = binding.span.begin() - region.begin() + offset;
      VkDeviceAddress address = 0;
      std::memcpy(&address, &region.before->bytes()[at], sizeof address);
      const std::optional<BufferSpan> target = CopiedAt(address);
      if (!target && !buffers.AtAddress(address)) continue;
      if (!target) {
        throw std::runtime_error(reflect::Describe(binding.slot) +
                                 " holds device addresses, and the buffers that they could lead to "
                                 "are too large to copy them all");
      }
      const Value value = AddressOf(*target, address - target->buffer->address,
                                    at + region.begin() - region.bound.offset);
      workload_.buffers[index].addresses->push_back(value);
      std::memset(&region.before->bytes()[at], 0, sizeof address);
      if (region.after) std::memset(&region.after->bytes()[at], 0, sizeof address);
    }
  }

  void StoreContents(RecordingFolder& folder) {
    std::vector<std::string_view> contents(regions_.size());
    std::vector<std::string> changes(regions_.size());
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      const Region& region = *regions_[i];
      formats::BufferDescription& buffer = workload_.buffers[i];
      reflect::ByteRange kept = {0, region.size()};
      if (region.is_blind_output)
        kept = ChangedPages(region.before->bytes(), region.after->bytes());
      const std::span<const char> before = region.before->bytes().subspan(kept.offset, kept.size);
      contents[i] = {before.data(), before.size()};
      if (kept.size != region.bound.size)
        buffer.kept = {region.begin() - region.bound.offset + kept.offset, kept.size};
      if (!region.after) continue;
      const std::span<const char> after = region.after->bytes().subspan(kept.offset, kept.size);
      buffer.after = formats::Digest::Of(after);
      changes[i] = formats::ChangedWords(before, after);
      if (!changes[i].empty()) contents.emplace_back(changes[i]);
    }
    const std::vector<std::string> files = folder.Store(contents);
    for (std::size_t i = 0, next = regions_.size(); i < regions_.size(); ++i) {
      workload_.buffers[i].contents = formats::FileContents{files[i]};
      if (!changes[i].empty()) workload_.buffers[i].changed = files[next++];
    }
  }

 private:
  std::size_t BufferOf(const BufferSpan& span, const std::string& name) {
    const Region* region = &*std::ranges::find_if(snapshot_.regions_, [&](const Region& each) {
      return std::ranges::count(each.spans, span) != 0;
    });
    const std::size_t index = std::ranges::find(regions_, region) - regions_.begin();
    if (index < regions_.size()) return index;
    regions_.push_back(region);
    workload_.buffers.push_back({.name = io::ValidUtf8(name) + "#" + std::to_string(index),
                                 .bytes = region->bound.size,
                                 .offset = region->bound.offset});
    return index;
  }

  std::optional<BufferSpan> CopiedAt(VkDeviceAddress address) const {
    for (const Region& region : snapshot_.regions_) {
      for (const BufferSpan& span : region.spans) {
        const Buffer& buffer = *span.buffer;
        if (buffer.address != 0 && span.size == buffer.size &&
            address - buffer.address < buffer.size) {
          return span;
        }
      }
    }
    return std::nullopt;
  }

  const Snapshot& snapshot_;
  formats::Workload& workload_;
  std::vector<const Region*> regions_;  // One for each of the workload's buffers.
};

Snapshot::Snapshot(const reflect::ModuleInfo& module, Dispatch dispatch, BoundSets sets,
                   const Buffers& buffers, std::uint64_t limit)
    : module_(module), dispatch_(std::move(dispatch)), sets_(std::move(sets)) {
  // Addresses in a buffer are not known until the copy has run, so any buffer may be needed.
  bool holds_addresses = false;
  for (Dispatch::Binding& binding : dispatch_.bindings) {
    if (AddressOffsets(module, binding).empty()) continue;
    holds_addresses = binding.is_read = true;
    binding.reached = binding.span;
  }
  if (holds_addresses) {
    Plan(buffers.Addressable());
    if (bytes() <= std::min(limit, kMostAddressableBytes)) return;
  }
  Plan({});
}

void Snapshot::Plan(const std::vector<BufferSpan>& addressable) {
  struct Piece {
    BufferSpan reached, whole;
    bool may_change = true;
    bool is_blind_output = false;
  };
  std::vector<Piece> pieces;
  pieces.reserve(dispatch_.bindings.size() + dispatch_.addresses.size() + addressable.size());
  for (const Dispatch::Binding& each : dispatch_.bindings) {
    const bool is_writable = each.resource->is_writable;
    pieces.push_back({each.reached, each.span, is_writable,
                      is_writable && each.is_open_ended && !each.is_bounded && !each.is_read});
  }
  for (const auto& address : dispatch_.addresses)
    pieces.push_back({address.buffer, address.buffer});
  for (const BufferSpan& span : addressable) pieces.push_back({span, span});
  std::ranges::sort(pieces, {}, [](const Piece& each) {
    return std::pair(each.reached.memory.get(), each.reached.begin());
  });

  regions_.clear();
  for (const auto& [span, whole, may_change, is_blind_output] : pieces) {
    const bool joins = !regions_.empty() && regions_.back().spans[0].memory == span.memory &&
                       span.begin() < regions_.back().end;
    Region& region = joins ? regions_.back() : regions_.emplace_back();
    region.spans.push_back(span);
    region.end = std::max(region.end, span.end());
    region.may_change |= may_change;
    region.bound = Hull(region.bound, {whole.begin(), whole.size});
    region.is_blind_output &= is_blind_output;
  }
}

std::uint64_t Snapshot::bytes() const {
  std::uint64_t total = 0;
  for (const Region& region : regions_) total += region.size();
  return total;
}

std::uint64_t Snapshot::HostBytes() const {
  std::uint64_t total = 0;
  for (const Region& region : regions_) total += region.size() * (region.may_change ? 2 : 1);
  return total;
}

void Snapshot::Allocate(const Driver& driver) {
  if (dispatch_.indirect) groups_ = std::make_unique<HostBuffer>(driver, sizeof dispatch_.groups);
  for (Region& region : regions_) {
    region.before = std::make_unique<HostBuffer>(driver, region.size());
    if (region.may_change) region.after = std::make_unique<HostBuffer>(driver, region.size());
  }
}

std::uint64_t Snapshot::CountChangedPages() const {
  std::uint64_t count = 0;
  for (const Region& region : regions_) {
    for (std::size_t at = 0; region.after && at < region.size(); at += kPageBytes)
      count += PageDiffers(region.before->bytes(), region.after->bytes(), at) ? 1 : 0;
  }
  return count;
}

void Snapshot::Copy(const Driver& driver, VkCommandBuffer commands,
                    std::unique_ptr<HostBuffer> Region::* target) const {
  for (const Region& region : regions_) {
    VkDeviceSize done = region.begin();
    for (const BufferSpan& span : region.spans) {
      while (region.*target && done < span.end()) {
        const VkBufferCopy part = {done - span.buffer->memory_offset, done - region.begin(),
                                   std::min(span.end() - done, kLargestCopy)};
        driver.CmdCopyBuffer(commands, span.buffer->handle, (region.*target)->handle(), 1, &part);
        done += part.size;
      }
    }
  }
}

void Snapshot::CopyBefore(const Driver& driver, VkCommandBuffer commands) const {
  driver.Barrier(commands);
  if (const auto& counts = dispatch_.indirect) {
    const VkBufferCopy all = {counts->offset, 0, counts->size};
    driver.CmdCopyBuffer(commands, counts->buffer->handle, groups_->handle(), 1, &all);
  }
  Copy(driver, commands, &Region::before);
  driver.Barrier(commands);
}

void Snapshot::CopyAfter(const Driver& driver, VkCommandBuffer commands) const {
  driver.Barrier(commands);
  Copy(driver, commands, &Region::after);
  driver.Barrier(commands);
}

void Snapshot::CheckDescriptors() {
  for (const Dispatch::Binding& binding : dispatch_.bindings) {
    const auto [buffer, offset, range] = sets_.At(binding.slot);
    const VkDescriptorBufferInfo& then = binding.descriptor;
    if (buffer == then.buffer && offset == then.offset && range == then.range) continue;
    dispatch_.obstacle =
        reflect::Describe(binding.slot) + " was updated after the dispatch was encoded";
  }
}

std::optional<formats::Workload> Snapshot::Describe(formats::Workload workload,
                                                    const Buffers& buffers,
                                                    RecordingFolder& folder) {
  if (!dispatch_.obstacle.empty()) throw std::runtime_error(dispatch_.obstacle);
  workload.groups = dispatch_.groups;
  if (groups_) std::memcpy(workload.groups.data(), groups_->bytes().data(), sizeof workload.groups);
  if (std::ranges::count(workload.groups, 0U) != 0) return std::nullopt;

  Describer describer(*this, workload);
  for (const Dispatch::Binding& binding : dispatch_.bindings) describer.AddBinding(binding);
  for (const auto& [at, buffer, plus] : dispatch_.addresses) {
    workload.push.push_back(describer.AddressOf(buffer, plus, at));
  }
  SpellPushConstants(module_.push_constants, dispatch_.push, workload.push);
  for (const Dispatch::Binding& binding : dispatch_.bindings)
    describer.AddAddressesIn(binding, buffers);
  describer.StoreContents(folder);
  return workload;
}

}  // namespace coopt::layer
