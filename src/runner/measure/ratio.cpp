#include "src/runner/measure/ratio.hpp"

#include <algorithm>
#include <cmath>

namespace coopt::runner {
namespace {

double Nth(std::vector<double>& values, std::size_t rank) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

}  // namespace

Ratio EstimateRatio(std::span<const double> times, std::span<const double> baseline) {
  constexpr double kNormalQuantile = 2.5758;  // Two-sided, for kConfidence.
  std::vector<double> logs;
  std::vector<double> averages;  // Of every two logarithms.
  averages.reserve(times.size() * (times.size() + 1) / 2);
  for (std::size_t i = 0; i < times.size(); ++i) {
    logs.push_back(std::log(times[i] / baseline[i]));
    for (const double other : logs) averages.push_back((logs.back() + other) / 2);
  }
  // At this confidence the normal approximation to the rank sum errs on the wide side.
  const auto n = static_cast<double>(times.size());
  const double deviation = std::sqrt(n * (n + 1) * (2 * n + 1) / 24);
  const auto cut =
      static_cast<std::size_t>(std::max(0.0, n * (n + 1) / 4 - kNormalQuantile * deviation - 0.5));
  const std::size_t last = averages.size() - 1;
  return {std::exp((Nth(averages, last / 2) + Nth(averages, (last + 1) / 2)) / 2),
          std::exp(Nth(averages, cut)), std::exp(Nth(averages, last - cut))};
}

Ratio EstimateUndisturbedRatio(std::span<const double> times, std::span<const double> baseline) {
  constexpr double kDisturbed = 1.15;
  constexpr std::size_t kFewestKept = 10;
  const Ratio overall = EstimateRatio(times, baseline);
  // Only a proven difference is taken out before the two times are weighed against each other.
  const double proven = std::clamp(1.0, overall.low, overall.high);
  std::vector<double> longer(times.size());
  for (std::size_t i = 0; i < times.size(); ++i)
    longer[i] = std::max(times[i] / proven, baseline[i]);
  std::vector<double> ranked = longer;
  const double limit = std::max(kDisturbed * Quantile(longer, kUndisturbed),
                                Nth(ranked, std::min(kFewestKept, times.size()) - 1));
  std::vector<double> kept_times, kept_baseline;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (longer[i] > limit) continue;
    kept_times.push_back(times[i]);
    kept_baseline.push_back(baseline[i]);
  }
  return kept_times.size() == times.size() ? overall : EstimateRatio(kept_times, kept_baseline);
}

Verdict Judge(const Ratio& ratio) {
  if (ratio.low >= 1 - kNegligible && ratio.high <= 1 + kNegligible) return Verdict::kSame;
  if (ratio.high < 1 && ratio.estimate < 1 - kNegligible) return Verdict::kFaster;
  if (ratio.low > 1 && ratio.estimate > 1 + kNegligible) return Verdict::kSlower;
  return Verdict::kInconclusive;
}

std::string Name(Verdict verdict) {
  constexpr const char* kNames[] = {"faster", "slower", "same", "inconclusive"};
  return kNames[static_cast<int>(verdict)];
}

double Quantile(std::vector<double> values, double share) {
  return Nth(values, std::lround(share * static_cast<double>(values.size() - 1)));
}

}  // namespace coopt::runner
