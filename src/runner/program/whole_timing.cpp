#include "src/runner/program/whole_timing.hpp"

#include <random>

#include "src/formats/layer_events.hpp"
#include "src/io/file.hpp"
#include "src/runner/measure/stopwatch.hpp"

namespace coopt::runner {
namespace {

// Pairs of runs go on until the interval is narrow or the time is spent.
constexpr std::size_t kFewestPairs = 10, kMostPairs = 100;
constexpr double kTimingSeconds = 20, kNarrowWidth = 0.02;

double SecondsOf(const WholeTimingPlan& plan, const Environment& environment, const char* how) {
  const std::string log = (plan.scratch / "output").string();
  const Stopwatch clock;
  const int status = RunProgram(plan.command, environment, log);
  const double seconds = clock.seconds();
  RequireSuccess(status, how, log);
  return seconds;
}

// One run each way fills the driver's caches. Returns how many pipelines the layer changed.
std::size_t WarmUp(const WholeTimingPlan& plan, const Environment& environment) {
  plan.progress({"timing the program: warming up"});
  const std::filesystem::path events = plan.scratch / "events";
  io::WriteFile(events, "");
  std::map<std::string, std::string> settings = plan.settings;
  settings["COOPT_EVENTS_FILE"] = events.string();
  SecondsOf(plan, environment.WithoutLayer(), "without the layer");
  SecondsOf(plan, environment.WithLayer(settings), "with the layer");
  std::size_t changed = 0;
  for (const auto& [kind, text] : formats::ParseEvents(io::ReadFile(events))) {
    if (kind == formats::LayerEvent::Kind::kChangedPipeline) ++changed;
    if (kind == formats::LayerEvent::Kind::kWarning) plan.notify("warning", text);
  }
  return changed;
}

}  // namespace

ProgramTiming TimeProgram(const WholeTimingPlan& plan, const Environment& environment) {
  ProgramTiming timing = {.changed_pipelines = WarmUp(plan, environment)};
  const Environment without = environment.WithoutLayer(),
                    with = environment.WithLayer(plan.settings);

  std::vector<double> before, after;
  std::random_device random;
  const Stopwatch clock;
  while (timing.pairs < plan.pairs.value_or(kMostPairs)) {
    plan.progress({"timing the program: pair " + std::to_string(++timing.pairs)});
    const bool layer_goes_first = random() % 2 == 0;
    if (layer_goes_first) after.push_back(SecondsOf(plan, with, "with the layer"));
    before.push_back(SecondsOf(plan, without, "without the layer"));
    if (!layer_goes_first) after.push_back(SecondsOf(plan, with, "with the layer"));
    if (timing.pairs < plan.pairs.value_or(kFewestPairs)) continue;
    timing.ratio = EstimateRatio(after, before);
    // Stopping depends on the interval's width, never on where it lies.
    if (clock.seconds() > kTimingSeconds || timing.ratio.high / timing.ratio.low - 1 < kNarrowWidth)
      break;
  }
  timing.seconds = Quantile(before, 0.5);
  timing.verdict = Judge(timing.ratio);
  if (timing.changed_pipelines == 0 && timing.verdict == Verdict::kFaster) {
    timing.verdict = Verdict::kInconclusive;
  }
  return timing;
}

}  // namespace coopt::runner
