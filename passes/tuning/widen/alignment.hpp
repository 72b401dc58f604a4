// Shows that a sum is a multiple of the run, or finds the test that says so when the kernel runs.
//   (top + row) * k + column       holds if k % 8 == 0, as the column is a multiple of 8.
#pragma once

#include <set>

#include "passes/support/preheader.hpp"
#include "passes/tuning/widen/elements.hpp"
#include "src/analysis/columns.hpp"

namespace coopt::passes {

// The product of the factors has no bit of the mask.
struct MultipleTest {
  std::vector<Id> factors;
  std::uint32_t mask;

  auto operator<=>(const MultipleTest&) const = default;
};

// Which uniform values can be computed ahead of a loop, with no load that the input does not make.
class Availability {
 public:
  Availability(FunctionAnalyses& analyses, const Loop& loop)
      : analyses_(analyses), loop_(loop), first_trip_(analyses, loop) {}

  // With `has_trips`, some invocation is sure to run a whole trip.
  bool Has(Id value, bool has_trips);

 private:
  bool IsMadeAnyway(const Instruction& load, bool has_trips);

  FunctionAnalyses& analyses_;
  const Loop& loop_;
  FirstTrip first_trip_;
};

class Alignment {
 public:
  Alignment(FunctionAnalyses& analyses, const Loop& loop)
      : analyses_(analyses),
        loop_(loop),
        availability_(analyses, loop),
        columns_(analyses.module(), analyses.values(), analyses.ranges()) {}

  // Adds the tests that it takes, if any will do.
  bool Require(const Elements& elements, const Sum& sum);

  const std::set<MultipleTest>& tests() const { return tests_; }

 private:
  bool IsMultiple(Id value, std::uint32_t of) {
    return columns_.Last(value, of, *loop_.header) == 0;
  }
  Id WithSameRemainder(Id value, std::uint32_t modulus);

  FunctionAnalyses& analyses_;
  const Loop& loop_;
  Availability availability_;
  analysis::Columns columns_;
  std::set<MultipleTest> tests_;
};

}  // namespace coopt::passes
