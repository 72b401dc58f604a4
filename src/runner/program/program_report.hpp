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
};

// The real program, run in turns without the layer and with it.
struct ProgramTiming {
  std::size_t pairs = 0;
  double seconds = 0;  // The median, without.
  Ratio ratio;
  Verdict verdict = Verdict::kInconclusive;
  std::size_t changed_pipelines = 0;
};

struct ProgramReport {
  Task task = Task::kRecord;
  Recording recording;
  std::string settings;                         // All that a result depends on.
  std::map<std::string, KernelResult> results;  // By kernel.
  std::string profile;                          // Its path.
  Allowances allowed;                           // What its user must allow too.
  std::optional<ProgramTiming> timing;

  const KernelResult& ResultOf(const RecordedKernel& kernel) const;
  std::size_t Count(KernelStatus status) const;
  // How many kernels have dispatches that were not recorded, and so are never replayed.
  std::size_t CountIncomplete() const;
};

}  // namespace coopt::runner
