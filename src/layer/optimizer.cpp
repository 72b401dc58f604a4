#include "src/layer/optimizer.hpp"

#include <algorithm>
#include <ctime>
#include <spirv/unified1/spirv.hpp11>
#include <stdexcept>

#include "coopt/coopt.hpp"
#include "coopt/facts.hpp"
#include "src/driver/pipeline.hpp"
#include "src/driver/spirv_tools.hpp"
#include "src/driver/winners.hpp"
#include "src/ir/words.hpp"
#include "src/layer/capture.hpp"

namespace coopt::layer {
namespace {

double ThreadMilliseconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

// Which layouts the device allows is for the validation layer to check; no pass changes one.
// The input is validated only to tell whose fault a failure is.
void RequireValid(std::span<const std::uint32_t> output, std::span<const std::uint32_t> input) {
  const Options lenient = {.validator = {.skip_block_layout = true, .allow_local_size_id = true}};
  const auto complaint = Validate(output, lenient);
  if (!complaint) return;
  const auto earlier = Validate(input, lenient);
  throw std::runtime_error(earlier ? "it is invalid: " + *earlier
                                   : "the optimized shader is invalid: " + *complaint);
}

std::string Describe(const Site& site) {
  std::string text = site.opcode + " %" + std::to_string(site.id);
  if (!site.file.empty()) text += " at " + site.file + ":" + std::to_string(site.line);
  return text;
}

std::string Describe(const Remark& remark) {
  std::string text = (remark.kind == Remark::Kind::kApplied ? "applied " : "missed ") +
                     remark.pass + "." + remark.reason + ": " + remark.message;
  if (!remark.site.opcode.empty()) text += ": " + Describe(remark.site);
  if (remark.blocker) text += "; blocked by " + Describe(*remark.blocker);
  return text;
}

}  // namespace

bool DeclaresMatrices(std::span<const std::uint32_t> words) {
  for (ir::WordWalker at(words); at.Next() && at.opcode() == spv::Op::OpCapability;) {
    switch (spv::Capability{at.words().back()}) {
      case spv::Capability::CooperativeMatrixKHR:
      case spv::Capability::CooperativeMatrixNV:
        return true;
      default:
        break;
    }
  }
  return false;
}

Optimizer::Optimizer(Settings settings)
    : settings_(std::move(settings)), log_(settings_), cache_(settings_.cache_bytes) {
  log_.Note({formats::LayerEvent::Kind::kLoaded});
  for (const std::string& mistake : settings_.mistakes) {
    log_.Write(LogLevel::kWarnings, mistake, "; no shader will be optimized");
  }
  if (settings_.optimize && !settings_.profile.empty()) profile_.emplace(settings_);
}

Cache::Value Optimizer::Get(const Request& request) {
  bool is_cached = true;
  Cache::Value words = cache_.GetOrMake(request.Key(), [&] {
    is_cached = false;
    return Make(request);
  });
  using enum formats::LayerEvent::Kind;
  if (!is_cached) log_.Note({words ? kChangedPipeline : kUnchangedPipeline});
  if (is_cached && log_.Wants(LogLevel::kInfo)) {
    log_.Write(LogLevel::kInfo, request.Name(), ": served from the cache");
  }
  return words;
}

Cache::Value Optimizer::Make(const Request& request) const {
  try {
    if (!settings_.capture_folder.empty()) Capture(request, settings_.capture_folder);
  } catch (const std::exception& error) {
    log_.Write(LogLevel::kWarnings, request.Name() + ": not captured: ", error.what());
  }
  if (!settings_.optimize) return nullptr;
  try {
    if (profile_) return profile_->Apply(request);
    const double start = ThreadMilliseconds();
    Result result = Run(request);
    if (log_.Wants(LogLevel::kInfo)) Report(request, result, ThreadMilliseconds() - start);
    return result.changed ? std::make_shared<const Words>(std::move(result.words)) : nullptr;
  } catch (const std::exception& error) {
    log_.Write(LogLevel::kWarnings, request.Name() + ": using the original shader: ", error.what());
    return nullptr;
  }
}

// The result counts as changed only if there is a gain.
Result Optimizer::Run(const Request& request) const {
  Options options = {.passes = settings_.passes,
                     .specializations = {request.constants.begin(), request.constants.end()},
                     .target = request.device.target,
                     .assume_in_bounds = request.in_bounds,
                     .fast_math = settings_.allowed.fast_math,
                     .rewrite_limit = settings_.rewrite_limit,
                     .validate = false,
                     .remarks = log_.Wants(LogLevel::kRemarks),
                     .assume_bindings_distinct = settings_.allowed.distinct_bindings};
  // Bands are wrong for a dispatch with a base. An empty list would mean the default pipeline.
  for (std::string& flag : options.passes) {
    if (request.dispatch_base && flag.starts_with(kSwizzleFlag)) flag = kSpecializeFlag;
  }
  Result result = Optimize(
      request.words, OptionsForPipeline(request.words, {request.PlannedSubgroupSize()}, options));
  if (!result.ok()) throw std::runtime_error(result.error);
  const auto abandoned = std::ranges::find(result.remarks, kAbandonedReason, &Remark::reason);
  if (abandoned != result.remarks.end()) throw std::runtime_error(abandoned->message);
  result.changed = result.changed && CountGains(result) != 0;
  if (settings_.validate && result.changed) RequireValid(result.words, request.words);
  return result;
}

void Optimizer::Report(const Request& request, const Result& result, double milliseconds) const {
  std::string facts = request.device.target.name + (request.in_bounds ? ", in bounds" : ", robust");
  if (const std::uint32_t size = request.PlannedSubgroupSize()) {
    facts += ", subgroups of " + std::to_string(size);
  }
  char time[32];
  std::snprintf(time, sizeof time, "%.2f", milliseconds);
  const std::string name = request.Name() + ": ";
  log_.Write(LogLevel::kInfo, name,
             (result.changed ? "optimized by " + std::to_string(CountGains(result)) + " rewrites"
                             : std::string("nothing to gain")) +
                 " for " + facts + ", in " + time + " ms of CPU time");
  for (const Remark& remark : result.remarks) {
    if (remark.pass != "specialize") log_.Write(LogLevel::kRemarks, name, Describe(remark));
  }
}

}  // namespace coopt::layer
