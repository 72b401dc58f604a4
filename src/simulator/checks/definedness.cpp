// An undefined value is a fault once it matters: to a branch, an address, a divisor or an output.
#include <vector>

#include "src/simulator/checks/checks.hpp"
#include "src/simulator/checks/report.hpp"

namespace coopt::simulator {
namespace {

class Definedness : public Observer {
 public:
  explicit Definedness(Machine& machine)
      : machine_(machine), addresses_(machine.code.steps.size()) {}

  bool Watches(const Step& step) const override {
    return step.Is(Op::OpBranchConditional) || step.Is(Op::OpSwitch) || step.Is(Op::OpCopyMemory) ||
           step.divides_integers() || (!step.names_variable && !AddressOperandsOf(step).empty());
  }

  void OnStep(const Turn& turn) override {
    const Step& step = turn.step;
    if (step.kind == Step::kBranch) return Require(turn, step[ir::kCondition], "decides a branch");
    if (step.divides_integers())
      return Require(turn, step[ir::kRight], "is a divisor, and may be 0");
    if (addresses_[step.index].empty()) addresses_[step.index] = AddressOperandsOf(step);
    for (const Value* operand : addresses_[step.index])
      Require(turn, *operand, "decides an address");
    if (step.Is(Op::OpAtomicCompareExchange))
      Require(turn, step[ir::kComparator], "decides an exchange");
  }

  void Finish(Outcome& outcome) override {
    for (std::size_t i = 0; i < outcome.undefined.size(); ++i) {
      const Memory::StorageId id = machine_.bindings.buffers[i];
      const Memory::Storage& storage = machine_.memory.StorageOf(id);
      for (const UndefinedBytes& bytes : outcome.undefined[i]) {
        for (std::uint64_t byte = storage.given_at + bytes.offset, end = byte + bytes.size;
             byte < end; ++byte) {
          const auto [undefined_by, store] = machine_.memory.BlameFor(id, byte);
          machine_.faults.AddUndefined(
              undefined_by, store, PlaceOf({storage.identity, byte / Memory::kWordBytes}),
              [&] { return "reaches byte " + std::to_string(byte) + " of " + storage.name; });
        }
      }
    }
  }

 private:
  void Require(const Turn& turn, const Value& value, const char* effect) {
    for (std::uint64_t part = 0; part < value.type->cells; ++part) {
      const Cell* cells = turn.registers.Row(value.at + part);
      for (const std::uint32_t lane : turn.active) {
        if (cells[lane].is_defined()) continue;
        machine_.faults.AddUndefined(cells[lane].undefined_by, turn.step.index,
                                     PlaceOfLanes(turn, Lanes::Only(lane)),
                                     [&] { return effect + Whereabouts(turn, Lanes::Only(lane)); });
      }
    }
  }

  Machine& machine_;
  std::vector<std::vector<const Value*>> addresses_;  // By step, once it has run.
};

}  // namespace

std::unique_ptr<Observer> CheckDefinedness(Machine& machine) {
  return std::make_unique<Definedness>(machine);
}

}  // namespace coopt::simulator
