// Operands for which an instruction's behavior is undefined.
#include <bit>

#include "src/simulator/checks/checks.hpp"
#include "src/simulator/checks/report.hpp"
#include "src/simulator/numbers.hpp"
#include "src/simulator/tensors.hpp"

namespace coopt::simulator {
namespace {

bool HasCluster(const Step& step) {
  return step.operands.size() > ir::kClusterSize &&
         (step.Is(Op::OpGroupNonUniformRotateKHR) ||
          (step.opcode >= Op::OpGroupNonUniformIAdd &&
           step.opcode <= Op::OpGroupNonUniformLogicalXor &&
           spv::GroupOperation{step[ir::kGroupOperation].at} ==
               spv::GroupOperation::ClusteredReduce));
}

void CheckDivision(const Turn& turn) {
  const Step& step = turn.step;
  const Scalar type = step[ir::kRight].type->scalar;
  const bool is_signed = !step.Is(Op::OpUDiv) && !step.Is(Op::OpUMod);
  for (std::uint64_t part = 0; part < step[ir::kRight].type->cells; ++part) {
    for (const std::uint32_t lane : turn.active) {
      const Cell dividend = turn.registers(step[ir::kLeft], lane, part),
                 divisor = turn.registers(step[ir::kRight], lane, part);
      if (!divisor.is_defined()) continue;
      if (divisor.bits == 0)
        Report(turn, FaultKind::kUndefinedBehavior, Lanes::Only(lane), "a division by zero");
      if (is_signed && Number{type, divisor.bits}.as_signed() == -1 &&
          dividend.bits == std::uint64_t{1} << (WidthOf(type) - 1)) {
        Report(turn, FaultKind::kUndefinedBehavior, Lanes::Only(lane),
               "a division of the least integer by -1");
      }
    }
  }
}

class Operations : public Observer {
 public:
  explicit Operations(Machine& machine) : code_(machine.code) {}

  bool Watches(const Step& step) const override {
    if (step.kind == Step::kBarrier || step.kind == Step::kAtomic)
      return !code_.has_vulkan_memory_model;
    if (step.addresses_tensor()) return TensorOperandsOf(step).decode_vector != nullptr;
    return step.divides_integers() || HasCluster(step) || step.Is(Op::OpUnreachable) ||
           step.Is(Op::OpKill);
  }

  void OnStep(const Turn& turn) override {
    const Step& step = turn.step;
    const auto object = [&](const char* problem) {
      Report(turn, FaultKind::kUndefinedBehavior, turn.active, problem);
    };
    if (step.kind == Step::kValue) {
      CheckDivision(turn);
    } else if (step.kind == Step::kBranch) {
      for (const std::uint32_t lane : turn.active)
        Report(turn, FaultKind::kUndefinedBehavior, Lanes::Only(lane),
               "unreachable code is reached");
    } else if (step.kind == Step::kGroup) {
      const std::uint64_t size = turn.Uniform(step[ir::kClusterSize]);
      if (!std::has_single_bit(size) || size > code_.subgroup_size)
        object("the cluster does not fit the subgroup");
    } else if (step.addresses_tensor()) {
      const std::uint64_t count = TensorOperandsOf(step).decode_vector->type->cells;
      if (count != 0 && InnermostBlockSize(turn) % count != 0)
        object("the innermost block size is no multiple of what its vector function decodes");
    } else if (SemanticsOf(turn).Has(spv::MemorySemanticsMask::MakeAvailable |
                                     spv::MemorySemanticsMask::MakeVisible)) {
      object("the memory model lacks these semantics");
    }
  }

 private:
  const Code& code_;
};

}  // namespace

std::unique_ptr<Observer> CheckOperations(Machine& machine) {
  return std::make_unique<Operations>(machine);
}

}  // namespace coopt::simulator
