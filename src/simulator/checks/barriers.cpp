// All invocations must come to a barrier together: by the same calls, and in the same trips of the
// loops around it. So they must to an instruction on a matrix of workgroup scope.
#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "src/simulator/checks/checks.hpp"
#include "src/simulator/checks/report.hpp"

namespace coopt::simulator {
namespace {

class Barriers : public Observer {
 public:
  explicit Barriers(Machine& machine)
      : code_(machine.code), trips_(code_.loops.size() * code_.invocations()) {}

  bool Watches(const Step& step) const override { return step.is_control_barrier(); }

  void BeginWorkgroup() override { arrived_.clear(); }

  void OnJump(const Turn& turn, Lanes lanes, std::uint32_t target) override {
    const std::uint32_t loop = code_.steps[target].loop;
    if (code_.loops[loop].header != target) return;
    for (const std::uint32_t lane : lanes) {
      std::uint32_t& trip = TripOf(loop, turn.InvocationOf(lane));
      trip = turn.step.index >= target ? trip + 1 : 0;
    }
  }

  void OnStep(const Turn& turn) override {
    // A subgroup barrier is for the invocations that are active.
    const std::uint64_t scope = turn.Uniform(turn.step[ir::kExecutionScope]);
    if (static_cast<spv::Scope>(scope) == spv::Scope::Workgroup &&
        turn.active != Lanes::Below(std::min(code_.subgroup_size,
                                             code_.invocations() - turn.InvocationOf(0)))) {
      Report(turn, FaultKind::kDivergence, turn.active, "a barrier in divergent control flow");
    }
    const std::pair half = {turn.subgroup, scope};
    if (turn.step.Is(Op::OpControlBarrierArriveINTEL) && !arrived_.insert(half).second) {
      Report(turn, FaultKind::kUndefinedBehavior, turn.active,
             "a second arrival at a split barrier before its wait");
    }
    if (turn.step.Is(Op::OpControlBarrierWaitINTEL) && arrived_.erase(half) == 0) {
      Report(turn, FaultKind::kUndefinedBehavior, turn.active,
             "a wait at a split barrier without an arrival");
    }
  }

  void OnMeeting(std::span<const Arrival> arrivals) override {
    const Arrival& first = arrivals[0];
    const bool has_all = arrivals.size() == code_.subgroups() &&
                         std::ranges::all_of(arrivals, [&](const Arrival& each) {
                           return &each.turn.step == &first.turn.step;
                         });
    const std::vector<std::uint32_t> instance = InstanceOf(first);
    if (has_all && std::ranges::all_of(
                       arrivals, [&](const Arrival& each) { return InstanceOf(each) == instance; }))
      return;
    for (const auto& [turn, calls] : arrivals) {
      const std::string problem =
          std::string(turn.step.kind == Step::kBarrier
                          ? "a workgroup barrier"
                          : "an instruction on a matrix of workgroup scope") +
          (has_all ? " that the subgroups reach by different calls, or in different trips of a loop"
                   : " that not all subgroups reach");
      Report(turn, FaultKind::kDivergence, turn.active, problem.c_str());
    }
  }

 private:
  std::uint32_t& TripOf(std::uint32_t loop, std::uint32_t invocation) {
    return trips_[loop * code_.invocations() + invocation];
  }

  std::vector<std::uint32_t> InstanceOf(const Arrival& arrival) {
    std::vector<std::uint32_t> instance;
    const auto add = [&](const Step& step) {
      instance.push_back(step.index);
      for (std::uint32_t loop = step.loop; loop != 0; loop = code_.loops[loop].parent)
        instance.push_back(TripOf(loop, arrival.turn.InvocationOf(arrival.turn.active.first())));
    };
    for (const Step* call : arrival.calls) add(*call);
    add(arrival.turn.step);
    return instance;
  }

  const Code& code_;
  std::vector<std::uint32_t> trips_;
  std::set<std::pair<std::uint16_t, std::uint64_t>> arrived_;  // Subgroups, with a scope.
};

}  // namespace

std::unique_ptr<Observer> CheckBarriers(Machine& machine) {
  return std::make_unique<Barriers>(machine);
}

}  // namespace coopt::simulator
