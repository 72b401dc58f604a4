#include "src/driver/c_api/options.hpp"

#include <stdexcept>

#include "src/driver/c_api/specialization.hpp"

namespace {

using coopt::Options;
using coopt::c_api::Set;
using coopt::c_api::Text;

bool& Member(Options& options, coopt_flag flag) {
  coopt::ValidatorOptions& validator = options.validator;
  // In the order of coopt_flag.
  bool* const members[] = {&options.assume_in_bounds,
                           &options.assume_bindings_alias,
                           &options.fast_math,
                           &options.validate,
                           &options.remarks,
                           &options.preserve_bindings,
                           &options.preserve_interface,
                           &options.preserve_spec_constants,
                           &validator.relax_block_layout,
                           &validator.uniform_buffer_standard_layout,
                           &validator.scalar_block_layout,
                           &validator.workgroup_scalar_block_layout,
                           &validator.skip_block_layout,
                           &validator.relax_struct_store,
                           &validator.relax_logical_pointer,
                           &validator.before_hlsl_legalization,
                           &validator.allow_local_size_id,
                           &options.assume_bindings_distinct};
  const auto index = static_cast<std::uint32_t>(flag);
  if (index >= std::size(members)) {
    throw std::invalid_argument("unknown flag " + std::to_string(index));
  }
  return *members[index];
}

coopt::Target Customize(coopt::Target target, coopt_gpu_property property, std::uint32_t value) {
  using coopt::GpuModel;
  // In the order of coopt_gpu_property.
  constexpr std::uint32_t GpuModel::* kMembers[] = {&GpuModel::registers,
                                                    &GpuModel::hoisting_registers,
                                                    &GpuModel::reserved_registers,
                                                    &GpuModel::subgroup_size,
                                                    &GpuModel::operand_copies,
                                                    &GpuModel::min_accumulator_bytes,
                                                    &GpuModel::reorders_for_occupancy,
                                                    &GpuModel::full_occupancy_registers,
                                                    &GpuModel::merges_barriers,
                                                    &GpuModel::promotes_variables,
                                                    &GpuModel::merges_nearby_loads,
                                                    &GpuModel::unrolled_trips,
                                                    &GpuModel::is_uncalibrated,
                                                    &GpuModel::banks,
                                                    &GpuModel::lanes_per_line,
                                                    &GpuModel::merges_read_only_loads,
                                                    &GpuModel::misplaces_filled_tiles,
                                                    &GpuModel::splits_narrow_phis,
                                                    &GpuModel::least_saving_percent,
                                                    &GpuModel::merges_strided_loads};
  constexpr std::uint32_t kLargest = 65536;
  const auto index = static_cast<std::uint32_t>(property);
  const std::string name = "GPU property " + std::to_string(index);
  if (index >= std::size(kMembers)) throw std::invalid_argument("unknown " + name);
  const bool may_be_zero =
      property == COOPT_GPU_HOISTING_REGISTERS || property == COOPT_GPU_RESERVED_REGISTERS ||
      property >= COOPT_GPU_MERGES_READ_ONLY_LOADS ||
      (property >= COOPT_GPU_REORDERS_FOR_OCCUPANCY && property < COOPT_GPU_BANKS);
  if (value > kLargest || (value == 0 && !may_be_zero)) {
    throw std::invalid_argument(name + " cannot be " + std::to_string(value));
  }
  if (target.gpus.empty()) target.gpus = coopt::FindTarget(target.name).value().gpus;
  target.name = "custom";
  if (target.gpus.empty()) target.gpus.push_back({target.name});
  for (GpuModel& gpu : target.gpus) gpu.*kMembers[index] = value;
  return target;
}

std::map<std::uint32_t, coopt::SpecValue> ReadConstants(const coopt_specialization_info& info) {
  if (info.entry_count != 0 && info.entries == nullptr) {
    throw std::invalid_argument("the specialization entries are null");
  }
  std::map<std::uint32_t, coopt::SpecValue> constants;
  for (const coopt_specialization_entry& entry : std::span(info.entries, info.entry_count)) {
    const std::uint64_t bits = coopt::ReadEntry(entry, info.data, info.data_size);
    if (!constants.emplace(entry.constant_id, bits).second) {
      throw std::invalid_argument("specialization constant " + std::to_string(entry.constant_id) +
                                  " appears twice");
    }
  }
  return constants;
}

}  // namespace

const char* coopt_version(void) { return COOPT_VERSION; }

const char* coopt_target_name(size_t index) try {
  static const std::vector<coopt::Target> targets = coopt::BuiltInTargets();
  return index < targets.size() ? targets[index].name.c_str() : nullptr;
} catch (const std::exception&) {
  return nullptr;
}

coopt_options* coopt_options_create(void) try {
  return new coopt_options;
} catch (const std::exception&) {
  return nullptr;
}

coopt_options* coopt_options_clone(const coopt_options* options) try {
  return options != nullptr ? new coopt_options{options->options} : nullptr;
} catch (const std::exception&) {
  return nullptr;
}

void coopt_options_destroy(coopt_options* options) { delete options; }

const char* coopt_options_error(const coopt_options* options) {
  return options != nullptr ? options->error.c_str() : "";
}

coopt_status coopt_options_set_flag(coopt_options* options, coopt_flag flag, int enabled) {
  return Set(options, [&](Options& all) { Member(all, flag) = enabled != 0; });
}

coopt_status coopt_options_set_target(coopt_options* options, const char* name) {
  return Set(options, [&](Options& all) {
    std::optional<coopt::Target> target = coopt::FindTarget(Text(name));
    if (!target) throw std::invalid_argument("unknown target '" + Text(name) + "'");
    all.target = std::move(*target);
  });
}

coopt_status coopt_options_set_target_for_driver(coopt_options* options, uint32_t vendor_id,
                                                 uint32_t device_id, const char* device_name,
                                                 uint32_t driver_id) {
  return Set(options, [&](Options& all) {
    all.target = coopt::TargetForDevice(vendor_id, device_id, Text(device_name), driver_id);
  });
}

coopt_status coopt_options_set_target_for_device(coopt_options* options, uint32_t vendor_id,
                                                 uint32_t device_id, const char* device_name) {
  return coopt_options_set_target_for_driver(options, vendor_id, device_id, device_name, 0);
}

coopt_status coopt_options_set_gpu_property(coopt_options* options, coopt_gpu_property property,
                                            uint32_t value) {
  return Set(options, [&](Options& all) { all.target = Customize(all.target, property, value); });
}

coopt_status coopt_options_set_target_env(coopt_options* options, const char* name) {
  return Set(options, [&](Options& all) { all.target_env = Text(name); });
}

coopt_status coopt_options_set_unroll_limit(coopt_options* options, uint32_t instructions) {
  return Set(options, [&](Options& all) { all.unroll_limit = instructions; });
}

coopt_status coopt_options_set_rewrite_limit(coopt_options* options, uint32_t rewrites) {
  return Set(options, [&](Options& all) { all.rewrite_limit = rewrites; });
}

coopt_status coopt_options_set_shared_memory(coopt_options* options, uint32_t bytes) {
  return Set(options, [&](Options& all) { all.shared_memory_bytes = bytes; });
}

coopt_status coopt_options_add_pass(coopt_options* options, const char* flag) {
  return Set(options, [&](Options& all) { all.passes.push_back(Text(flag)); });
}

coopt_status coopt_options_set_specialization(coopt_options* options,
                                              const coopt_specialization_info* info) {
  return Set(options, [&](Options& all) {
    all.specializations = ReadConstants(info != nullptr ? *info : coopt_specialization_info{});
  });
}
