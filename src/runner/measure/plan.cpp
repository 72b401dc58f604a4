#include "src/runner/measure/plan.hpp"

#include <algorithm>
#include <set>

#include "src/formats/contents.hpp"
#include "src/io/text.hpp"
#include "src/ir/number_text.hpp"
#include "src/vulkan/texel.hpp"

namespace coopt::runner {
namespace {

using reflect::Field;
using reflect::Layout;
using reflect::ModuleInfo;
using reflect::Resource;
using reflect::ResourceKind;
using reflect::Slot;

bool IsImage(ResourceKind kind) {
  return kind == ResourceKind::kStorageImage || kind == ResourceKind::kSampledImage ||
         kind == ResourceKind::kCombinedImageSampler;
}

bool IsBlock(ResourceKind kind) {
  return kind == ResourceKind::kStorageBuffer || kind == ResourceKind::kUniformBuffer;
}

Layout LayoutOf(const Resource& resource) {
  return IsBlock(resource.kind) ? resource.layout
                                : formats::ArrayOf(vulkan::FormatOf(resource.image).channel);
}

std::array<std::uint32_t, 3> DefaultExtent(const reflect::ImageInfo& image) {
  constexpr std::array<std::uint32_t, 3> kExtents[] = {{4096, 1, 1}, {512, 512, 1}, {64, 64, 64}};
  std::array<std::uint32_t, 3> extent = kExtents[image.dimensions - 1];
  if (image.arrayed && image.dimensions < 3) extent[image.dimensions] = 4;
  return extent;
}

std::uint64_t DefaultBytes(const Resource& resource, const BufferDescription& buffer) {
  if (resource.kind == ResourceKind::kUniformBuffer)
    return std::max<std::uint64_t>(resource.layout.size, 4);
  if (IsImage(resource.kind)) {
    const auto [x, y, z] = buffer.extent.value_or(DefaultExtent(resource.image));
    const double bytes = 1.0 * x * y * z * vulkan::FormatOf(resource.image).size();
    return static_cast<std::uint64_t>(std::min(bytes, 1e18));
  }
  return std::max(formats::kDefaultBufferBytes, resource.layout.size);
}

// Adds buffers to a workload until it covers everything that the modules declare.
class Completer {
 public:
  Completer(Workload workload, std::span<const ModuleInfo> modules)
      : workload_(std::move(workload)) {
    for (const ModuleInfo& module : modules) {
      for (const Resource& resource : module.resources) {
        if (resource.kind == ResourceKind::kSampler) continue;
        for (Slot slot = resource.slot; slot.element < resource.count; ++slot.element) {
          resources_.try_emplace(slot, &resource);
        }
      }
    }
    std::set<Slot> described;
    for (const BufferDescription& buffer : workload_.buffers) {
      names_.insert(buffer.name);
      described.insert(buffer.slots.begin(), buffer.slots.end());
    }
    for (const auto& [slot, resource] : resources_) {
      if (!described.contains(slot)) AddBuffer(resource->name, {.slots = {slot}});
    }
    workload_.push = formats::PlaceValues(workload_.push);
    for (const ModuleInfo& module : modules) AddAddresses(module.push_constants, workload_.push);
    const std::size_t bound = workload_.buffers.size();
    for (std::size_t i = 0; i < bound; ++i) AddAddressesInBuffer(i);
  }

  const Workload& workload() const { return workload_; }
  // Device addresses for a buffer whose contents are not listed value by value.
  std::vector<Value> HiddenAddresses(std::size_t buffer) const {
    return hidden_.contains(buffer) ? hidden_.at(buffer) : std::vector<Value>();
  }

  const Resource* ResourceOf(const BufferDescription& buffer) const {
    for (const Slot& slot : buffer.slots) {
      if (resources_.contains(slot)) return resources_.at(slot);
    }
    return nullptr;
  }

  Layout DeclaredLayout(const BufferDescription& buffer) const {
    if (!buffer.parts.empty()) return {};  // No binding's layout is that of the whole.
    if (const Resource* resource = ResourceOf(buffer)) return LayoutOf(*resource);
    return pointees_.contains(buffer.name) ? formats::ArrayOf(pointees_.at(buffer.name)) : Layout();
  }

  // How the bindings that get a part of the buffer see it. Those that can write come first.
  std::vector<Field> FieldsOfParts(const BufferDescription& buffer) const {
    std::vector<Field> fields;
    for (const bool is_writable : {true, false}) {
      for (const Slot& slot : buffer.parts.empty() ? std::vector<Slot>() : buffer.slots) {
        const auto resource = resources_.find(slot);
        if (resource == resources_.end() || resource->second->is_writable != is_writable) continue;
        const auto part = buffer.parts.find(slot);
        for (Field field : LayoutOf(*resource->second).fields) {
          if (part != buffer.parts.end()) {
            const auto [offset, size] = part->second;
            if (field.offset >= size) continue;
            if (field.count == 0 && field.stride != 0)
              field.count = (size - field.offset + field.stride - 1) / field.stride;
            field.offset += offset;
          }
          fields.push_back(std::move(field));
        }
      }
    }
    return fields;
  }

 private:
  std::string AddBuffer(const std::string& wanted, BufferDescription buffer) {
    // A name must survive a trip through JSON.
    const std::string stem = wanted.empty() ? "buffer" : io::ValidUtf8(wanted);
    buffer.name = stem;
    for (int i = 2; !names_.insert(buffer.name).second; ++i) buffer.name = stem + std::to_string(i);
    workload_.buffers.push_back(buffer);
    return buffer.name;
  }

  // `values` must be placed.
  void AddAddresses(const Layout& layout, std::vector<Value>& values) {
    constexpr std::uint64_t kMaxAddressedBytes = 512;  // Of a long array of pointers.
    for (const Field& field : layout.fields) {
      if (!field.pointee) continue;
      formats::ForEachOffset(field, field.offset + kMaxAddressedBytes, [&](std::uint64_t offset) {
        const auto given = std::ranges::find_if(values, [&](const Value& value) {
          return value.offset == offset && value.type == Scalar::kU64;
        });
        const std::string name = given != values.end() ? given->address : AddBuffer(field.name, {});
        if (given == values.end()) values.push_back({Scalar::kU64, 0, offset, name, field.name});
        pointees_.try_emplace(name, *field.pointee);
      });
    }
  }

  void AddAddressesInBuffer(std::size_t index) {
    if (const auto& given = workload_.buffers[index].addresses) {
      hidden_[index] = formats::PlaceValues(*given);
      return;
    }
    const Layout layout = DeclaredLayout(workload_.buffers[index]);
    const auto* listed = std::get_if<formats::ListedContents>(&workload_.buffers[index].contents);
    const bool is_listed = listed != nullptr;
    std::vector<Value> values = is_listed ? formats::PlaceValues(*listed) : std::vector<Value>();
    AddAddresses(layout, values);  // It may move the buffers.
    if (is_listed) {
      workload_.buffers[index].contents = values;
    } else {
      hidden_[index] = values;
    }
  }

  Workload workload_;
  std::map<Slot, const Resource*> resources_;
  std::set<std::string> names_;
  std::map<std::string, Scalar> pointees_;
  std::map<std::size_t, std::vector<Value>> hidden_;
};

std::string NameOfBuffer(const BufferDescription& buffer, const Resource* resource) {
  if (buffer.slots.empty()) return "buffer " + buffer.name;
  const std::string name =
      buffer.name.empty() && resource != nullptr ? resource->name : buffer.name;
  return Describe(buffer.slots[0]) + (name.empty() ? "" : " (" + name + ")");
}

std::vector<std::string> AliasesOf(const BufferDescription& buffer, const Resource* resource) {
  std::vector<std::string> aliases = {buffer.name};
  if (resource != nullptr) {
    aliases.push_back(resource->name);
    if (resource->layout.fields.size() == 1) aliases.push_back(resource->layout.fields[0].name);
  }
  for (const Slot& slot : buffer.slots) {
    if (slot.set == 0 && slot.element == 0) aliases.push_back(std::to_string(slot.binding));
  }
  std::erase(aliases, "");
  return aliases;
}

void AddPatches(const Workload& workload, const std::vector<Value>& placed,
                std::optional<std::size_t> into, reflect::Launch& launch) {
  for (const Value& value : placed) {
    if (value.address.empty()) continue;
    const auto target =
        std::ranges::find(workload.buffers, value.address, &BufferDescription::name);
    launch.addresses.push_back({static_cast<std::size_t>(target - workload.buffers.begin()), into,
                                *value.offset, value.plus});
  }
}

formats::Contents ContentsOf(const Completer& completer, std::size_t index,
                             std::uint64_t max_size) {
  BufferDescription buffer = completer.workload().buffers[index];
  const Resource* resource = completer.ResourceOf(buffer);
  for (const auto& [name, values] : completer.workload().special) {
    if (!name.empty() && std::ranges::count(AliasesOf(buffer, resource), name) == 0) continue;
    auto* random = std::get_if<formats::RandomContents>(&buffer.contents);
    if (random != nullptr) random->special = values;
    if (random == nullptr && !name.empty())
      throw Error("--special: the contents of " + name + " are not random");
  }
  const Layout layout = completer.DeclaredLayout(buffer);
  const std::uint64_t fallback =
      resource ? DefaultBytes(*resource, buffer) : formats::kDefaultBufferBytes;
  const Scalar type =
      buffer.type.value_or(formats::CommonType(layout.fields).value_or(Scalar::kU32));
  const std::uint64_t size =
      buffer.count ? *buffer.count * SizeOf(type) : buffer.bytes.value_or(fallback);
  try {
    if (size > max_size) {
      throw Error(std::to_string(size) + " bytes are more than the device allows, " +
                  std::to_string(max_size));
    }
    // Seeds of neighbouring workloads and buffers must not coincide.
    const std::uint64_t seed = completer.workload().seed * 0x9e3779b97f4a7c15 + index;
    return formats::MakeContents(buffer, layout, fallback, seed);
  } catch (const std::runtime_error& error) {
    throw Error((buffer.place.empty() ? NameOfBuffer(buffer, resource) : buffer.place) + ": " +
                error.what());
  }
}

// Appends a zero for each scalar of a small block that has no value yet, and sorts by offset.
void SpellOut(const Layout& layout, std::vector<Value>& values) {
  for (const Field& field : layout.fields) {
    formats::ForEachOffset(field, layout.size, [&](std::uint64_t offset) {
      const auto given = std::ranges::find_if(values, [&](const Value& value) {
        return *value.offset <= offset && offset < *value.offset + SizeOf(value.type);
      });
      if (given == values.end()) {
        values.push_back({field.type, 0, offset, "", field.name});
      } else if (given->offset == offset && SizeOf(given->type) == SizeOf(field.type)) {
        given->type = field.type;
        given->name = field.name;
      }
    });
  }
  std::ranges::stable_sort(values, {}, &Value::offset);
}

}  // namespace

Plan MakePlan(const Workload& given, std::span<const ModuleInfo> modules,
              std::uint64_t max_buffer_size) {
  const Completer completer(given, modules);
  const Workload& workload = completer.workload();
  Plan plan = {{.groups = workload.groups, .push_constants = formats::PackValues(workload.push)},
               {}};
  AddPatches(workload, workload.push, std::nullopt, plan.launch);
  for (std::size_t i = 0; i < workload.buffers.size(); ++i) {
    const BufferDescription& buffer = workload.buffers[i];
    const Resource* resource = completer.ResourceOf(buffer);
    formats::Contents contents = ContentsOf(completer, i, max_buffer_size);
    plan.launch.buffers.push_back(std::move(contents.bytes));
    std::vector<Field> fields =
        buffer.type ? std::vector<Field>() : completer.FieldsOfParts(buffer);
    fields.insert(fields.end(), contents.fields.begin(), contents.fields.end());
    plan.labels.push_back({NameOfBuffer(buffer, resource), std::move(fields), buffer.after,
                           buffer.changed, buffer.kept ? buffer.kept->offset : 0,
                           AliasesOf(buffer, resource)});
    if (const auto* file = std::get_if<formats::FileContents>(&buffer.contents))
      plan.labels.back().file = file->path;
    plan.launch.parts.insert(buffer.parts.begin(), buffer.parts.end());
    plan.launch.origins[i] = buffer.offset;
    if (buffer.kept)
      plan.launch.margins[i] = {buffer.kept->offset, *buffer.bytes - buffer.kept->end()};
    for (const Slot& slot : buffer.slots) {
      plan.launch.bindings[slot] = i;
      if (resource == nullptr || !IsImage(resource->kind)) continue;
      plan.launch.image_extents[slot] = buffer.extent.value_or(DefaultExtent(resource->image));
    }
    const auto* listed = std::get_if<formats::ListedContents>(&buffer.contents);
    AddPatches(workload, listed ? formats::PlaceValues(*listed) : completer.HiddenAddresses(i), i,
               plan.launch);
  }
  for (const auto& [name, values] : workload.special) {
    if (name.empty()) continue;
    if (std::ranges::none_of(plan.labels[FindBuffer(plan.labels, "--special", name)].fields,
                             ir::IsFloat, &Field::type))
      throw Error("--special: " + name + " holds no floats");
  }
  return plan;
}

std::size_t FindBuffer(const std::vector<BufferLabel>& labels, const std::string& flag,
                       const std::string& name) {
  std::string names;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (std::ranges::count(labels[i].aliases, name) != 0) return i;
    names += (names.empty() ? "" : ", ") + labels[i].name;
  }
  throw Error(flag + ": no buffer is called '" + name + "'; there are " + names);
}

Workload StartingWorkload(Workload given, const ModuleInfo& module) {
  constexpr std::uint64_t kMaxListedBytes = 1024;
  const Completer completer(std::move(given), {&module, 1});
  Workload workload = completer.workload();
  workload.entry_point = module.entry_point;
  for (const auto& [id, constant] : module.spec_constants) {
    if (!constant.has_one_size || !(constant.has_one_value || workload.spec.contains(id))) continue;
    workload.spec[id] = {ir::FormatNumber(constant.type, constant.bits), constant.name};
  }
  if (module.push_constants.size <= kMaxListedBytes) SpellOut(module.push_constants, workload.push);
  for (std::size_t i = 0; i < workload.buffers.size(); ++i) {
    BufferDescription& buffer = workload.buffers[i];
    const Resource* resource = completer.ResourceOf(buffer);
    const Layout layout = completer.DeclaredLayout(buffer);
    if (resource && resource->kind == ResourceKind::kUniformBuffer &&
        layout.size <= kMaxListedBytes) {
      std::vector<Value> values = completer.HiddenAddresses(i);
      SpellOut(layout, values);
      buffer.contents = values;
    } else if (resource && IsImage(resource->kind)) {
      buffer.extent = DefaultExtent(resource->image);
    } else {
      const std::uint64_t bytes =
          resource ? DefaultBytes(*resource, buffer) : formats::kDefaultBufferBytes;
      buffer.type = formats::CommonType(layout.fields);
      (buffer.type ? buffer.count : buffer.bytes) =
          bytes / (buffer.type ? SizeOf(*buffer.type) : 1);
    }
  }
  return workload;
}

}  // namespace coopt::runner
