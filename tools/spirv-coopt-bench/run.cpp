#include "tools/spirv-coopt-bench/run.hpp"

#include <random>
#include <sstream>

#include "src/driver/pipeline.hpp"
#include "src/io/file.hpp"
#include "src/platform/files.hpp"
#include "src/runner/recording_files.hpp"
#include "tools/spirv-coopt-bench/console.hpp"
#include "tools/spirv-coopt-bench/interrupts.hpp"
#include "tools/spirv-coopt-bench/record.hpp"
#include "tools/spirv-coopt-bench/replay.hpp"
#include "tools/spirv-coopt-bench/session.hpp"
#include "tools/spirv-coopt-bench/stopwatch.hpp"

namespace coopt::bench {
namespace {

namespace fs = std::filesystem;
using runner::Error;

// Pairs of runs go on until the interval is narrow or the time is spent.
constexpr std::size_t kFewestPairs = 10, kMostPairs = 100;
constexpr double kTimingSeconds = 20, kNarrowWidth = 0.02;

// Only its owner can read it, which suits a program's data.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(platform::MakePrivateFolder("spirv-coopt-")) {}
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string operator/(const char* name) const { return (fs::absolute(path_) / name).string(); }

 private:
  std::string path_;
};

// A flag overrides the variable that it stands for.
std::map<std::string, std::string> LayerSettings(const Arguments& arguments) {
  const Options& options = arguments.optimizer;
  std::map<std::string, std::string> settings;
  if (options.fast_math) settings["COOPT_FAST_MATH"] = "1";
  if (options.assume_bindings_alias || options.assume_bindings_distinct) {
    settings["COOPT_ASSUME_BINDINGS_ALIAS"] = options.assume_bindings_alias ? "1" : "0";
    settings["COOPT_ASSUME_BINDINGS_DISTINCT"] = options.assume_bindings_distinct ? "1" : "0";
  }
  if (!arguments.profile.empty()) {
    settings["COOPT_PROFILE"] = fs::absolute(arguments.profile).string();
    return settings;
  }
  if (arguments.targets.size() > 1)
    throw Error("the layer takes one --target; add --tune to try several");
  if (arguments.has_given_target) settings["COOPT_TARGET"] = arguments.targets.at(0);
  if (!options.validate) settings["COOPT_VALIDATE"] = "0";
  for (const std::string& flag : options.passes) {
    if (!IsOurs(flag)) throw Error("the layer runs only spirv-coopt's own passes, and not " + flag);
    if (const std::string problem = ProblemWithValue(flag); !problem.empty()) throw Error(problem);
    settings["COOPT_PASSES"] += flag + " ";
  }
  return settings;
}

class WholeRun {
 public:
  WholeRun(Arguments arguments, const Environment& environment)
      : arguments_(std::move(arguments)), environment_(environment) {}

  runner::ProgramReport Run() {
    runner::ProgramReport report = {
        .recording = {.command = arguments_.program},
        .profile = arguments_.profile,
        .allowed = {arguments_.optimizer.fast_math, arguments_.optimizer.assume_bindings_distinct}};
    if (arguments_.tunes) {
      Record();
      report = ReplayKernels(arguments_, runner::Task::kTune);
      // With nothing changed, a difference could only be noise.
      if (report.Count(runner::KernelStatus::kWinner) == 0) return report;
    }
    report.timing = Time();
    return report;
  }

 private:
  void RequireSuccess(int status, const std::string& how) const {
    ThrowIfInterrupted();
    if (status == 0) return;
    constexpr std::size_t kShownBytes = 2000;
    const std::string output = fs::exists(log_) ? io::ReadFile(log_) : "";
    throw ExitWith(status, "the program ended with status " + std::to_string(status) + " " + how +
                               "\n" +
                               output.substr(output.size() - std::min(output.size(), kShownBytes)));
  }

  void Record() {
    if (arguments_.recording.empty()) arguments_.recording = scratch_ / "recording";
    if (fs::exists(fs::path(arguments_.recording) / runner::kIndexFile)) {
      const runner::Recording earlier = runner::ReadRecording(arguments_.recording);
      if (earlier.command != arguments_.program) {
        throw Error(arguments_.recording +
                    " is a recording of another command; choose another folder");
      }
      if (!earlier.is_cut_short && !earlier.kernels.empty())
        return Complain("note", "using the recording in " + arguments_.recording);
      Complain("note", "the recording in " + arguments_.recording +
                           " is unfinished or empty, so the program is recorded again");
      runner::EmptyRecording(arguments_.recording);
    } else {
      RequireFreeForRecording(arguments_.recording);
    }
    ShowProgress("recording", true);
    ClearProgress();
    // JSON has standard output to itself.
    RequireSuccess(RecordProgram(arguments_, environment_, arguments_.json ? log_ : ""),
                   "while it was recorded");
  }

  double Seconds(const Environment& environment, const char* how) const {
    const Stopwatch clock;
    const int status = RunProgram(arguments_.program, environment, log_);
    const double seconds = clock.seconds();
    RequireSuccess(status, how);
    return seconds;
  }

  // One run each fills the drivers' caches. The layer's says what it changed.
  std::size_t WarmUp(std::map<std::string, std::string> settings) const {
    ShowProgress("timing the program: warming up", true);
    const std::string layer_log = scratch_ / "layer.log";
    io::WriteFile(layer_log, "");
    settings.insert({{"COOPT_LOG", "info"}, {"COOPT_LOG_FILE", layer_log}});
    Seconds(environment_.WithoutLayer(), "without the layer");
    Seconds(environment_.WithLayer(settings), "with the layer");
    std::size_t changed = 0;
    std::istringstream lines(io::ReadFile(layer_log));
    for (std::string line; std::getline(lines, line);) {
      const auto has = [&](const char* text) { return line.find(text) != std::string::npos; };
      if (has(": applied the profile's winner") || has(": optimized by ")) ++changed;
      if (has("; tune again") || has("; to allow that") || has("no shader will be"))
        Complain("warning", line);
    }
    return changed;
  }

  runner::ProgramTiming Time() const {
    runner::ProgramTiming timing = {.changed_pipelines = WarmUp(settings_)};
    const Environment without = environment_.WithoutLayer(),
                      with = environment_.WithLayer(settings_);

    std::vector<double> before, after;
    std::random_device random;
    const Stopwatch clock;
    while (timing.pairs < arguments_.runs.value_or(kMostPairs)) {
      ShowProgress("timing the program: pair " + std::to_string(++timing.pairs), true);
      const bool layer_goes_first = random() % 2 == 0;
      if (layer_goes_first) after.push_back(Seconds(with, "with the layer"));
      before.push_back(Seconds(without, "without the layer"));
      if (!layer_goes_first) after.push_back(Seconds(with, "with the layer"));
      if (timing.pairs < arguments_.runs.value_or(kFewestPairs)) continue;
      timing.ratio = runner::EstimateRatio(after, before);
      // Stopping depends on the interval's width, never on where it lies.
      if (clock.seconds() > kTimingSeconds ||
          timing.ratio.high / timing.ratio.low - 1 < kNarrowWidth)
        break;
    }
    timing.seconds = runner::Quantile(before, 0.5);
    timing.verdict = Judge(timing.ratio);
    if (timing.changed_pipelines == 0 && timing.verdict == runner::Verdict::kFaster) {
      timing.verdict = runner::Verdict::kInconclusive;
    }
    return timing;
  }

  Arguments arguments_;
  const Environment& environment_;
  const std::map<std::string, std::string> settings_ = LayerSettings(arguments_);
  const TemporaryFolder scratch_;
  const std::string log_ = scratch_ / "output";
};

}  // namespace

int RunWholeProgram(const Arguments& given, const Environment& environment) {
  Arguments arguments = given;
  if (arguments.tunes) {
    if (arguments.profile.empty())
      arguments.profile = fs::path(arguments.program[0]).filename().string() + ".profile";
    if (arguments.html.empty()) arguments.html = arguments.profile + ".html";
  } else if (!arguments.profile.empty() && !fs::exists(arguments.profile)) {
    throw Error(arguments.profile + " does not exist; add --tune to make it");
  }
  CheckReplayOutputs(arguments);
  CatchInterrupts();
  const runner::ProgramReport report = WholeRun(arguments, environment).Run();
  Publish(arguments, report);
  if (arguments.tunes && report.recording.devices == 0) throw Error("nothing was recorded");
  return kEqual;
}

}  // namespace coopt::bench
