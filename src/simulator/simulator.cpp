#include "src/simulator/simulator.hpp"

#include <algorithm>

#include "src/simulator/bindings.hpp"
#include "src/simulator/built_ins.hpp"
#include "src/simulator/subgroup.hpp"

namespace coopt::simulator {
namespace {

constexpr double kMaxWorkgroups = 0x1p32 - 1;

// Workgroups run one after another.
class Dispatch {
 public:
  Dispatch(const Code& code, const reflect::Launch& launch, const Settings& settings,
           std::span<const std::string> buffer_names)
      : code_(code),
        groups_(launch.groups),
        machine_(code, settings),
        bindings_(Bind(code, launch, buffer_names, machine_.memory)) {
    subgroups_.reserve(code.subgroups());
    for (std::uint32_t i = 0; i < code.subgroups(); ++i) {
      Subgroup& subgroup = subgroups_.emplace_back(machine_, static_cast<std::uint16_t>(i));
      for (const auto& [pointer, address] : bindings_.pointers) {
        subgroup.registers().Fill(pointer.at, 1, {address.bits}, subgroup.present());
      }
    }
  }

  Outcome Run() {
    const Settings& settings = machine_.settings;
    if (1.0 * groups_[0] * groups_[1] * groups_[2] > kMaxWorkgroups) {
      throw Refusal("the launch has more than 4,294,967,295 workgroups");
    }
    const std::uint64_t all = std::uint64_t{groups_[0]} * groups_[1] * groups_[2];
    const std::uint64_t count = settings.sample == 0 ? all : std::min(settings.sample, all);
    for (std::uint64_t i = 0; i < count; ++i) {
      if (settings.progress) settings.progress(i, count);
      const auto index = static_cast<std::uint32_t>(count == 1 ? 0 : i * (all - 1) / (count - 1));
      RunWorkgroup(
          {index % groups_[0], index / groups_[0] % groups_[1], index / groups_[0] / groups_[1]});
    }

    Outcome outcome = {.counts = machine_.counts,
                       .workgroups = count,
                       .buffer_reads = machine_.memory.TakeReads(MemoryKind::kBuffer),
                       .shared_reads = machine_.memory.TakeReads(MemoryKind::kShared)};
    for (const Memory::StorageId buffer : bindings_.buffers) {
      outcome.undefined.push_back(machine_.memory.FindUndefined(buffer));
      outcome.written.push_back(machine_.memory.FindWritten(buffer));
      outcome.buffers.push_back(std::move(machine_.memory.BytesOf(buffer)));
    }
    outcome.faults = machine_.faults.Take();
    return outcome;
  }

 private:
  void RunWorkgroup(const Triple& group) {
    machine_.memory.BeginWorkgroup(
        std::to_string(group[0]) + "," + std::to_string(group[1]) + "," + std::to_string(group[2]),
        bindings_.zeroed);
    machine_.steps_left = machine_.settings.step_limit;
    for (const std::uint32_t variable : code_.variables) SetInput(code_.steps[variable], group);
    for (Subgroup& subgroup : subgroups_) subgroup.Start();
    do {
      RunToBarrier();
    } while (PassBarrier());
  }

  // Other inputs belong to other entry points, and read as unwritten.
  void SetInput(const Step& variable, const Triple& group) {
    const Type& pointer = *variable.result.type;
    if (pointer.storage != spv::StorageClass::Input || pointer.element->obstacle != nullptr) return;
    const Type& contents = *pointer.element;
    const auto built_in =
        DecorationOf(code_.module(), variable.source->result, spv::Decoration::BuiltIn);
    for (const Part& part : contents.members.empty() ? std::vector{Part{&contents, 0, 0, built_in}}
                                                     : contents.members) {
      for (std::uint32_t invocation = 0; invocation < code_.invocations(); ++invocation) {
        const auto value =
            part.built_in ? ValueOf(spv::BuiltIn{*part.built_in}, code_, groups_, group, invocation)
                          : std::nullopt;
        Registers& registers = subgroups_[invocation / code_.subgroup_size].registers();
        for (std::uint64_t i = 0; i < part.type->cells; ++i) {
          registers(variable.result, invocation % code_.subgroup_size, 1 + part.cell + i) =
              value ? Cell{value->at(i)} : Cell{0, Cell::kUnwritten};
        }
      }
    }
  }

  void RunToBarrier() {
    const bool ascends = machine_.settings.order == Order::kAscending;
    for (bool are_there = false; !are_there;) {
      are_there = true;
      for (std::size_t i = 0; i < subgroups_.size(); ++i) {
        are_there &= subgroups_[ascends ? i : subgroups_.size() - 1 - i].Run();
      }
    }
  }

  // Returns false if all subgroups have ended instead.
  bool PassBarrier() {
    const Step* first = subgroups_[0].barrier();
    const bool is_same = std::ranges::all_of(
        subgroups_, [&](const Subgroup& each) { return each.barrier() == first; });
    for (Subgroup& subgroup : subgroups_) {
      if (subgroup.barrier() != nullptr) subgroup.PassBarrier(is_same);
    }
    return first != nullptr || !is_same;
  }

  const Code& code_;
  Triple groups_;
  Machine machine_;
  Bindings bindings_;
  std::vector<Subgroup> subgroups_;
};

}  // namespace

Outcome Simulate(std::span<const std::uint32_t> words, const reflect::PipelineSettings& pipeline,
                 const reflect::Launch& launch, const Settings& settings,
                 std::span<const std::string> buffer_names) {
  if (!std::has_single_bit(pipeline.subgroup_size) || pipeline.subgroup_size > kMaxSubgroupSize) {
    throw Refusal("the subgroup size must be a power of two up to 128, not " +
                  std::to_string(pipeline.subgroup_size));
  }
  try {
    const Code code(words, pipeline);
    return Dispatch(code, launch, settings, buffer_names).Run();
  } catch (const ir::MalformedModule& error) {
    throw Refusal(std::string("the module is invalid: ") + error.what());
  } catch (const std::out_of_range&) {
    throw Refusal("the module is invalid: an operand does not fit its instruction");
  }
}

}  // namespace coopt::simulator
