// The ratio of two series of times, and what may be concluded from it.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace coopt::runner {

inline constexpr double kConfidence = 0.99;
// A difference below this share counts as none.
inline constexpr double kNegligible = 0.01;
// Interference only adds time, so this quantile of a series shows the undisturbed cost.
inline constexpr double kUndisturbed = 0.1;

struct Ratio {
  double estimate = 1;
  double low = 0;
  double high = 0;
};

// The ratio times[i] / baseline[i]: the Hodges-Lehmann estimate of its logarithm, with the
// interval of Wilcoxon's signed-rank test. Pairing cancels drift, and ranks make outliers harmless.
// When each pair ran in random order, the test assumes nothing about the noise. Needs 8 pairs.
Ratio EstimateRatio(std::span<const double> times, std::span<const double> baseline);

// The same without the pairs that another process interrupted, which may be most of them. The
// choice treats a pair's two times alike, so that it cannot make equal kernels look different.
Ratio EstimateUndisturbedRatio(std::span<const double> times, std::span<const double> baseline);

enum class Verdict { kFaster, kSlower, kSame, kInconclusive };

// Same if the interval lies within 1 ± kNegligible. Faster or slower if the estimate lies outside
// that band and the interval excludes 1.
Verdict Judge(const Ratio& ratio);
std::string Name(Verdict verdict);

// The value that `share` of the values lie below.
double Quantile(std::vector<double> values, double share);

}  // namespace coopt::runner
