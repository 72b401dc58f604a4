// The instructions that need a matrix as a whole. To the others it is a row of each invocation's
// elements.

#include "src/simulator/banks.hpp"
#include "src/simulator/numbers.hpp"
#include "src/simulator/turn.hpp"
#include "src/simulator/values.hpp"

namespace coopt::simulator {
namespace {

using Elements = std::vector<Cell>;  // Row by row.

// Which element an invocation holds at an index. If there are too few to go round, some are held
// twice.
std::uint64_t ElementAt(const Turn& turn, const Type& matrix, std::uint32_t lane,
                        std::uint64_t index) {
  const bool is_strided = turn.machine.settings.mapping == Mapping::kStrided;
  const std::uint64_t dealt =
      (is_strided ? index * turn.machine.code.subgroup_size + lane : lane * matrix.cells + index) %
      (matrix.rows * matrix.columns);
  if (matrix.use != spv::CooperativeMatrixUse::MatrixBKHR) return dealt;
  return dealt % matrix.rows * matrix.columns + dealt / matrix.rows;
}

const Type& MatrixTypeOf(const Value& value) {
  if (!value.type->is_matrix()) throw ir::MalformedModule("an operand is no matrix");
  return *value.type;
}

Elements Collect(const Turn& turn, const Value& matrix) {
  const Type& type = MatrixTypeOf(matrix);
  Elements elements(type.rows * type.columns);
  for (std::uint64_t i = 0; i < type.cells; ++i) {
    for (const std::uint32_t lane : turn.active) {
      elements[ElementAt(turn, type, lane, i)] = turn.registers(matrix, lane, i);
    }
  }
  return elements;
}

void Deal(const Turn& turn, const Elements& elements) {
  const Value& matrix = turn.step.result;
  for (std::uint64_t i = 0; i < matrix.type->cells; ++i) {
    for (const std::uint32_t lane : turn.active) {
      turn.registers(matrix, lane, i) = elements.at(ElementAt(turn, MatrixTypeOf(matrix), lane, i));
    }
  }
}

void TransferTile(const Turn& turn, bool writes) {
  const Step& step = turn.step;
  Machine& machine = turn.machine;
  const Type& matrix = MatrixTypeOf(writes ? step[ir::kStored] : step.result);
  const std::size_t layout_at = writes ? ir::kStoreLayout : ir::kLoadLayout;
  const Type& pointer = *step[ir::kPointer].type;
  const std::uint64_t layout = turn.Uniform(step[layout_at]);
  if (layout > 1 || pointer.element == nullptr || pointer.points_to_registers()) {
    machine.code.Refuse(step,
                        "only rows or columns behind a typed pointer to memory are simulated");
  }
  const Address start = {turn.Uniform(step[ir::kPointer])};
  const auto stride = static_cast<std::int64_t>(turn.Uniform(step[layout_at + 1]));
  const std::uint64_t unit = pointer.element->bytes;
  const TilePlace place = {start.offset(), start.Plus(stride, unit).offset() - start.offset(),
                           layout == 0};

  const Use use = turn.UseOf(writes, layout_at + 2, turn.active, true);
  const std::uint32_t size = SizeOf(matrix.scalar);
  Elements elements =
      writes ? Collect(turn, step[ir::kStored]) : Elements(matrix.rows * matrix.columns);
  const std::uint32_t length = place.is_row_major ? matrix.columns : matrix.rows;
  for (std::uint32_t line = 0; line < elements.size() / length; ++line) {
    const Address first = start.Plus(stride, line * unit);
    for (std::uint32_t i = 0; i < length; ++i) {
      Cell& element = elements[place.is_row_major ? line * length + i : i * matrix.columns + line];
      if (writes) {
        machine.memory.Write(first.Plus(i, size), size, element, use);
      } else {
        element = machine.memory.Read(first.Plus(i, size), size, use);
      }
    }
  }
  if (!writes) Deal(turn, elements);

  ++(writes ? machine.counts.matrix_stores : machine.counts.matrix_loads);
  turn.Count(start, writes ? &MemoryCounts::stores : &MemoryCounts::loads, elements.size() * size);
  if (pointer.storage == spv::StorageClass::Workgroup) {
    machine.counts.bank_conflicts +=
        ConflictsOf(matrix, place, machine.settings.banks, machine.code.subgroup_size);
  }
}

// Gives each element of the result `finish(sum, addend)`, where `add(sum, a, b)` has made the sum.
template <typename Sum, typename Read, typename Add, typename Finish>
void Multiply(const Turn& turn, Read read, Add add, Finish finish) {
  const Step& step = turn.step;
  const std::uint32_t rows = step[ir::kLeft].type->rows, depth = step[ir::kLeft].type->columns;
  const std::uint32_t columns = step[ir::kRight].type->columns;
  Elements result = Collect(turn, step[ir::kAccumulator]);
  if (step[ir::kRight].type->rows != depth || step[ir::kAccumulator].type->rows != rows ||
      result.size() != rows * columns) {
    turn.machine.code.Refuse(step, "the sizes of its matrices do not fit; check the constants");
  }
  std::vector<Sum> a, b;
  Elements of_row(rows), of_column(columns);  // An undefined factor, if there is one.
  for (const Cell& cell : Collect(turn, step[ir::kLeft])) {
    of_row[a.size() / depth] = of_row[a.size() / depth].After(cell);
    a.push_back(read(ir::kLeft, cell.bits));
  }
  for (const Cell& cell : Collect(turn, step[ir::kRight])) {
    of_column[b.size() % columns] = of_column[b.size() % columns].After(cell);
    b.push_back(read(ir::kRight, cell.bits));
  }
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      Sum sum = 0;
      for (std::uint32_t k = 0; k < depth; ++k)
        sum = add(sum, a[row * depth + k], b[k * columns + column]);
      Cell& cell = result[row * columns + column];
      cell.bits = finish(sum, cell.bits);
      cell = cell.After(of_row[row]).After(of_column[column]);
    }
  }
  Deal(turn, result);
}

// The order and the precision are the device's to choose. These are lavapipe's.
void MultiplyFloats(const Turn& turn) {
  const Step& step = turn.step;
  const Scalar type = step[ir::kAccumulator].type->scalar;
  const auto round = [type](double value) -> double {
    return type == Scalar::kF32 ? static_cast<float>(value) : Decode(type, Encode(type, value));
  };
  Multiply<double>(
      turn,
      [&](std::size_t operand, std::uint64_t bits) {
        return Decode(step[operand].type->scalar, bits);
      },
      [&](double sum, double a, double b) { return round(sum + round(a * b)); },
      [&](double sum, std::uint64_t addend) {
        return Encode(step.result.type->scalar, sum + Decode(type, addend));
      });
}

void MultiplyIntegers(const Turn& turn) {
  using Flag = spv::CooperativeMatrixOperandsShift;
  const Step& step = turn.step;
  const auto has = [&](auto flag) {
    return (step.MaskAt(ir::kMultiplyAddFlags) >> static_cast<int>(flag) & 1) != 0;
  };
  // The flags that say which operands are signed are in the order of those.
  const auto read = [&](std::size_t operand, std::uint64_t bits) -> std::uint64_t {
    return has(operand) ? Number{step[operand].type->scalar, bits}.as_signed() : bits;
  };
  const Scalar type = step.result.type->scalar;
  Multiply<std::uint64_t>(
      turn, read, [](std::uint64_t sum, std::uint64_t a, std::uint64_t b) { return sum + a * b; },
      [&](std::uint64_t sum, std::uint64_t addend) {
        sum += read(ir::kAccumulator, addend);
        if (has(Flag::SaturatingAccumulationKHR)) {
          sum = AddSaturating(0, sum, type, has(Flag::MatrixResultSignedComponentsKHR));
        }
        return ir::Truncate(sum, 8 * SizeOf(type));
      });
}

// A conversion to another use, or a transposition: elements change their owners.
void Rearrange(const Turn& turn) {
  const Step& step = turn.step;
  const Type& from = MatrixTypeOf(step[ir::kSource]);
  const Elements source = Collect(turn, step[ir::kSource]);
  Elements result = source;
  if (step.Is(Op::OpCooperativeMatrixTransposeNV)) {
    for (std::size_t i = 0; i < source.size(); ++i) {
      result[i % from.columns * from.rows + i / from.columns] = source[i];
    }
  }
  Deal(turn, result);
  if (CalculationOf(step.opcode) == nullptr) return;
  // They are in their places now, but still of the old type.
  Type moved = *step.result.type;
  moved.scalar = from.scalar;
  Step conversion = step;
  conversion.operands = {{step.result.at, &moved}};
  Compute(conversion, turn.registers, turn.active);
}

void Locate(const Turn& turn) {
  const Step& step = turn.step;
  const Type& matrix = MatrixTypeOf(step[ir::kComposite]);
  for (const std::uint32_t lane : turn.active) {
    Cell index = turn.registers(step[ir::kExtractIndex], lane);
    const std::uint64_t element = ElementAt(turn, matrix, lane, index.bits);
    if (index.bits >= matrix.cells) index.undefined_by = step.index;
    turn.registers(step.result, lane, 0) = Cell{element / matrix.columns}.After(index);
    turn.registers(step.result, lane, 1) = Cell{element % matrix.columns}.After(index);
  }
}

}  // namespace

bool RunOnMatrices(const Turn& turn) {
  const Step& step = turn.step;
  const Type& result = *step.result.type;
  const auto changes_use = [&] {
    return CalculationOf(step.opcode) != nullptr && step[ir::kSource].type->use != result.use;
  };
  if (step.Is(Op::OpCooperativeMatrixLoadKHR) || step.Is(Op::OpCooperativeMatrixStoreKHR)) {
    TransferTile(turn, step.Is(Op::OpCooperativeMatrixStoreKHR));
  } else if (step.Is(Op::OpCooperativeMatrixMulAddKHR)) {
    ++turn.machine.counts.multiply_adds;
    IsFloat(result.scalar) ? MultiplyFloats(turn) : MultiplyIntegers(turn);
  } else if (step.Is(ir::kOpMatrixGetCoordinate)) {
    Locate(turn);
  } else if (step.Is(Op::OpCooperativeMatrixConvertNV) ||
             step.Is(Op::OpCooperativeMatrixTransposeNV) || changes_use()) {
    Rearrange(turn);
  } else {
    if (step.Is(Op::OpMatrixTimesScalar) ||
        (step.Is(Op::OpCompositeConstruct) && result.is_matrix())) {
      turn.RequireUniform(step.operands.back());
    }
    return false;
  }
  return true;
}

}  // namespace coopt::simulator
