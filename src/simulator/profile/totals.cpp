// The counts of a whole run.
#include "src/simulator/profile/banks.hpp"
#include "src/simulator/profile/profilers.hpp"
#include "src/simulator/turn.hpp"

namespace coopt::simulator {
namespace {

class Totals : public Observer {
 public:
  explicit Totals(Machine& machine) : machine_(machine) {}

  bool Watches(const Step& step) const override {
    return step.Is(Op::OpCooperativeMatrixMulAddKHR) ||
           (step.is_control_barrier() && !step.Is(Op::OpControlBarrierArriveINTEL));
  }

  void OnStep(const Turn& turn) override {
    if (turn.step.kind == Step::kBarrier) {
      const auto scope = static_cast<spv::Scope>(turn.Uniform(turn.step[ir::kExecutionScope]));
      ++(scope == spv::Scope::Workgroup ? counts_.workgroup_barriers : counts_.subgroup_barriers);
    } else if (!turn.step.spans_workgroup || turn.subgroup == 0) {
      ++counts_.multiply_adds;
    }
  }

  void OnAccess(const Access& access) override {
    if (access.matrix != nullptr) ++(access.writes ? counts_.matrix_stores : counts_.matrix_loads);
    const spv::StorageClass storage = access.pointer.type->storage;
    if (storage == spv::StorageClass::PushConstant || access.pieces.empty()) return;
    MemoryCounts& counts =
        storage == spv::StorageClass::Workgroup ? counts_.shared : counts_.global;
    Traffic& traffic = access.kind == Access::kAtomic ? counts.atomics
                       : access.writes                ? counts.stores
                                                      : counts.loads;
    ++traffic.accesses;
    for (const Piece& piece : access.pieces) traffic.bytes += piece.size;
    if (const auto footprint = FootprintOf(access))
      counts_.bank_conflicts += ConflictsOf(*footprint, access.turn.step, machine_);
  }

  void Finish(Outcome& outcome) override { outcome.counts = counts_; }

 private:
  const Machine& machine_;
  Counts counts_;
};

}  // namespace

std::unique_ptr<Observer> CountTotals(Machine& machine) {
  return std::make_unique<Totals>(machine);
}

}  // namespace coopt::simulator
