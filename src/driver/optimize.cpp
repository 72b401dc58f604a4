#include "coopt/coopt.hpp"
#include "passes/passes.hpp"
#include "passes/support/legalize.hpp"
#include "src/analysis/describe.hpp"
#include "src/analysis/verify.hpp"
#include "src/driver/counts.hpp"
#include "src/driver/limits.hpp"
#include "src/driver/pass_log.hpp"
#include "src/driver/pipeline.hpp"
#include "src/driver/spirv_tools.hpp"
#include "src/ir/binary.hpp"

namespace coopt {
namespace {

std::unique_ptr<ir::Module> ReadVerified(std::span<const std::uint32_t> words,
                                         spv_target_env environment) {
  std::unique_ptr<ir::Module> module = ir::Read(words, environment);
  analysis::VerifyLayout(*module);
  return module;
}

// Takes a module through a list of passes. It holds the words, the IR or both, and converts only
// when the next pass needs the other.
class Job {
 public:
  Job(Words words, const Options& options, Result& result)
      : options_(options), result_(result), words_(std::move(words)) {
    result_.statistics.before = result_.statistics.after = CountModule(module(), words_);
  }

  void RunOurs(std::string_view flag) {
    // Such a pass opens the way for itself, which must be undone if it then does nothing.
    if (IsForTuning(flag)) words();
    passes::Context context(module(), options_, rewrites_made_);
    const ir::Id first_new_id = module_->bound();
    const bool changed = RunPass(flag, context);
    // What only opened the way for nothing is dropped, unless there is no way back.
    const bool discard = !changed && words_are_current_;
    rewrites_made_ = context.rewrites_made();
    context.Report(result_, discard);
    if (changed) words_are_current_ = false;
    if (!discard) {
      passes::Legalize(*module_);
      passes::RemoveUnusedConstants(*module_, first_new_id);
    } else if (flag != kSpecializeFlag) {
      module_.reset();
    }
    // What these did stays in any case, so this is the way back for the next pass.
    if (flag == kSpecializeFlag || IsForTuning(flag)) words();
    if (flag == kPipelineFlag && context.DriversMisplaceFills()) RunOurs(kSeedFlag);
  }

  void RunStock(const std::vector<std::string>& flags) {
    words_ = RunStockPasses(flags, words(), options_);
    // Ours need valid input, and should not get the blame.
    if (const auto complaint = options_.validate ? Validate(words_, options_) : std::nullopt) {
      throw Failure{Status::kInvalidOutput, "after spirv-opt's passes: " + *complaint};
    }
    module_.reset();
  }

  Words Finish(const Words& input) {
    // SPIRV-Tools prints that itself after passes of its own.
    if (options_.print_all != nullptr &&
        (options_.passes.empty() || IsOurs(options_.passes.back()))) {
      PrintModule(*options_.print_all, "after last pass", words());
    }
    if (words() != input) {
      result_.changed = true;
      result_.statistics.after = CountModule(module(), words_);
    }
    return std::move(words_);
  }

 private:
  ir::Module& module() {
    if (!module_) module_ = ReadVerified(words_, EnvironmentOf(options_));
    return *module_;
  }

  const Words& words() {
    if (!words_are_current_) words_ = ir::Write(*module_);
    words_are_current_ = true;
    return words_;
  }

  const Options& options_;
  Result& result_;
  Words words_;
  bool words_are_current_ = true;
  std::uint32_t rewrites_made_ = 0;
  std::unique_ptr<ir::Module> module_;
};

void RunPasses(Job& job, const Options& options) {
  if (!options.specializations.empty()) job.RunOurs(kSpecializeFlag);
  if (options.passes.empty()) job.RunOurs(kPipelineFlag);
  for (auto flag = options.passes.begin(); flag != options.passes.end();) {
    const auto stock_end = std::find_if(flag, options.passes.end(), IsOurs);
    if (stock_end != flag) {
      job.RunStock({flag, stock_end});
      flag = stock_end;
    } else if (*flag++ != kSpecializeFlag) {
      job.RunOurs(flag[-1]);
    }
  }
}

void CheckTarget(const Target& target) {
  if (target.gpus.empty() && !FindTarget(target.name)) {
    throw Failure{Status::kBadOptions, "unknown target '" + target.name + "'"};
  }
  for (const GpuModel& gpu : target.gpus) {
    if (gpu.subgroup_size == 0 || gpu.operand_copies == 0) {
      throw Failure{Status::kBadOptions,
                    "the GPU model '" + gpu.name + "' has a subgroup_size or operand_copies of 0"};
    }
  }
}

Failure InvalidInput(const Words& input, const std::string& message) {
  return {Status::kInvalidInput, "the input is invalid: " + ExplainRejection(input, message)};
}

// Runs the passes on input that has been checked. If one breaks down, or leaves the module invalid,
// it throws kInvalidOutput.
Result Transform(const Words& input, const Options& options) {
  Result result;
  std::optional<Job> job;
  try {
    job.emplace(input, options, result);
    RunPasses(*job, options);
    result.words = job->Finish(input);
  } catch (const ir::MalformedModule& error) {
    // The validator misses a few faults in unreachable code, which reading finds.
    if (!options.validate || !job) throw InvalidInput(input, error.what());
    throw Failure{Status::kInvalidOutput, error.what()};
  } catch (const passes::UnfinishedRewrite& error) {
    throw Failure{Status::kInvalidOutput, error.what()};
  }
  if (options.validate && result.changed) {
    if (auto complaint = Validate(result.words, options)) {
      throw Failure{Status::kInvalidOutput, std::move(*complaint)};
    }
  }
  return result;
}

// The user's constants may be at fault. If our passes are, the module does without them.
Result Recover(const Words& input, const Options& options, const std::string& problem) {
  Options only_constants = options;
  only_constants.passes = {std::string(kSpecializeFlag)};
  Result result;
  try {
    result = Transform(input, only_constants);
  } catch (const Failure& failure) {
    throw Failure{Status::kBadOptions,
                  "with these specialization constants, the module is invalid: " + failure.message};
  }
  if (!std::ranges::all_of(options.passes, IsOurs)) {
    throw Failure{Status::kInvalidOutput,
                  "the output is invalid, though the input was valid: " + problem};
  }
  result.remarks.push_back(
      {Remark::Kind::kMissed, "pipeline", std::string(kAbandonedReason),
       "the module is left alone: a rewrite could not be finished, which is a fault of "
       "spirv-coopt worth reporting: " +
           problem});
  return result;
}

Result OptimizeOrThrow(std::span<const std::uint32_t> words, const Options& options) {
  EnvironmentOf(options);
  CheckTarget(options.target);
  for (const std::string& flag : options.passes) {
    if (!IsOurs(flag)) {
      CheckStockFlag(flag, options);
    } else if (std::string problem = ProblemWithValue(flag); !problem.empty()) {
      throw Failure{Status::kBadOptions, std::move(problem)};
    }
  }
  const Words input = ToHostOrder(words);
  CheckLimits(input);
  if (const auto complaint = options.validate ? Validate(input, options) : std::nullopt) {
    throw InvalidInput(input, *complaint);
  }
  try {
    return Transform(input, options);
  } catch (const Failure& failure) {
    if (failure.status != Status::kInvalidOutput) throw;
    return Recover(input, options, failure.message);
  }
}

}  // namespace

Result Optimize(std::span<const std::uint32_t> words, const Options& options) {
  try {
    return OptimizeOrThrow(words, options);
  } catch (const Failure& failure) {
    return {failure.status, failure.message};
  } catch (const passes::BadSpecialization& error) {
    return {Status::kBadOptions, error.what()};
  } catch (const std::bad_alloc&) {
    return {Status::kPassFailed, "out of memory"};
  } catch (const std::exception& error) {
    return {Status::kPassFailed, std::string("a pass failed: ") + error.what()};
  }
}

std::optional<Counts> Count(std::span<const std::uint32_t> words) {
  try {
    const Words host = ToHostOrder(words);
    return CountModule(*ReadVerified(host, SPV_ENV_UNIVERSAL_1_6), host);
  } catch (const Failure&) {
    return std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::string DescribeAnalyses(std::span<const std::uint32_t> words, const Options& options) {
  Options promoting = options;
  promoting.passes = {"--coopt-promote"};
  promoting.print_all = promoting.time_report = nullptr;
  const Result promoted = Optimize(words, promoting);
  if (!promoted.ok()) return promoted.error;
  try {
    const auto module = ir::Read(promoted.words, EnvironmentOf(options));
    passes::Context context(*module, options);
    std::string text;
    for (analysis::FunctionAnalyses& analyses : context.MatrixFunctions()) {
      text += analysis::Describe(analyses, context.gpus());
    }
    return text;
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::string Version() { return COOPT_VERSION; }

}  // namespace coopt
