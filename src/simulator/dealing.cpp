#include "src/simulator/dealing.hpp"

namespace coopt::simulator {
namespace {

// A line is a row of A, and a column of the others. Every sixteenth invocation has a run of the
// same.
std::uint64_t ElementOnRdna4(const Type& matrix, std::uint32_t holder, std::uint64_t index) {
  std::uint32_t run = holder / 16;
  if (matrix.use == spv::CooperativeMatrixUse::MatrixAccumulatorKHR && matrix.holders == 64)
    run = run / 2 + run % 2 * 2;
  const std::uint64_t line = holder % 16, along = run * matrix.cells + index;
  return matrix.use == spv::CooperativeMatrixUse::MatrixAKHR ? line * 16 + along
                                                             : along * 16 + line;
}

std::uint64_t ElementAt(Mapping mapping, const Type& matrix, std::uint32_t holder,
                        std::uint64_t index) {
  const bool is_native =
      matrix.rows == 16 && matrix.columns == 16 && (matrix.holders == 32 || matrix.holders == 64);
  if (mapping == Mapping::kRdna4 && is_native) return ElementOnRdna4(matrix, holder, index);
  const std::uint64_t dealt = (mapping == Mapping::kStrided ? index * matrix.holders + holder
                                                            : holder * matrix.cells + index) %
                              (matrix.rows * matrix.columns);
  if (matrix.use != spv::CooperativeMatrixUse::MatrixBKHR) return dealt;
  return dealt % matrix.rows * matrix.columns + dealt / matrix.rows;
}

}  // namespace

const Type& MatrixTypeOf(const Value& value) {
  if (!value.type->is_matrix()) throw ir::MalformedModule("an operand is no matrix");
  return *value.type;
}

std::span<const std::uint32_t> ElementsOf(const Turn& turn, const Type& matrix,
                                          std::uint32_t lane) {
  std::vector<std::uint32_t>& dealing = turn.machine.dealings[&matrix];
  for (std::uint64_t i = dealing.size(); i < matrix.holders * matrix.cells; ++i) {
    dealing.push_back(static_cast<std::uint32_t>(
        ElementAt(turn.machine.settings.mapping, matrix,
                  static_cast<std::uint32_t>(i / matrix.cells), i % matrix.cells)));
  }
  return std::span(dealing).subspan(
      (matrix.spans_workgroup ? turn.InvocationOf(lane) : lane) * matrix.cells, matrix.cells);
}

Elements Collect(Team team, const Value& matrix) {
  const Type& type = MatrixTypeOf(matrix);
  Elements elements(type.rows * type.columns);
  for (const Turn& turn : team) {
    for (const std::uint32_t lane : turn.active) {
      for (std::uint64_t i = 0; const std::uint32_t element : ElementsOf(turn, type, lane))
        elements[element] = turn.registers(matrix, lane, i++);
    }
  }
  return elements;
}

void Deal(Team team, const Elements& elements) {
  for (const Turn& turn : team) {
    const Value& matrix = turn.step.result;
    for (const std::uint32_t lane : turn.active) {
      for (std::uint64_t i = 0;
           const std::uint32_t element : ElementsOf(turn, MatrixTypeOf(matrix), lane))
        turn.registers(matrix, lane, i++) = elements.at(element);
    }
  }
}

}  // namespace coopt::simulator
