#include "src/vulkan/support.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <string>

#include "src/vulkan/error.hpp"

namespace coopt::vulkan {
namespace {

using std::to_string;

class SupportCheck {
 public:
  SupportCheck(const DeviceInfo& device, const reflect::ModuleInfo& module)
      : device_(device), module_(module), limits_(device.properties.limits) {}

  void Capabilities() const {
    if (!device_.features) throw Unsupported(device_.name + " lacks Vulkan 1.3");
    for (const std::string& capability : module_.capabilities) {
      const std::string missing = device_.features->Missing(capability);
      if (!missing.empty()) throw Unsupported(device_.name + " lacks " + missing);
    }
  }

  void Limits() const {
    for (int i = 0; i < 3; ++i) {
      if (module_.local_size[i] == 0) throw Error("the module's workgroup size is 0");
      AtMost(module_.local_size[i], limits_.maxComputeWorkGroupSize[i],
             std::string("invocations along ") + "xyz"[i]);
    }
    AtMost(Invocations(), limits_.maxComputeWorkGroupInvocations, "invocations in a workgroup");
    const bool reserves =
        std::ranges::any_of(module_.matrix_types, &reflect::MatrixType::workgroup_scope);
    AtMost(module_.shared_bytes + (reserves ? device_.workgroup_scope_reserved_bytes : 0),
           limits_.maxComputeSharedMemorySize, "bytes of shared memory");
    AtMost(module_.push_constants.size, limits_.maxPushConstantsSize, "bytes of push constants");
    std::uint64_t storage = 0, uniform = 0, all = 0;
    for (const reflect::Resource& resource : module_.resources) {
      AtMost(std::uint64_t{resource.slot.set} + 1, limits_.maxBoundDescriptorSets,
             "descriptor sets");
      if (resource.kind == reflect::ResourceKind::kStorageBuffer) storage += resource.count;
      if (resource.kind == reflect::ResourceKind::kUniformBuffer) uniform += resource.count;
      all += resource.count;
    }
    AtMost(storage, limits_.maxPerStageDescriptorStorageBuffers, "storage buffers");
    AtMost(uniform, limits_.maxPerStageDescriptorUniformBuffers, "uniform buffers");
    AtMost(all, limits_.maxPerStageResources, "descriptors");
  }

  void Subgroups(std::uint32_t size, bool is_required) const {
    const bool selectable = device_.can_require_subgroup_size && std::has_single_bit(size) &&
                            size >= device_.min_subgroup_size && size <= device_.max_subgroup_size;
    if (size != device_.subgroup_size && !selectable) {
      throw Unsupported(device_.name + " has no subgroups of " + to_string(size) +
                        "; its default is " + to_string(device_.subgroup_size));
    }
    if (is_required && selectable && device_.max_subgroups != 0)
      AtMost((Invocations() + size - 1) / size, device_.max_subgroups, "subgroups in a workgroup");
    if (!module_.matrix_types.empty() && module_.local_size[0] % size != 0) {
      throw Unsupported("matrices need full subgroups, but the workgroup's width, " +
                        to_string(module_.local_size[0]) +
                        ", is no multiple of the subgroup size, " + to_string(size));
    }
  }

  void Matrices() const {
    for (const reflect::MatrixShape& shape : module_.multiply_adds) {
      if (Offered([&](const reflect::MatrixShape& offer) { return Provides(offer, shape); }))
        continue;
      throw Unsupported(device_.name + " lacks the matrix shape " + Describe(shape) +
                        Alternatives(shape.a));
    }
    for (const reflect::MatrixType& type : module_.matrix_types) {
      if (Offered([&](const reflect::MatrixShape& offer) { return Provides(offer, type); }))
        continue;
      constexpr const char* kUses[] = {"A", "B", "accumulator"};
      throw Unsupported(device_.name + " lacks the matrix type " + to_string(type.rows) + "x" +
                        to_string(type.columns) + " " + Name(type.component) + " " +
                        kUses[std::min(static_cast<unsigned>(type.use), 2U)] +
                        (type.workgroup_scope ? " at workgroup scope" : "") +
                        Alternatives(type.component));
    }
  }

 private:
  std::uint64_t Invocations() const {
    return std::uint64_t{module_.local_size[0]} * module_.local_size[1] * module_.local_size[2];
  }

  void AtMost(std::uint64_t needed, std::uint64_t limit, const std::string& what) const {
    if (needed <= limit) return;
    throw Unsupported("the module needs " + to_string(needed) + " " + what + ", but " +
                      device_.name + " allows " + to_string(limit));
  }

  bool Offered(const auto& predicate) const {
    return std::ranges::any_of(device_.shapes, [&](const reflect::MatrixShape& offer) {
      return (offer.invocations == 0 || offer.invocations == Invocations()) && predicate(offer);
    });
  }

  bool Fits(const reflect::MatrixShape& offer, std::uint32_t offered, std::uint32_t wanted) const {
    if (!offer.flexible) return wanted == offered;
    return wanted != 0 && wanted % offered == 0 && wanted <= device_.max_flexible_dimension;
  }

  bool Provides(const reflect::MatrixShape& offer, const reflect::MatrixShape& shape) const {
    return Fits(offer, offer.m, shape.m) && Fits(offer, offer.n, shape.n) &&
           Fits(offer, offer.k, shape.k) && offer.a == shape.a && offer.b == shape.b &&
           offer.c == shape.c && offer.result == shape.result &&
           offer.saturating == shape.saturating && offer.workgroup_scope == shape.workgroup_scope;
  }

  bool Provides(const reflect::MatrixShape& offer, const reflect::MatrixType& type) const {
    const auto is = [&](ir::Scalar offered, std::uint32_t rows, std::uint32_t columns) {
      const bool same_integer = !IsFloat(offered) && !IsFloat(type.component) &&
                                SizeOf(offered) == SizeOf(type.component);
      return (offered == type.component || same_integer) && Fits(offer, rows, type.rows) &&
             Fits(offer, columns, type.columns) && offer.workgroup_scope == type.workgroup_scope;
    };
    if (type.use == reflect::MatrixUse::kA) return is(offer.a, offer.m, offer.k);
    if (type.use == reflect::MatrixUse::kB) return is(offer.b, offer.k, offer.n);
    return is(offer.c, offer.m, offer.n) || is(offer.result, offer.m, offer.n);
  }

  std::string Alternatives(ir::Scalar component) const {
    std::set<std::string> sizes;
    for (const reflect::MatrixShape& offer : device_.shapes) {
      if (offer.workgroup_scope || (offer.a != component && offer.c != component)) continue;
      sizes.insert((offer.flexible ? "multiples of " : "") + to_string(offer.m) + "x" +
                   to_string(offer.n) + "x" + to_string(offer.k));
    }
    std::string list;
    for (const std::string& size : sizes) list += (list.empty() ? "" : ", ") + size;
    return "; for " + Name(component) + " it has " + (list.empty() ? "none" : list);
  }

  const DeviceInfo& device_;
  const reflect::ModuleInfo& module_;
  const VkPhysicalDeviceLimits& limits_;
};

}  // namespace

std::uint32_t ChooseSubgroupSize(const DeviceInfo& device, const reflect::ModuleInfo& module,
                                 std::uint32_t wanted) {
  if (wanted != 0) return wanted;
  std::uint32_t size = device.subgroup_size;
  while (device.can_require_subgroup_size && size > device.min_subgroup_size &&
         module.local_size[0] % size != 0 && !module.matrix_types.empty()) {
    size /= 2;
  }
  return size;
}

void RequireSupport(const DeviceInfo& device, const reflect::ModuleInfo& module,
                    std::uint32_t subgroup_size, bool is_open) {
  const SupportCheck check(device, module);
  check.Capabilities();
  check.Matrices();
  check.Limits();
  check.Subgroups(ChooseSubgroupSize(device, module, subgroup_size),
                  !is_open || subgroup_size != 0);
}

void RequireGroups(const DeviceInfo& device, const std::array<std::uint32_t, 3>& groups) {
  for (int i = 0; i < 3; ++i) {
    const std::uint32_t limit = device.properties.limits.maxComputeWorkGroupCount[i];
    if (groups[i] > limit)
      throw Unsupported(device.name + " allows " + to_string(limit) + " workgroups along " +
                        "xyz"[i] + ", not " + to_string(groups[i]));
  }
}

}  // namespace coopt::vulkan
