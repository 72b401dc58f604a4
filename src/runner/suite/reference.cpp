#include "src/runner/suite/reference.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>

namespace coopt::runner {
namespace {

class Matrix {
 public:
  Matrix(const Bytes& bytes, Scalar type, std::size_t columns) : columns_(columns) {
    values_.reserve(bytes.size() / SizeOf(type));
    for (std::size_t at = 0; at < bytes.size(); at += SizeOf(type)) {
      values_.push_back(static_cast<float>(Decode(type, ReadBits(type, &bytes[at]))));
    }
  }

  std::span<const float> operator[](std::size_t row) const {
    return std::span(values_).subspan(row * columns_, columns_);
  }

 private:
  std::size_t columns_;
  std::vector<float> values_;  // Every input type fits a float exactly.
};

double Dot(std::span<const float> a, std::span<const float> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += static_cast<double>(a[i]) * b[i];
  return sum;
}

double At(const Bytes& bytes, Scalar type, std::size_t index) {
  return Decode(type, ReadBits(type, &bytes.at(index * SizeOf(type))));
}

// The step is odd, so that the rows fall on every position within a tile.
std::vector<std::size_t> RowsToCheck(std::size_t rows, std::size_t work_per_row) {
  constexpr std::size_t kWork = 1 << 30;
  const std::size_t step = (rows * work_per_row / kWork) | 1;
  std::vector<std::size_t> chosen;
  for (std::size_t row = 0; row + 1 < rows; row += step) chosen.push_back(row);
  chosen.push_back(rows - 1);
  return chosen;
}

std::string Mismatch(std::size_t buffer, std::size_t row, std::size_t column, double actual,
                     double expected) {
  std::ostringstream text;
  text << "buffer " << buffer << ", row " << row << ", column " << column << " is " << actual
       << ", but the host computes " << expected;
  return text.str();
}

std::string CheckGemm(const GemmProblem& problem, const std::vector<Bytes>& inputs,
                      const std::vector<Bytes>& outputs) {
  const Matrix a(inputs[0], problem.input, problem.k);
  const Matrix b(inputs[1], problem.input, problem.k);
  // Matrix units may truncate each partial sum, and some keep only 14 bits of one for fp8.
  const double per_product = SizeOf(problem.input) == 1 ? 1e-4 : 4e-6;
  const double tolerance = IsFloat(problem.output) ? per_product * problem.k : 0;
  for (const std::size_t row : RowsToCheck(problem.m, std::size_t{problem.n} * problem.k)) {
    for (std::size_t column = 0; column < problem.pitch; ++column) {
      const std::size_t index = row * problem.pitch + column;
      const bool inside = column < problem.n;
      const double sum = inside ? Dot(a[row], b[column]) + problem.bias : 0;
      for (std::size_t buffer = 2; buffer < outputs.size(); ++buffer) {
        const double expected = inside ? sum : At(inputs[buffer], problem.output, index);
        const double actual = At(outputs[buffer], problem.output, index);
        if (std::abs(actual - expected) <= (inside ? tolerance : 0)) continue;
        return Mismatch(buffer, row, column, actual, expected);
      }
    }
  }
  const std::size_t end = std::size_t{problem.m} * problem.pitch * SizeOf(problem.output);
  for (std::size_t buffer = 2; buffer < outputs.size(); ++buffer) {
    if (!std::ranges::equal(std::span(inputs[buffer]).subspan(end),
                            std::span(outputs[buffer]).subspan(end))) {
      return "buffer " + std::to_string(buffer) + " was written past its last row";
    }
  }
  return "";
}

std::string CheckAttention(const AttentionProblem& problem, const std::vector<Bytes>& inputs,
                           const std::vector<Bytes>& outputs) {
  constexpr double kTolerance = 2e-3;  // The kernels round the weights to f16.
  const std::size_t dimension = problem.dimension;
  const Matrix q(inputs[0], Scalar::kF16, dimension);
  const Matrix k(inputs[1], Scalar::kF16, dimension);
  const Matrix v(inputs[2], Scalar::kF16, dimension);
  const std::size_t rows = std::size_t{problem.heads} * problem.length;
  for (const std::size_t row : RowsToCheck(rows, 2 * dimension * problem.keys)) {
    const std::size_t query = row % problem.length;
    const std::size_t first = row - query;
    std::vector<double> sums(dimension);
    double total = 0;
    for (std::size_t key = first; key < first + std::min<std::size_t>(problem.keys, query); ++key) {
      const double weight = std::exp(Dot(q[row], k[key]) / std::sqrt(problem.dimension));
      total += weight;
      for (std::size_t i = 0; i < dimension; ++i) sums[i] += weight * v[key][i];
    }
    for (std::size_t i = 0; i < dimension; ++i) {
      const double expected = total > 0 ? sums[i] / total : 0;
      const double actual = At(outputs[3], Scalar::kF32, row * dimension + i);
      if (std::abs(actual - expected) <= kTolerance) continue;
      return Mismatch(3, row, i, actual, expected);
    }
  }
  return "";
}

}  // namespace

Reference GemmReference(const GemmProblem& problem) { return std::bind_front(CheckGemm, problem); }

Reference AttentionReference(const AttentionProblem& problem) {
  return std::bind_front(CheckAttention, problem);
}

}  // namespace coopt::runner
