// Why equal outputs may prove nothing, and what to give so that they do.
#pragma once

#include "src/runner/measure/outputs.hpp"
#include "src/runner/measure/probe.hpp"
#include "src/runner/measure/variant.hpp"

namespace coopt::runner {

enum class Gap {
  kNone,
  kWroteNothing,
  kNoNumber,  // All that it wrote is NaN, infinite or undefined.
  kNoMultiplyAdd,
  kNoProductInOutputs,
  kNoMatrixLoad,

  kNoPushConstants,
};

// The variant whose matrix work a launch has to do: the first that multiplies, or else that loads.
struct Worker {
  std::size_t variant = 0;
  MatrixWork work;
};
Worker FindWorker(const std::vector<Variant>& variants, const std::string& entry_point);

// With sizes of 0, a peeled step or a do-while still multiplies once, and its main loop goes
// unseen.
bool LacksPushConstants(const MatrixWork& work, const Words& words, const Workload& workload);

// Whether some finite output differs from what the kernel gives without its products.
inline bool ProductsShow(const Differences& from_without) {
  return from_without.count > from_without.nans + from_without.infinities;
}
// A tolerance of 0 still takes 0 for -0, which is all that a product leaves once it is scaled by 0.
inline Tolerance ToleranceOfProducts(const Workload& workload) {
  return workload.tolerance.value_or(Tolerance());
}

// Sentences that name the gap and its remedy. The launch of a recording is not the user's to give.
std::string Explain(Gap gap, const Words& words, const Workload& workload, bool is_recorded);

}  // namespace coopt::runner
