// What became of a recorded program's kernels.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/formats/recording.hpp"
#include "src/runner/measure/ratio.hpp"
#include "src/runner/vocabulary.hpp"

namespace coopt::runner {

enum class Task { kRecord, kCompare, kStats, kTune };

enum class KernelStatus {
  kPending,
  kNotReplayable,
  kFailed,
  kUnfaithful,  // Replayed, the original does not write what it did in the program.
  kUnchanged,   // There is no rewrite to try.
  kCompiled,
  kEqual,
  kDifferent,
  kNothingCompared,
  kUnfinished,  // The search ran out of time, with no winner so far.
  kTooNoisy,
  kNoGain,
  kNoMatrices,  // And no space covers it, so it is left alone.
  kWinner,
};
std::string Name(KernelStatus status);

// Remarks with one reason.
struct CauseSummary {
  std::string code;  // "number.load-reused"
  std::string message;
  std::size_t count = 0;
  std::vector<std::string> places;  // "gemm.comp:12, blocked by gemm.comp:9", where known.
};

struct CodeFigure {
  std::string name;
  double before = 0;
  double after = 0;
};

struct KernelResult {
  KernelStatus status = KernelStatus::kPending;
  std::string note;
  std::string device;
  bool is_cpu = false;
  bool matches_program = false;   // If not, that may just not have been checked.
  std::uint64_t written = 0;      // Elements that the original changed, in all launches,
  std::uint64_t nans = 0;         // and how many of them are NaN.
  std::uint64_t fingerprint = 0;  // Of the recording's files that it came from.

  // The winner; or else the best that was timed, or what the layer would make.
  std::string variant;
  std::vector<std::string> flags;
  double seconds = 0;  // Of a mean dispatch of the original. 0 if nothing was timed.
  Ratio ratio;
  Verdict verdict = Verdict::kInconclusive;
  std::vector<CodeFigure> figures;
  std::vector<CauseSummary> rewrites;
  std::vector<CauseSummary> obstacles;
  std::vector<std::string> wrong_variants;  // Their outputs differ.
  std::string profile;                      // For a winner, a profile of it alone.
  GpuIdentity gpu;
  std::uint64_t module_hash = 0;
  std::vector<std::string> unfit;  // Why launches did not fit on the device, one for each.
  bool addresses_tensors = false;

  // Of a search.
  std::size_t tried = 0;
  bool has_more_to_try = false;  // Beside a winner too.
  std::string findings;
  double pipeline_seconds = 0;
  std::set<std::string> left_out;  // Variants that took a worker down.
  std::set<std::string> too_slow;  // And those that took over half of this budget:
  double too_slow_for = 0;
  std::string seeds;         // A profile of the earlier winners that it started from.
  std::size_t rejected = 0;  // Candidates with other constants that were wrong, or added a fault.

  // Whether more time, in this budget, would take it further.
  bool CanGoOn() const { return has_more_to_try || status == KernelStatus::kTooNoisy; }
};

// The space that fits a kernel.
struct Coverage {
  std::string space;      // Empty for none.
  std::size_t index = 0;  // Among those that were tried.
  std::string obstacle;   // Why it is not used all the same.
  std::map<std::string, Usage>
      launches;  // Of each, the dispatches that are like the one that was copied.
  bool lacks_launches =
      false;  // A space may fit some that are not in the recording, or cannot be read.
};

// One piece of work: a matrix kernel on all its launches, or a search of one launch's constants.
struct Job {
  const RecordedKernel* kernel;
  std::string launch;
  Usage usage;  // That its winner would take.

  const std::string& name() const { return launch.empty() ? kernel->name : launch; }
};

// Something that each run of the program gives.
struct Quantity {
  std::string name;
  double before = 0;  // The median, without the change.
  Ratio ratio;
  Verdict verdict = Verdict::kInconclusive;  // "Faster" stands for lower.
};

// The real program, run in turns without the change and with it.
struct ProgramTiming {
  std::size_t pairs = 0;
  Quantity wall;
  std::optional<Quantity> gpu;  // Empty if some run had no dispatch that was timed.
  std::vector<Quantity> metrics;
  bool is_per_dispatch = false;  // The GPU time is, since the two sides made more or fewer of them.
  std::size_t changed_pipelines = 0;
  bool has_own_variables = false;  // The change includes variables of the user's.
  std::optional<double>
      changed_share;  // Of the GPU time with the change, in the layer's own pipelines.

  const Quantity& decisive() const { return gpu ? *gpu : wall; }
  Verdict verdict() const;
  bool is_too_noisy() const;
};

// What `tune` and `run` come to.
enum class ProgramAnswer { kFaster, kSlower, kNoGain, kUnfinished, kTooNoisy };

std::string Name(ProgramAnswer answer);

struct ProgramReport {
  Task task = Task::kRecord;
  Recording recording;
  std::string settings;                         // All that a result depends on.
  std::map<std::string, KernelResult> results;  // By job.
  std::string profile;                          // Its path.
  std::string how_to_use;                       // A command, without the program's arguments.
  std::string kept_in;                          // The folder from which the same command goes on.
  bool reuses_recording = false;                // `run` found it, and did not make it.
  std::optional<ProgramTiming> timing;

  std::map<std::string, Coverage> coverage;                  // By kernel, when tuning.
  std::map<std::string, std::vector<std::string>> launches;  // By kernel, those that get a search.

  // Chooses them.
  void SetCoverage(std::map<std::string, Coverage> found);
  std::vector<Job> JobsOf(const RecordedKernel& kernel) const;
  std::vector<Job> Jobs() const;                               // The hottest first.
  std::vector<const RecordedKernel*> KernelsWithJobs() const;  // So too.

  const KernelResult& ResultOf(const Job& job) const;
  // That of the job which says most about it.
  const KernelResult& ResultOf(const RecordedKernel& kernel) const;
  std::size_t Count(KernelStatus status) const;  // Of kernels.
  // Of the recorded GPU time: what the winners are for, and what they save by replay's timings.
  std::pair<double, double> CoveredAndSavedShares() const;
  // Whether all of its dispatches were recorded, and fit on the device.
  bool IsWhole(const RecordedKernel& kernel) const;
  // Of the kernels with jobs, those that are not.
  std::size_t CountIncomplete() const;
  // And those whose search neither found a winner nor came to its end, noise apart.
  std::size_t CountUnfinished() const;
  // Whether a kernel has time that matters in launches which no search could get.
  bool IsMissed(const RecordedKernel& kernel) const;
  std::size_t CountMissed() const;
  std::size_t CountNoisy() const;  // Kernels of which some search is.
  // Whether the same command would get further.
  bool CanGoOn() const;
  ProgramAnswer Answer() const;
};

}  // namespace coopt::runner
