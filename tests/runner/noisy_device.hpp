#pragma once

#include <cmath>
#include <random>

#include "src/runner/measure/timing.hpp"

namespace coopt::runner {

// A GPU that starts cold, drifts, jitters by 3%, and loses a share of its samples to another
// process.
class NoisyDevice {
 public:
  explicit NoisyDevice(std::uint64_t seed, double disturbed = 0.1)
      : engine_(seed), disturbed_(disturbed) {}

  Subject Kernel(double seconds, double overhead = 0) {
    return [=, this](std::uint32_t dispatches) {
      const double slowness = (1 + std::exp(-now_ / 0.02)) * (1 + 0.01 * std::sin(now_ * 20));
      double taken = overhead + dispatches * seconds * slowness * (0.95 + 0.1 * Uniform());
      if (Uniform() < disturbed_) taken += 5e-3 * Uniform();
      now_ += taken;
      return taken;
    };
  }

  Timing Compare(const Subject& baseline, const Subject& control, const Subject& candidate,
                 double seconds = 1) {
    return CompareAll(baseline, control, {candidate}, seconds);
  }
  Timing CompareAll(const Subject& baseline, const Subject& control,
                    const std::vector<Subject>& candidates, double seconds) {
    return Measure(baseline, control, candidates, {seconds, engine_(), [this] { return now_; }});
  }

  double now() const { return now_; }
  void Wait(double seconds) { now_ += seconds; }
  double Uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
  double disturbed_;
  double now_ = 0;
};

}  // namespace coopt::runner
