#include "passes/cost/budget.hpp"

#include <ranges>

#include "src/ir/constant_builder.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

using Value = ir::ConstantBuilder::Value;

// What analysis::RegistersOf gives, for an array or a matrix, as a constant expression.
std::optional<Value> SpecializedRegisters(ir::ConstantBuilder& constants, const ir::Module& module,
                                          Id id, const GpuModel& gpu) {
  std::vector<Id> factors;
  const Instruction* type = &module.Def(id);
  for (; type->Is(Op::OpTypeArray); type = &module.Def((*type)[ir::kElement]))
    factors.push_back((*type)[ir::kLength]);
  const bool is_tile =
      ir::IsMatrix(*type) && analysis::MatrixScope(module, *type) == Scope::kSubgroup;
  if (is_tile) factors.insert(factors.end(), {(*type)[ir::kRows], (*type)[ir::kColumns]});
  Value size = constants.Uint(is_tile ? analysis::HeldBytesPerElement(module, *type, gpu)
                                      : analysis::RegistersOf(module, type->result, gpu));
  for (const Id factor : factors) {
    if (ir::IntegerWidth(module.TypeOf(factor)) != 32) return std::nullopt;
    size = size * constants.Of(factor);
  }
  // No array can be empty, so a length of 1 is how constants switch one off.
  const Instruction& whole = module.Def(id);
  if (whole.Is(Op::OpTypeArray) && ir::IsSpecConstant(module.Def(whole[ir::kLength]))) {
    size = constants.Select(constants.Less(constants.Uint(1), constants.Of(whole[ir::kLength])),
                            size, constants.Uint(0));
  }
  return size / constants.Uint(is_tile ? 4 * gpu.subgroup_size : 1);
}

}  // namespace

void RegisterBudget::Measure() {
  if (liveness_ || context_.gpus().empty()) return;
  liveness_.emplace(analyses_, planned_);
  for (const GpuModel& gpu : context_.gpus()) pressures_.emplace_back(liveness_->Pressure(gpu));
}

std::uint32_t RegisterBudget::LiveUntil(Id value) {
  Measure();
  return liveness_ ? liveness_->LiveUntil(analyses_.module().Def(value)) : 0;
}

bool RegisterBudget::KeepUntil(const Instruction& replaced, analysis::Span span,
                               bool is_inevitable) {
  return Take(replaced, replaced.type, span, is_inevitable ? nullptr : &GpuModel::registers, true);
}

bool RegisterBudget::KeepAcrossLoop(const Instruction& site, Id type, const Loop& loop,
                                    Limit limit) {
  return Take(site, type, loop.span, limit, false);
}

bool RegisterBudget::Take(const Instruction& site, Id type, analysis::Span span, Limit limit,
                          bool replaces_site) {
  Measure();
  if (span.size() == 0) return true;
  // Where the site's own result is live, the kept value only takes its place.
  const analysis::Span own{site.position, site.result != 0 ? LiveUntil(site.result) : 0};
  const std::array<analysis::Span, 2> parts = {
      {{span.begin, std::clamp(own.begin, span.begin, span.end)},
       {std::clamp(std::max(own.begin, own.end), span.begin, span.end), span.end}}};

  std::vector<std::uint32_t> sizes;
  for (std::size_t i = 0; i < pressures_.size(); ++i) {
    const GpuModel& gpu = context_.gpus()[i];
    sizes.push_back(analysis::RegistersOf(analyses_.module(), type, gpu));
    if (limit == nullptr && gpu.is_uncalibrated == 0) continue;
    std::uint32_t peak = 0;
    for (const analysis::Span part : parts) {
      if (part.size() != 0) peak = std::max(peak, pressures_[i].Peak(part) + sizes[i]);
    }
    const bool is_free =
        replaces_site && peak <= pressures_[i].Peak({site.position, site.position + 1});
    if (!is_free && gpu.is_uncalibrated != 0) {
      context_.Missed(kNoRegisters, gpu.name + " is uncalibrated, and gets no further live tile",
                      &site);
      return false;
    }
    if (is_free || peak + gpu.reserved_registers <= gpu.*limit) continue;
    context_.Missed(kNoRegisters,
                    std::to_string(sizes[i]) + " more would make " +
                        std::to_string(peak + gpu.reserved_registers) + ", and " + gpu.name +
                        " allows " + std::to_string(gpu.*limit),
                    &site);
    return false;
  }
  for (std::size_t i = 0; i < pressures_.size(); ++i) {
    for (const analysis::Span part : parts) pressures_[i].Add(part, sizes[i]);
  }
  return true;
}

std::vector<std::int64_t> RegisterBudget::Excess() {
  Measure();
  std::vector<std::int64_t> excess;
  for (std::size_t i = 0; i < pressures_.size(); ++i) {
    const GpuModel& gpu = context_.gpus()[i];
    excess.push_back(std::int64_t{pressures_[i].Peak()} + gpu.reserved_registers - gpu.registers);
  }
  return excess;
}

Id RegisterBudget::RoomForTiles(const Loop& loop, std::span<Instruction* const> loads,
                                std::uint32_t most, bool are_wanted) {
  ir::Module& module = analyses_.module();
  if (std::ranges::any_of(context_.gpus(), &GpuModel::is_uncalibrated))
    return ir::UintConstant(module, 0);
  Measure();
  ir::ConstantBuilder constants(module);
  Value room = constants.Uint(most);
  for (std::size_t i = 0; i < pressures_.size(); ++i) {
    const GpuModel& gpu = context_.gpus()[i];
    const auto registers_of = [&](Id type) {
      return SpecializedRegisters(constants, module, type, gpu)
          .value_or(constants.Uint(analysis::RegistersOf(module, type, gpu)));
    };
    // Count what is live at the loop's peak again, now with its true size.
    std::map<Id, std::uint32_t> sized;
    std::uint32_t others = are_wanted ? gpu.reserved_registers : 0;
    for (const Id type : liveness_->TypesLiveAt(pressures_[i].FindPeak(loop.span))) {
      if (module.Def(type).holds_matrix || module.Def(type).Is(Op::OpTypeArray)) {
        ++sized[type];
      } else {
        others += analysis::RegistersOf(module, type, gpu);
      }
    }
    Value used = constants.Uint(others);
    for (const auto& [type, count] : sized) {
      // A loop that updates an array of scalars may hold its old and its new elements at once.
      const std::uint32_t copies = are_wanted && !module.Def(type).holds_matrix ? 2 : 1;
      used = used + registers_of(type) * constants.Uint(count * copies);
    }

    Value each = registers_of(loads[0]->type);
    for (const Instruction* load : loads.subspan(1)) each = each + registers_of(load->type);
    const Value limit = constants.Uint(are_wanted ? gpu.registers : gpu.full_occupancy_registers);
    room = constants.Min(
        room, (limit - constants.Min(used, limit)) / constants.Max(each, constants.Uint(1)));
  }
  return room.id;
}

}  // namespace coopt::passes
