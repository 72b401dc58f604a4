#include "src/simulator/simulator.hpp"

#include <algorithm>

#include "src/simulator/bindings.hpp"
#include "src/simulator/built_ins.hpp"
#include "src/simulator/checks/checks.hpp"
#include "src/simulator/profile/profilers.hpp"
#include "src/simulator/subgroup.hpp"

namespace coopt::simulator {
namespace {

constexpr double kMaxWorkgroups = 0x1p32 - 1;

// Workgroups run one after another.
class Dispatch {
 public:
  Dispatch(const Code& code, const reflect::Launch& launch, const Settings& settings,
           std::span<const std::string> buffer_names)
      : code_(code), groups_(launch.groups), machine_(code, settings) {
    machine_.bindings = Bind(code, launch, buffer_names, machine_.memory);
    AddObservers();
    subgroups_.reserve(code.subgroups());
    for (std::uint32_t i = 0; i < code.subgroups(); ++i) {
      Subgroup& subgroup = subgroups_.emplace_back(machine_, static_cast<std::uint16_t>(i));
      for (const auto& [pointer, address] : machine_.bindings.pointers) {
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
    const std::uint64_t count = !settings.only.empty() ? settings.only.size()
                                : settings.sample == 0 ? all
                                                       : std::min(settings.sample, all);
    for (std::uint64_t i = 0; i < count; ++i) {
      if (settings.progress) settings.progress(i, count);
      const auto index = static_cast<std::uint32_t>(count == 1 ? 0 : i * (all - 1) / (count - 1));
      RunWorkgroup(!settings.only.empty()
                       ? settings.only[i]
                       : Triple{index % groups_[0], index / groups_[0] % groups_[1],
                                index / groups_[0] / groups_[1]});
    }
    Outcome outcome = {.workgroups = count};
    for (const Memory::StorageId buffer : machine_.bindings.buffers)
      machine_.memory.Export(buffer, outcome);
    machine_.Tell(&Observer::Finish, outcome);
    outcome.faults = machine_.faults.Take();
    return outcome;
  }

 private:
  void AddObservers() {
    auto& observers = machine_.observers;
    for (const auto make :
         {CheckLimits, CheckBounds, CheckAlignment, CheckOverlap, CheckRaces, CheckDefinedness,
          CheckUniformity, CheckBarriers, CheckOperations, CountTotals})
      observers.push_back(make(machine_));
    if (machine_.settings.lists_reads) observers.push_back(ListReads(machine_));
    if (machine_.settings.profiles) {
      observers.push_back(ProfileLines(machine_));
      observers.push_back(ProfileAccesses(machine_));
    }
    machine_.watchers.resize(code_.steps.size());
    for (const Step& step : std::span(code_.steps).subspan(1)) {
      for (const auto& observer : observers) {
        if (step.obstacle == nullptr && observer->Watches(step))
          machine_.watchers[step.index].push_back(observer.get());
      }
    }
  }

  void RunWorkgroup(const Triple& group) {
    ++machine_.workgroup;
    machine_.workgroup_name =
        std::to_string(group[0]) + "," + std::to_string(group[1]) + "," + std::to_string(group[2]);
    machine_.steps_left = machine_.settings.step_limit;
    machine_.memory.ResetSharedMemory();
    machine_.Tell(&Observer::BeginWorkgroup);
    for (const std::uint32_t variable : code_.variables) SetInput(code_.steps[variable], group);
    for (Subgroup& subgroup : subgroups_) subgroup.Start();
    do {
      RunUntilAllWait();
    } while (Meet());
    machine_.Tell(&Observer::EndWorkgroup);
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

  void RunUntilAllWait() {
    const bool ascends = machine_.settings.order == Order::kAscending;
    for (bool are_there = false; !are_there;) {
      are_there = true;
      for (std::size_t i = 0; i < subgroups_.size(); ++i) {
        are_there &= subgroups_[ascends ? i : subgroups_.size() - 1 - i].Run();
      }
    }
  }

  // Returns false if all subgroups have ended instead.
  bool Meet() {
    std::vector<Turn> turns;
    for (Subgroup& subgroup : subgroups_) {
      if (subgroup.is_waiting()) turns.push_back(subgroup.Wake());
    }
    if (turns.empty()) return false;
    std::vector<Arrival> arrivals;
    arrivals.reserve(turns.size());
    for (const Turn& turn : turns) arrivals.push_back({turn, turn.runner.Calls()});
    machine_.Tell(&Observer::OnMeeting, arrivals);
    // Only a faulty kernel has several teams.
    for (Team rest = turns; !rest.empty();) {
      const auto end =
          std::ranges::find_if(rest, [&](const Turn& each) { return &each.step != &rest[0].step; });
      const Team team(rest.begin(), end);
      if (team[0].step.kind == Step::kOnMatrices) {
        RunOnMatrices(team);
      } else {
        for (const Turn& turn : team) turn.runner.Execute(turn);
      }
      rest = rest.subspan(team.size());
    }
    return true;
  }

  const Code& code_;
  Triple groups_;
  Machine machine_;
  std::vector<Subgroup> subgroups_;
};

template <typename Work>
auto WithCode(std::span<const std::uint32_t> words, const reflect::PipelineSettings& pipeline,
              Work work) {
  if (!std::has_single_bit(pipeline.subgroup_size) || pipeline.subgroup_size > kMaxSubgroupSize) {
    throw Refusal("the subgroup size must be a power of two up to 128, not " +
                  std::to_string(pipeline.subgroup_size));
  }
  try {
    return work(Code(words, pipeline));
  } catch (const ir::MalformedModule& error) {
    throw Refusal(std::string("the module is invalid: ") + error.what());
  } catch (const std::out_of_range&) {
    throw Refusal("the module is invalid: an operand does not fit its instruction");
  }
}

}  // namespace

void Outcome::Excuse(std::size_t buffer, Bytes& other) const {
  for (const auto [offset, size, mask] : undefined[buffer]) {
    for (std::uint64_t i = offset; i < offset + size; ++i)
      other[i] ^= (other[i] ^ buffers[buffer][i]) & mask;
  }
}

Outcome Simulate(std::span<const std::uint32_t> words, const reflect::PipelineSettings& pipeline,
                 const reflect::Launch& launch, const Settings& settings,
                 std::span<const std::string> buffer_names) {
  return WithCode(words, pipeline, [&](const Code& code) {
    return Dispatch(code, launch, settings, buffer_names).Run();
  });
}

std::string FindObstacle(std::span<const std::uint32_t> words,
                         const reflect::PipelineSettings& pipeline) {
  try {
    WithCode(words, pipeline, [](const Code& code) {
      for (const Step& step : std::span(code.steps).subspan(code.first_in_functions)) {
        if (step.obstacle != nullptr) code.Refuse(step, step.obstacle);
      }
    });
    return "";
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
}

}  // namespace coopt::simulator
