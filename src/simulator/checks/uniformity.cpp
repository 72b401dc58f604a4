// Matrix instructions need all of their invocations, and some operands must be the same in all.
#include <algorithm>
#include <vector>

#include "src/simulator/checks/checks.hpp"
#include "src/simulator/checks/report.hpp"

namespace coopt::simulator {
namespace {

std::vector<const Value*> UniformOperandsOf(const Step& step) {
  if (step.Is(Op::OpGroupNonUniformBroadcast)) return {&step[ir::kWhichLane]};
  if (step.kind == Step::kOnMatrices) return AddressOperandsOf(step);
  if (step.result.type->is_matrix() &&
      (step.Is(Op::OpMatrixTimesScalar) || step.Is(Op::OpCompositeConstruct)))
    return {&step[step.operands.size() - 1]};
  return {};
}

// Undefined values are another check's.
bool AreUnlike(const Value& value, const Turn& one, std::uint32_t its_lane, const Turn& other) {
  for (std::uint64_t part = 0; part < value.type->cells; ++part) {
    const Cell a = one.registers(value, its_lane, part),
               b = other.registers(value, other.active.first(), part);
    if (a.bits != b.bits && a.After(b).is_defined()) return true;
  }
  return false;
}

class Uniformity : public Observer {
 public:
  explicit Uniformity(Machine& machine) : code_(machine.code), came_from_(code_.invocations()) {}

  bool Watches(const Step& step) const override {
    if (step.kind == Step::kPhi) return FirstMatrixPhi(step) != nullptr;
    return step.involves_matrix || step.Is(Op::OpGroupNonUniformBroadcast) ||
           ChoosesDescriptor(step);
  }

  void OnJump(const Turn& turn, Lanes lanes, std::uint32_t target) override {
    if (code_.steps[target].kind != Step::kPhi) return;
    for (const std::uint32_t lane : lanes) came_from_[turn.InvocationOf(lane)] = turn.step.index;
  }

  void OnStep(const Turn& turn) override {
    const Step& step = turn.step;
    const bool has_all = turn.active == Lanes::Below(code_.subgroup_size);
    if (step.kind == Step::kPhi) {
      const auto edges = std::span(came_from_).subspan(turn.InvocationOf(0));
      if (has_all &&
          std::ranges::count(edges.first(code_.subgroup_size), edges[0]) == code_.subgroup_size)
        return;
      return Report({turn.machine, turn.runner, turn.registers, *FirstMatrixPhi(step),
                     turn.subgroup, turn.active},
                    FaultKind::kDivergence, turn.active, "a matrix phi in divergent control flow");
    }
    if (step.involves_matrix && !has_all)
      Report(turn, FaultKind::kDivergence, turn.active,
             "a matrix instruction in divergent control flow");
    if (step.kind == Step::kAccess && !step.involves_matrix)
      Require(turn, step[ir::kFirstIndex],
              "the index of a descriptor is not uniform, and nothing is decorated NonUniform");
    for (const Value* operand : UniformOperandsOf(step)) {
      Require(turn, *operand,
              step.involves_matrix ? "an operand of a matrix instruction is not uniform"
                                   : "the id of a broadcast is not uniform");
    }
  }

  void OnMeeting(std::span<const Arrival> arrivals) override {
    const Turn& first = arrivals[0].turn;
    for (const Value* operand : UniformOperandsOf(first.step)) {
      for (const Arrival& other : arrivals) {
        if (&other.turn.step != &first.step ||
            !AreUnlike(*operand, first, first.active.first(), other.turn))
          continue;
        Report(other.turn, FaultKind::kDivergence, other.turn.active,
               "an operand of a matrix instruction is not uniform in the workgroup");
      }
    }
  }

 private:
  const Step* FirstMatrixPhi(const Step& first) const {
    for (std::size_t i = first.index; code_.steps[i].kind == Step::kPhi; ++i) {
      if (code_.steps[i].involves_matrix) return &code_.steps[i];
    }
    return nullptr;
  }

  // Front ends put the decoration on the index, on the pointer, or on one that is made of it.
  bool ChoosesDescriptor(const Step& step) const {
    if ((!step.Is(Op::OpAccessChain) && !step.Is(Op::OpInBoundsAccessChain)) ||
        step.operands.size() <= ir::kFirstIndex)
      return false;
    const Type* base = step[ir::kBase].type->element;
    return base != nullptr && base->is_descriptor_array &&
           !code_.module().Declares(spv::Capability::ShaderNonUniform);
  }

  static void Require(const Turn& turn, const Value& operand, const char* problem) {
    for (const std::uint32_t lane : turn.active) {
      if (AreUnlike(operand, turn, lane, turn))
        return Report(turn, FaultKind::kDivergence, turn.active, problem);
    }
  }

  const Code& code_;
  std::vector<std::uint32_t> came_from_;  // By invocation, the branch that led to its latest phis.
};

}  // namespace

std::unique_ptr<Observer> CheckUniformity(Machine& machine) {
  return std::make_unique<Uniformity>(machine);
}

}  // namespace coopt::simulator
