#include "src/runner/program/whole_timing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "src/driver/hash.hpp"
#include "src/formats/json_writer.hpp"
#include "src/io/file.hpp"
#include "src/runner/measure/stopwatch.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/worker/temporary_folder.hpp"

namespace coopt::runner {
namespace {

// Pairs of runs go on until the interval is narrow or the time is spent.
constexpr std::size_t kFewestPairs = 10, kUsualMostPairs = 100, kMostPairs = 2500;
constexpr double kTimingSeconds = 20, kNarrowWidth = 0.02;

// One run gives these, and then the metrics.
enum Column : std::size_t { kWallSeconds, kGpuSeconds, kDispatches, kFirstMetric };
using Readings = std::vector<double>;
using Pair = std::array<Readings, 2>;  // Without the change, and with it.

class WholeTiming {
 public:
  WholeTiming(const WholeTimingPlan& plan, const Environment& environment)
      : plan_(plan),
        metrics_(plan.metrics),
        sides_{environment.WithLayer({{"COOPT_OPTIMIZE", "0"}, {"COOPT_TIME_DISPATCHES", "1"}}),
               environment.With(plan.variables)
                   .WithLayer(plan.settings)
                   .With({{"COOPT_TIME_DISPATCHES", "1"}})} {}

  ProgramTiming Run() {
    Recall();
    // A verdict is never given from old runs alone.
    if (pairs_.size() >= Fewest() && !Conclude().is_too_noisy()) pairs_.clear();
    WarmUp();
    // Each look at the verdict is a chance for noise to win, so there are few.
    RunPairs(plan_.pairs.value_or(std::max(kUsualMostPairs, 2 * pairs_.size())), kTimingSeconds);
    while (!plan_.pairs && pairs_.size() < kMostPairs && Conclude().is_too_noisy() &&
           clock_.seconds() < plan_.spare_seconds)
      RunPairs(std::min(2 * pairs_.size(), kMostPairs), plan_.spare_seconds);
    return Conclude();
  }

 private:
  std::size_t Fewest() const { return plan_.pairs.value_or(kFewestPairs); }

  std::string Key() const {
    std::string key = plan_.key;
    for (const Metric& metric : plan_.metrics) key += "\n" + metric.pattern();
    return FormatHash(Hash(key));
  }

  void Recall() try {
    if (plan_.journal.empty() || !std::filesystem::exists(plan_.journal)) return;
    const formats::Json json = formats::Json::parse(io::ReadFile(plan_.journal));
    const std::vector<Pair> pairs = json.at("pairs");
    const auto is_whole = [&](const Pair& pair) {
      return std::min(pair[0].size(), pair[1].size()) == kFirstMetric + metrics_.size();
    };
    if (json.at("key") != Key() || pairs.size() >= kMostPairs ||
        !std::ranges::all_of(pairs, is_whole))
      return;
    changed_pipelines_ = json.at("changed_pipelines");
    pairs_ = pairs;
  } catch (const formats::Json::exception&) {
    pairs_.clear();  // They can be made again.
  }

  void Save() const {
    if (plan_.journal.empty()) return;
    io::WritePrivateFile(plan_.journal, formats::Dump({{"version", 1},
                                                       {"key", Key()},
                                                       {"changed_pipelines", changed_pipelines_},
                                                       {"pairs", pairs_}},
                                                      -1));
  }

  Readings RunOnce(bool is_changed, formats::LayerSummary& layer) {
    const std::string log = scratch_ / "output";
    const Stopwatch clock;
    LayerRun run = RunWithEvents(plan_.command, sides_[is_changed], log, scratch_ / "events");
    Readings readings = {clock.seconds(), run.layer.gpu_seconds,
                         static_cast<double>(run.layer.dispatches)};
    RequireSuccess(run.status,
                   is_changed ? "with the layer's changes" : "without the layer's changes", log);
    if (is_changed && run.layer.gpu_seconds > 0)
      changed_share_ = run.layer.changed_seconds / run.layer.gpu_seconds;
    layer = std::move(run.layer);
    // A mistake here must not cost the verdict.
    try {
      for (const Metric& metric : metrics_) readings.push_back(metric.FindIn(io::ReadFile(log)));
    } catch (const Error& error) {
      plan_.notify("warning", error.what() + std::string("; no metric is reported"));
      metrics_.clear();
    }
    return readings;
  }

  // One run each way fills the driver's caches.
  void WarmUp() {
    plan_.progress({"timing the program: warming up"});
    formats::LayerSummary layer;
    const Stopwatch clock;
    RunOnce(false, layer);
    RunOnce(true, layer);
    pair_seconds_ = clock.seconds();
    changed_pipelines_ = layer.changed_pipelines + layer.switched_pipelines;
    for (const std::string& warning : layer.warnings) plan_.notify("warning", warning);
    if (!layer.was_loaded) plan_.notify("warning", WhyNotLoaded(plan_.command, sides_[1]));
    clock_ = {};
  }

  // Stopping depends on the interval's width, never on where it lies.
  void RunPairs(std::size_t most, double until) {
    std::random_device random;
    formats::LayerSummary layer;
    const std::size_t fewest =
        std::max(Fewest(), pairs_.size() + (plan_.pairs ? Fewest() - pairs_.size() % Fewest() : 1));
    for (bool goes_on = true; goes_on;) {
      const double least_left =
          pair_seconds_ * static_cast<double>(fewest - std::min(fewest, pairs_.size()));
      const double left = plan_.pairs ? least_left : std::max(least_left, until - clock_.seconds());
      plan_.progress({"timing the program: pair " + std::to_string(pairs_.size() + 1) +
                      ", up to about " + Fixed(left, 0) + " s left"});
      const Stopwatch clock;
      const bool first = random() % 2 == 0;
      Pair pair;
      for (const bool side : {first, !first}) pair[side] = RunOnce(side, layer);
      pairs_.push_back(std::move(pair));
      pair_seconds_ = clock.seconds();
      Save();
      if (pairs_.size() < fewest) continue;
      const Ratio ratio = Conclude().decisive().ratio;
      goes_on = pairs_.size() < most && clock_.seconds() < until &&
                ratio.high / ratio.low - 1 >= kNarrowWidth;
    }
  }

  // Empty unless it is above 0 in every run.
  std::optional<Quantity> Summarize(const std::string& name,
                                    const std::function<double(const Readings&)>& read) const {
    std::vector<double> before, after;
    for (const auto& [without, with] : pairs_) {
      before.push_back(read(without));
      after.push_back(read(with));
      if (!(before.back() > 0 && after.back() > 0)) return std::nullopt;
    }
    const Ratio ratio = EstimateRatio(after, before);
    return Quantity{name, Quantile(before, 0.5), ratio, Judge(ratio)};
  }

  ProgramTiming Conclude() const {
    const auto column = [&](const std::string& name, std::size_t index) {
      return Summarize(name, [index](const Readings& run) { return run[index]; });
    };
    ProgramTiming timing = {.pairs = pairs_.size(),
                            .wall = column("wall time", kWallSeconds).value_or(Quantity()),
                            .gpu = column("GPU time", kGpuSeconds),
                            .changed_pipelines = changed_pipelines_,
                            .has_own_variables = !plan_.variables.empty(),
                            .changed_share = changed_share_};
    // A program that runs for a fixed time does more with faster kernels, in as much GPU time. If
    // its dispatches rather follow the clock, they are no measure of its work.
    const std::optional<Quantity> work = column("dispatches", kDispatches);
    if (timing.gpu && work && plan_.variables.empty() &&
        (work->ratio.low > 1 || work->ratio.high < 1) &&
        2 * std::abs(std::log(timing.wall.ratio.estimate)) <
            std::abs(std::log(work->ratio.estimate))) {
      timing.gpu = Summarize("GPU time for each dispatch", [](const Readings& run) {
        return run[kGpuSeconds] / run[kDispatches];
      });
      timing.is_per_dispatch = true;
    }
    for (std::size_t i = 0; i < metrics_.size(); ++i) {
      if (const auto metric = column(metrics_[i].pattern(), kFirstMetric + i))
        timing.metrics.push_back(*metric);
    }
    return timing;
  }

  const WholeTimingPlan& plan_;
  std::vector<Metric> metrics_;
  const std::array<Environment, 2> sides_;
  const TemporaryFolder scratch_;
  std::vector<Pair> pairs_;
  std::size_t changed_pipelines_ = 0;
  std::optional<double> changed_share_;
  double pair_seconds_ = 0;
  Stopwatch clock_;
};

}  // namespace

ProgramTiming TimeProgram(const WholeTimingPlan& plan, const Environment& environment) {
  return WholeTiming(plan, environment).Run();
}

}  // namespace coopt::runner
