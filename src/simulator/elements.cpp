// The instructions that hand the elements of a matrix to a function, or say where they stand.
#include "src/simulator/matrices.hpp"
#include "src/simulator/subgroup.hpp"

namespace coopt::simulator {
namespace {

void Locate(const Turn& turn) {
  const Step& step = turn.step;
  const Type& matrix = MatrixTypeOf(step[ir::kComposite]);
  for (const std::uint32_t lane : turn.active) {
    Cell index = turn.registers(step[ir::kExtractIndex], lane);
    const std::uint32_t element = ElementsOf(turn, matrix, lane)[index.bits % matrix.cells];
    if (index.bits >= matrix.cells) index.undefined_by = step.index;
    turn.registers(step.result, lane, 0) = Cell{element / matrix.columns}.After(index);
    turn.registers(step.result, lane, 1) = Cell{element % matrix.columns}.After(index);
  }
}

void MapElements(const Turn& turn) {
  const Step& step = turn.step;
  const Type& matrix = MatrixTypeOf(step[ir::kSource]);
  const Callback function = {turn, step[ir::kElementFunction].at};
  for (std::uint64_t i = 0; i < matrix.cells; ++i) {
    for (const std::uint32_t lane : turn.active) {
      const std::uint32_t element = ElementsOf(turn, matrix, lane)[i];
      function.Argument(0, lane) = {element / matrix.columns};
      function.Argument(1, lane) = {element % matrix.columns};
      function.Argument(2, lane) = turn.registers(step[ir::kSource], lane, i);
      for (std::uint32_t parameter = 3; const Value& extra : step.From(ir::kFirstExtra)) {
        const bool is_matrix = extra.type->is_matrix();
        for (std::uint64_t part = 0; part < (is_matrix ? 1 : extra.type->cells); ++part)
          function.Argument(parameter, lane, part) =
              turn.registers(extra, lane, is_matrix ? i : part);
        ++parameter;
      }
    }
    function.Call(turn.active);
    for (const std::uint32_t lane : turn.active)
      turn.registers(step.result, lane, i) = function.Result(lane);
  }
}

// Combines the elements of each list from left to right. Each invocation takes a list.
Elements Fold(const Turn& turn, const std::vector<Elements>& lists) {
  const Callback combine = {turn, turn.step[ir::kCombineFunction].at};
  Elements totals;
  while (totals.size() < lists.size()) {
    const std::size_t first = totals.size();
    Lanes lanes;
    for (const std::uint32_t lane : turn.active) {
      if (totals.size() == lists.size()) break;
      lanes |= Lanes::Only(lane);
      totals.push_back(lists[totals.size()].at(0));
    }
    for (std::size_t i = 1; i < lists[first].size(); ++i) {
      for (std::size_t list = first; const std::uint32_t lane : lanes) {
        combine.Argument(0, lane) = totals[list];
        combine.Argument(1, lane) = lists[list++].at(i);
      }
      combine.Call(lanes);
      for (std::size_t list = first; const std::uint32_t lane : lanes)
        totals[list++] = combine.Result(lane);
    }
  }
  return totals;
}

}  // namespace

void RunOnElements(const Turn& turn) {
  turn.step.Is(ir::kOpMatrixGetCoordinate) ? Locate(turn) : MapElements(turn);
}

void ReduceMatrix(Team team) {
  using Mode = spv::CooperativeMatrixReduceMask;
  const Step& step = team[0].step;
  const Type &from = MatrixTypeOf(step[ir::kSource]), &to = MatrixTypeOf(step.result);
  const Mode mode{step[ir::kReduceMode].at};
  // The number of the total that an element of the source goes into, or that one of the result is.
  const auto total_of = [&](std::size_t row, std::size_t column) -> std::size_t {
    if (mode == Mode::CooperativeMatrixReduce2x2) return row * to.columns + column;
    return mode == Mode::Row ? row : mode == Mode::Column ? column : 0;
  };
  const std::size_t side = mode == Mode::CooperativeMatrixReduce2x2 ? 2 : 1;
  std::vector<Elements> lists(total_of((from.rows - 1) / side, (from.columns - 1) / side) + 1);
  for (std::size_t i = 0; const Cell& cell : Collect(team, step[ir::kSource])) {
    lists.at(total_of(i / from.columns / side, i % from.columns / side)).push_back(cell);
    ++i;
  }
  const Elements totals = Fold(team[0], lists);
  Elements result(to.rows * to.columns);
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] = totals.at(total_of(i / to.columns, i % to.columns));
  Deal(team, result);
}

}  // namespace coopt::simulator
