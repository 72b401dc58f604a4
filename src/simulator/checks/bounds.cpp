// Accesses outside a buffer, an array, a tensor or the elements that an invocation has of a matrix.
#include <algorithm>

#include "src/simulator/checks/checks.hpp"
#include "src/simulator/checks/report.hpp"
#include "src/simulator/values.hpp"

namespace coopt::simulator {
namespace {

constexpr const char* kBeyondLocal =
    "an index is beyond a local variable's array, vector or matrix";

class Bounds : public Observer {
 public:
  explicit Bounds(Machine& machine) : machine_(machine) {}

  // Promotion turns the one kind of access into the other, so they are one fault.
  bool Watches(const Step& step) const override {
    if (step.Is(Op::OpCompositeExtract))
      return !CellOfPart(*step[ir::kComposite].type, step.From(ir::kExtractIndex));
    if (step.Is(Op::OpCompositeInsert))
      return !CellOfPart(*step.result.type, step.From(ir::kInsertIndex));
    return step.Is(Op::OpCopyMemory) ||
           ((step.Is(Op::OpLoad) || step.Is(Op::OpStore)) && !step.names_variable &&
            step[ir::kPointer].type->points_to_registers());
  }

  void OnStep(const Turn& turn) override {
    const Step& step = turn.step;
    for (const std::uint32_t lane : turn.active) {
      const auto has_strayed = [&](const Value& pointer) {
        return pointer.type->points_to_registers() &&
               Address{turn.registers(pointer, lane).bits}.has_strayed();
      };
      if (step.kind == Step::kValue || has_strayed(step[ir::kPointer]) ||
          (step.Is(Op::OpCopyMemory) && has_strayed(step[ir::kCopySource]))) {
        Report(turn, FaultKind::kOutOfBounds, Lanes::Only(lane), kBeyondLocal);
      }
    }
  }

  void OnAccess(const Access& access) override {
    const Cell pointer = access.turn.registers(access.pointer, access.turn.active.first());
    const std::int64_t array_end =
        access.matrix != nullptr && pointer.is_defined() ? pointer.detail : 0;
    for (const Piece& piece : access.pieces) {
      const bool leaves_array = piece.address.has_strayed() ||
                                (array_end != 0 && piece.address.offset() + piece.size > array_end);
      if (!leaves_array && machine_.memory.WindowOf(piece.address).Holds(piece.address, piece.size))
        continue;
      if ((access.writes && machine_.settings.objects_to_stray_stores) ||
          !machine_.IsRobust(access.pointer, piece.address, access.matrix != nullptr))
        Object(access, piece);
    }
  }

  void OnLeavingTensor(const Turn& turn, std::uint32_t row, std::uint32_t column) override {
    machine_.faults.Add(
        FaultKind::kOutOfBounds, turn.step.index, 0, PlaceOf({machine_.workgroup, row, column}),
        [&] {
          return "row " + std::to_string(row) + ", column " + std::to_string(column) +
                 " of the matrix lies outside a tensor whose layout does not clamp, in workgroup " +
                 machine_.workgroup_name;
        });
  }

 private:
  void Object(const Access& access, const Piece& piece) {
    const Memory& memory = machine_.memory;
    const Memory::Window& window = memory.WindowOf(piece.address);
    const auto describe = [&] {
      const std::string what =
          WhoDoesWhat(access, piece) + " " + std::to_string(piece.size) + " bytes ";
      if (window.storage == 0) return what + "through a pointer to no buffer";
      return what + "at " + std::to_string(piece.address.offset()) + " of " +
             memory.StorageOf(piece.address).name +
             (window.Holds(piece.address, piece.size)
                  ? ", by an index beyond its array"
                  : ", which has " + std::to_string(window.size));
    };
    // Word by word, since a rewrite may make one wide access of several.
    const std::uint64_t first = memory.ByteOf(piece.address) / Memory::kWordBytes;
    for (std::uint64_t i = 0; i * Memory::kWordBytes < piece.size; ++i)
      Report(access.turn, FaultKind::kOutOfBounds, piece, first + i, 0, describe);
  }

  Machine& machine_;
};

}  // namespace

std::unique_ptr<Observer> CheckBounds(Machine& machine) {
  return std::make_unique<Bounds>(machine);
}

}  // namespace coopt::simulator
