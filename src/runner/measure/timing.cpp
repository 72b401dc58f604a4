#include "src/runner/measure/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <random>

namespace coopt::runner {
namespace {

// Long enough to dwarf the timer's resolution, and short enough that most samples escape
// preemption and that a round sees one clock frequency.
constexpr double kSampleSeconds = 5e-4;
constexpr std::uint32_t kMaxDispatches = 1 << 12;
constexpr std::size_t kMinRounds = 10;
constexpr std::size_t kFirstLook = 40;
constexpr std::size_t kMaxRounds = 2500;
constexpr double kNarrowInterval = 0.005;
constexpr double kSteadyWithin = 0.02;
constexpr double kDoublingWithin = 0.2;
constexpr double kNoTime = 1e-12;

class Experiment {
 public:
  // The baseline comes first and the control second.
  Experiment(std::vector<Subject> subjects, const TimingOptions& options)
      : subjects_(std::move(subjects)),
        clock_(options.clock ? options.clock : HostSeconds),
        start_(clock_()),
        budget_(options.seconds),
        is_one_by_one_(options.is_one_by_one),
        engine_(options.seed),
        samples_(subjects_.size()) {}

  Timing Run() {
    timing_.dispatches = 1;
    if (!is_one_by_one_) ChooseDispatches();
    WarmUp();
    if (!is_one_by_one_) {
      ChooseDispatches();  // Clocks have risen since.
      CheckDoubling();
    }
    // Stopping depends on the intervals' width, never on where they lie, which would bias them.
    for (std::size_t look = kFirstLook; timing_.rounds < kMaxRounds;) {
      RunRound();
      if (timing_.rounds >= kMinRounds && Spent() >= 1) break;
      if (timing_.rounds < look) continue;
      if (AllNarrow()) break;
      look += look / 2;
    }
    Conclude();
    return timing_;
  }

 private:
  double Spent() const { return (clock_() - start_) / budget_; }

  double Sample(std::size_t subject, std::uint32_t dispatches) const {
    return std::max(subjects_[subject](dispatches), kNoTime);  // A coarse timer may read zero.
  }

  void ChooseDispatches() {
    std::uint32_t& count = timing_.dispatches;

    while (count < kMaxDispatches &&
           std::min(Sample(0, count), Sample(0, count)) < kSampleSeconds) {
      count *= 2;
    }
  }

  // Runs all subjects in windows of time, until two successive windows agree with the one before.
  void WarmUp() {
    const double window_seconds = std::min(0.05, budget_ / 40);
    double previous = 0;
    for (int agreeing = 0; !timing_.steady && Spent() < 0.25;) {
      std::vector<double> window;
      const double end = clock_() + window_seconds;
      do {
        window.push_back(Sample(0, timing_.dispatches));
        for (std::size_t i = 1; i < subjects_.size(); ++i) Sample(i, timing_.dispatches);
      } while (clock_() < end);
      const double level = Quantile(window, kUndisturbed);
      agreeing = std::abs(previous / level - 1) < kSteadyWithin ? agreeing + 1 : 0;
      timing_.steady = agreeing == 2;
      previous = level;
    }
  }

  // Unless twice the work takes twice the time, the timer shows overhead and not the kernel. Longer
  // samples cure a fixed overhead.
  void CheckDoubling() {
    constexpr int kLengthenings = 3;
    for (int i = 0; !Doubles(); ++i) {
      if (i == kLengthenings || timing_.doubling > 2 || timing_.dispatches >= kMaxDispatches) {
        timing_.doubt = "twice the dispatches did not take twice the time";
        return;
      }
      timing_.dispatches *= 4;
    }
  }

  // Noise can spoil a few samples, so a failure has to persist.
  bool Doubles() {
    constexpr int kBatches = 4;
    std::vector<double> once, twice;
    for (int batch = 0; batch < kBatches; ++batch) {
      const double end = Spent() + 0.03;
      for (int i = 0; i < 3 || (i < 20 && Spent() < end); ++i) {
        once.push_back(Sample(0, timing_.dispatches));
        twice.push_back(Sample(0, 2 * timing_.dispatches));
      }
      timing_.doubling = Quantile(twice, kUndisturbed) / Quantile(once, kUndisturbed);
      if (std::abs(timing_.doubling - 2) <= kDoublingWithin) return true;
    }
    return false;
  }

  void RunRound() {
    std::vector<std::size_t> order(subjects_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, engine_);
    for (const std::size_t i : order) samples_[i].push_back(Sample(i, timing_.dispatches));
    ++timing_.rounds;
  }

  bool AllNarrow() const {
    return std::all_of(samples_.begin() + 1, samples_.end(), [&](const auto& times) {
      const Ratio ratio = EstimateUndisturbedRatio(times, samples_[0]);
      return ratio.high / ratio.low - 1 < kNarrowInterval;
    });
  }

  Ratio RatioOf(std::size_t subject, std::size_t baseline, double widening) const {
    const Ratio ratio = EstimateUndisturbedRatio(samples_[subject], samples_[baseline]);
    return {ratio.estimate, ratio.low / widening, ratio.high * widening};
  }

  SubjectTiming Summarize(std::size_t subject, double widening) const {
    const Ratio ratio = RatioOf(subject, 0, widening);
    return {Quantile(samples_[subject], 0.5) / timing_.dispatches, ratio, Judge(ratio)};
  }

  void Conclude() {
    timing_.baseline_seconds = Quantile(samples_[0], 0.5) / timing_.dispatches;
    timing_.control = Summarize(1, 1);
    if (timing_.doubt.empty() && timing_.baseline_seconds <= kNoTime)
      timing_.doubt = "the device's timer showed no time";
    // Two pipelines of one module can differ for good, by where their code lies in memory, and no
    // number of rounds averages that out. What the control shows of it widens every interval.
    const double bias = std::max({1.0, timing_.control.ratio.low, 1 / timing_.control.ratio.high});
    for (std::size_t i = 2; i < subjects_.size(); ++i) {
      SubjectTiming candidate = Summarize(i, bias);
      // A real difference shows against both copies of the baseline.
      const bool differs = candidate.verdict != Verdict::kSame;
      if (!timing_.doubt.empty() || (differs && Judge(RatioOf(i, 1, bias)) != candidate.verdict)) {
        candidate.verdict = Verdict::kInconclusive;
      }
      timing_.candidates.push_back(candidate);
    }
  }

  std::vector<Subject> subjects_;
  std::function<double()> clock_;
  double start_;
  double budget_;
  bool is_one_by_one_;
  std::mt19937_64 engine_;
  std::vector<std::vector<double>> samples_;
  Timing timing_;
};

}  // namespace

double HostSeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Timing Measure(const Subject& baseline, const Subject& control,
               const std::vector<Subject>& candidates, const TimingOptions& options) {
  std::vector<Subject> subjects = {baseline, control};
  subjects.insert(subjects.end(), candidates.begin(), candidates.end());
  return Experiment(std::move(subjects), options).Run();
}

}  // namespace coopt::runner
