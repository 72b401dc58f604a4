// The multiply-add of matrices.
#include <algorithm>
#include <bit>
#include <cmath>

#include "src/simulator/matrices.hpp"
#include "src/simulator/numbers.hpp"

namespace coopt::simulator {
namespace {

// Gives each element of the result `finish(sum, addend)`, where `add(sum, a, b)` has made the sum.
template <typename Sum, typename Read, typename Add, typename Finish>
void Multiply(Team team, Read read, Add add, Finish finish) {
  const Step& step = team[0].step;
  const std::uint32_t rows = step[ir::kLeft].type->rows, depth = step[ir::kLeft].type->columns;
  const std::uint32_t columns = step[ir::kRight].type->columns;
  Elements result = Collect(team, step[ir::kAccumulator]);
  if (step[ir::kRight].type->rows != depth || step[ir::kAccumulator].type->rows != rows ||
      result.size() != rows * columns) {
    team[0].machine.code.Refuse(step, "the sizes of its matrices do not fit; check the constants");
  }
  std::vector<Sum> a, b, sums;
  Elements of_row(rows), of_column(columns);  // An undefined factor, if there is one.
  for (const Cell& cell : Collect(team, step[ir::kLeft])) {
    if (!cell.is_defined()) of_row[a.size() / depth] = cell;
    a.push_back(read(ir::kLeft, cell.bits));
  }
  for (const Cell& cell : Collect(team, step[ir::kRight])) {
    if (!cell.is_defined()) of_column[b.size() % columns] = cell;
    b.push_back(read(ir::kRight, cell.bits));
  }
  for (std::uint32_t row = 0; row < rows; ++row) {
    sums.assign(columns, 0);
    for (std::uint32_t k = 0; k < depth; ++k) {
      for (std::uint32_t column = 0; column < columns; ++column)
        sums[column] = add(sums[column], a[row * depth + k], b[k * columns + column]);
    }
    for (std::uint32_t column = 0; column < columns; ++column) {
      Cell& cell = result[row * columns + column];
      cell = Cell{finish(sums[column], cell.bits)}
                 .After(cell)
                 .After(of_row[row])
                 .After(of_column[column]);
    }
  }
  Deal(team, result);
}

// Adding and taking away a number with 42 more bits in front does it for most.
double RoundedToHalf(double value) {
  constexpr double kLargest = 65504, kLeastNormal = 0x1p-14;
  if (!(std::abs(value) <= kLargest)) return Decode(Scalar::kF16, Encode(Scalar::kF16, value));
  constexpr std::uint64_t kExponent = std::uint64_t{0x7FF} << 52;
  const double power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & kExponent);
  const double large = std::max(power, kLeastNormal) * 0x1.8p42;
  return std::copysign(value + large - large, value);
}

// The order and the precision are the device's to choose. These are lavapipe's.
void MultiplyFloats(Team team) {
  const Step& step = team[0].step;
  const Scalar type = step[ir::kAccumulator].type->scalar;
  const auto multiply = [&](auto round) {
    Multiply<double>(
        team,
        [&](std::size_t operand, std::uint64_t bits) {
          return Decode(step[operand].type->scalar, bits);
        },
        [&](double sum, double a, double b) { return round(sum + round(a * b)); },
        [&](double sum, std::uint64_t addend) {
          return Encode(step.result.type->scalar, sum + Decode(type, addend));
        });
  };
  if (type == Scalar::kF32)
    return multiply([](double value) -> double { return static_cast<float>(value); });
  if (type == Scalar::kF16) return multiply([](double value) { return RoundedToHalf(value); });
  multiply([type](double value) { return Decode(type, Encode(type, value)); });
}

void MultiplyIntegers(Team team) {
  using Flag = spv::CooperativeMatrixOperandsShift;
  const Step& step = team[0].step;
  const auto has = [&](auto flag) {
    return (step.MaskAt(ir::kMultiplyAddFlags) >> static_cast<int>(flag) & 1) != 0;
  };
  // The flags that say which operands are signed are in the order of those.
  const auto read = [&](std::size_t operand, std::uint64_t bits) -> std::uint64_t {
    return has(operand) ? Number{step[operand].type->scalar, bits}.as_signed() : bits;
  };
  const bool may_be_negative = has(ir::kLeft) || has(ir::kRight) || has(ir::kAccumulator);
  const bool is_signed = has(Flag::MatrixResultSignedComponentsKHR);
  const Scalar type = step.result.type->scalar;
  Multiply<std::uint64_t>(
      team, read, [](std::uint64_t sum, std::uint64_t a, std::uint64_t b) { return sum + a * b; },
      [&](std::uint64_t sum, std::uint64_t addend) {
        sum += read(ir::kAccumulator, addend);
        if (has(Flag::SaturatingAccumulationKHR)) {
          const bool is_below = !is_signed && may_be_negative && static_cast<std::int64_t>(sum) < 0;
          sum = is_below ? 0 : AddSaturating(0, sum, type, is_signed);
        }
        return ir::Truncate(sum, WidthOf(type));
      });
}

}  // namespace

void MultiplyAdd(Team team) {
  IsFloat(team[0].step.result.type->scalar) ? MultiplyFloats(team) : MultiplyIntegers(team);
}

}  // namespace coopt::simulator
