#include "src/simulator/matrices.hpp"

#include "src/simulator/numbers.hpp"
#include "src/simulator/values.hpp"

namespace coopt::simulator {
namespace {

void TransferTile(Team team, bool writes) {
  const Turn& turn = team[0];
  const Step& step = turn.step;
  Machine& machine = turn.machine;
  const Type& matrix = MatrixTypeOf(writes ? step[ir::kStored] : step.result);
  const std::size_t layout_at = writes ? ir::kStoreLayout : ir::kLoadLayout;
  const Value& pointer = step[ir::kPointer];
  const std::uint64_t layout = turn.Uniform(step[layout_at]);
  if (layout > 1 || pointer.type->element == nullptr || pointer.type->points_to_registers()) {
    machine.code.Refuse(step,
                        "only rows or columns behind a typed pointer to memory are simulated");
  }
  const Address start = {turn.Uniform(pointer)};
  const auto stride = static_cast<std::int64_t>(turn.Uniform(step[layout_at + 1]));
  const std::uint64_t unit = pointer.type->element->bytes;
  const TilePlace place = {start.offset(), start.Plus(stride, unit).offset() - start.offset(),
                           layout == 0};
  const std::uint32_t size = SizeOf(matrix.scalar),
                      length = place.is_row_major ? matrix.columns : matrix.rows;
  Elements elements =
      writes ? Collect(team, step[ir::kStored]) : Elements(matrix.rows * matrix.columns);
  machine.pieces.clear();
  for (std::uint32_t line = 0; line < elements.size() / length; ++line) {
    const Address first = start.Plus(stride, line * unit);
    machine.pieces.push_back({first, length * size, 0});
    for (std::uint32_t i = 0; i < length; ++i) {
      Cell& element = elements[place.is_row_major ? line * length + i : i * matrix.columns + line];
      if (writes) {
        machine.memory.Write(first.Plus(i, size), size, element, step.index);
      } else {
        element = turn.Read(pointer, first.Plus(i, size), size, true);
      }
    }
  }
  machine.Tell(&Observer::OnAccess, Access{turn, Access::kTile, writes, pointer, layout_at + 2,
                                           machine.pieces, &matrix, place});
  if (!writes) Deal(team, elements);
}

// A conversion to another use, or a transposition: elements change their owners.
void Rearrange(Team team) {
  const Step& step = team[0].step;
  const Type& from = MatrixTypeOf(step[ir::kSource]);
  const Elements source = Collect(team, step[ir::kSource]);
  Elements result = source;
  if (step.Is(Op::OpCooperativeMatrixTransposeNV)) {
    for (std::size_t i = 0; i < source.size(); ++i)
      result[i % from.columns * from.rows + i / from.columns] = source[i];
  }
  Deal(team, result);
  if (CalculationOf(step.opcode) == nullptr) return;
  // They are in their places now, but still of the old type.
  Type moved = *step.result.type;
  moved.scalar = from.scalar;
  Step conversion = step;
  conversion.operands = {{step.result.at, &moved}};
  for (const Turn& turn : team) Compute(conversion, turn.registers, turn.active);
}

}  // namespace

void RunOnMatrices(Team team) {
  const Step& step = team[0].step;
  if (step.Is(Op::OpCooperativeMatrixMulAddKHR)) return MultiplyAdd(team);
  if (step.Is(Op::OpCooperativeMatrixReduceNV)) return ReduceMatrix(team);
  if (step.addresses_tensor()) return TransferTensor(team);
  const bool writes = step.Is(Op::OpCooperativeMatrixStoreKHR);
  writes || step.Is(Op::OpCooperativeMatrixLoadKHR) ? TransferTile(team, writes) : Rearrange(team);
}

}  // namespace coopt::simulator
