#include "src/driver/pipeline.hpp"

#include <charconv>

#include "passes/passes.hpp"
#include "src/driver/pass_log.hpp"
#include "src/ir/types.hpp"

namespace coopt {
namespace {

using passes::Context;
using passes::FunctionAnalyses;

struct Pass {
  PassInfo info;
  void (*on_function)(passes::FunctionSteps&) = nullptr;
  void (*on_module)(passes::ModuleSteps&) = nullptr;
  std::string_view value_name;  // If its flag takes one.

  std::string_view name() const { return info.flag.substr(kPipelineFlag.size() + 1); }
};

constexpr Pass kSpecialize{{kSpecializeFlag, "Fix the constants given by --spec, and nothing else"},
                           nullptr,
                           passes::Specialize};
constexpr Pass kPromote{{"--coopt-promote", "Turn matrix variables into SSA values"},
                        passes::Promote};
constexpr Pass kNumber{
    {"--coopt-number", "Reuse tiles that were loaded or stored, and equal matrix operations"},
    passes::NumberLoads};
constexpr Pass kUnroll{{"--coopt-unroll", "Unroll counted loops that hide promotion or reuse"},
                       passes::Unroll};
constexpr Pass kCleanUp{{"--coopt-cleanup", "Remove copies, dead variables and dead code"},
                        passes::CleanUp};

constexpr Pass kInline{
    {"--coopt-inline", "Inline calls that hide promotion or reuse"}, nullptr, passes::Inline};
constexpr Pass kLocalize{{"--coopt-localize", "Turn Private matrix variables into local ones"},
                         nullptr,
                         passes::Localize};
constexpr Pass kReorder{
    {"--coopt-reorder", "Bring the users of a tile together, to reuse it without the registers"},
    passes::Reorder};
constexpr Pass kHoist{{"--coopt-hoist", "Move invariant matrix loads and operations out of loops"},
                      passes::Hoist};
constexpr Pass kCarry{{"--coopt-carry", "Keep a tile that a loop updates in a value"},
                      passes::CarryTiles};
constexpr Pass kSequences{
    {"--coopt-sequences", "Load a sequence of tiles that an outer loop repeats once"},
    passes::CacheSequences};
constexpr Pass kDeadStores{
    {"--coopt-dead-stores", "Remove matrix stores that are overwritten unseen"},
    passes::RemoveDeadStores};
constexpr Pass kUnreadShared{{"--coopt-unread-shared", "Remove shared memory that nothing reads"},
                             nullptr,
                             passes::RemoveUnreadSharedMemory};
constexpr Pass kFastMath{{"--coopt-fast-math", "With --fast-math, hoist reciprocals and products"},
                         passes::ApplyFastMath};
constexpr Pass kSeed{{kSeedFlag, "For NVK, start accumulators from a multiply-add of zeros"},
                     passes::SeedAccumulators};

constexpr Pass kWiden{
    {"--coopt-widen", "Have a staging loop load up to 16 bytes in each invocation"},
    nullptr,
    passes::Widen};
constexpr Pass kPad{
    {"--coopt-pad", "Pad the rows of shared arrays; default: for the target's banks"},
    nullptr,
    passes::Pad,
    "BYTES"};
constexpr Pass kSwizzle{
    {kSwizzleFlag, "Reorder workgroups in bands of rows; default: 8. Wrong for vkCmdDispatchBase"},
    nullptr,
    passes::Swizzle,
    "BAND"};
constexpr Pass kPrefetch{
    {"--coopt-prefetch", "Load the next staged tile while this one is multiplied"},
    passes::Prefetch};
constexpr Pass kHintUnroll{
    {"--coopt-hint-unroll", "Ask the driver to unroll the loops that multiply"},
    passes::HintUnroll};
constexpr Pass kHintDontUnroll{{"--coopt-hint-dont-unroll", "Ask it not to"},
                               passes::HintDontUnroll};
constexpr std::array kForTuning = {&kWiden,    &kPad,        &kSwizzle,
                                   &kPrefetch, &kHintUnroll, &kHintDontUnroll};

// These show them the kernel as a whole, and have no flags of their own.
constexpr Pass kInlineAll{kInline.info, nullptr, passes::InlineAll};
constexpr Pass kPromoteScalars{kPromote.info, passes::PromoteScalars};
constexpr Pass kPromoteAllScalars{kPromote.info, passes::PromoteAllScalars};
constexpr Pass kOpenContinueConstructs{kCleanUp.info, passes::OpenContinueConstructs};
// For a pass that follows the pipeline, which has said what stands in the way of promotion.
constexpr Pass kPromoteQuietly{kPromote.info, [](passes::FunctionSteps& steps) {
                                 passes::Promote(steps);
                                 steps.context().ForgetMissed();
                               }};

constexpr std::array kPasses = {
    &kSpecialize,   &kInline,     &kLocalize,      &kPromote,   &kReorder,    &kNumber,
    &kCarry,        &kHoist,      &kUnroll,        &kSequences, &kDeadStores, &kFastMath,
    &kUnreadShared, &kCleanUp,    &kSeed,          &kWiden,     &kPad,        &kSwizzle,
    &kPrefetch,     &kHintUnroll, &kHintDontUnroll};

constexpr std::uint32_t kLargestFlagValue = 65536;

const Pass* FindPass(std::string_view flag) {
  const auto* const pass = std::ranges::find(kPasses, flag.substr(0, flag.find('=')),
                                             [](const Pass* each) { return each->info.flag; });
  return pass != kPasses.end() ? *pass : nullptr;
}

// Empty if the flag has none, and 0 if it is no number.
std::optional<std::uint32_t> ValueOfFlag(std::string_view flag) {
  if (flag.find('=') == std::string_view::npos) return std::nullopt;
  flag.remove_prefix(flag.find('=') + 1);
  std::uint32_t value = 0;
  const auto parsed = std::from_chars(flag.data(), flag.data() + flag.size(), value);
  return parsed.ptr == flag.data() + flag.size() ? value : 0;
}

constexpr passes::Reason kOtherMemoryModel{
    "memory-model", "the module is left alone: its memory model is neither Vulkan nor GLSL450"};
constexpr passes::Reason kLeftToDriver{
    "left-to-driver",
    "the rewrites that were found are left to the target's compiler, which makes them itself; "
    "--target generic makes them anyway"};

// The default pipeline. What opens the way comes first; each function then gets the
// opening and rounds of the rest; and what can only be seen in the whole module comes last.
constexpr std::array kOnModuleFirst = {&kInline, &kLocalize};
constexpr std::array kOpening = {&kPromote, &kCleanUp};
constexpr std::array kRound = {&kPromote, &kReorder,   &kNumber,     &kCarry,   &kHoist,
                               &kUnroll,  &kSequences, &kDeadStores, &kFastMath};
constexpr std::array kOnModuleLast = {&kUnreadShared};

// Each round but the last makes a rewrite that cannot be undone, so this is only a backstop.
constexpr int kMaxRounds = 64;

// What was removed may have been the last write to a buffer, or the reason for some caution.
bool SharpenEffects(Context& context) {
  const auto writes_less = [&](FunctionAnalyses& analyses) {
    return std::ranges::any_of(
        context.effects().Summary(analyses.function().id()).writes, [&](analysis::Root root) {
          return !analyses.events().Holds(analysis::MemoryEvents::kWrite, root);
        });
  };
  if (!context.effects().is_cautious() &&
      std::ranges::none_of(context.MatrixFunctions(), writes_less)) {
    return false;
  }
  context.InvalidateModule();
  return true;
}

class PassManager {
 public:
  explicit PassManager(Context& context)
      : context_(context), log_(context.module(), context.options()) {}

  // Returns whether it changed the module in a way that is worth keeping.
  bool RunFlag(std::string_view flag) {
    const Pass* pass = FindPass(flag);
    context_.set_flag_value(ValueOfFlag(flag));
    const bool changed = pass == nullptr     ? RunPipeline()
                         : IsForTuning(flag) ? RunForTuning(*pass)
                         : pass == &kSeed    ? RunSeed()
                                             : Run(*pass);
    log_.Finish();
    return changed;
  }

 private:
  template <typename Steps>
  bool Take(const Pass& pass, void (*body)(Steps&), Steps steps) {
    log_.Begin(pass.info.flag.substr(2));
    body(steps);
    if (auto* audit = context_.audit()) audit->ExpectUnchanged(pass.name(), "outside any step");
    log_.End(pass.info.flag.substr(2), steps.changed());
    return steps.changed();
  }

  bool Run(const Pass& pass, FunctionAnalyses& analyses) {
    if (context_.is_at_limit()) return false;
    context_.BeginPass(pass.name(), analyses.function().id());
    return Take(pass, pass.on_function, passes::FunctionSteps(context_, analyses));
  }

  bool Run(const Pass& pass) {
    bool changed = false;
    if (pass.on_module != nullptr) {
      context_.BeginPass(pass.name());
      changed = Take(pass, pass.on_module, passes::ModuleSteps(context_));
      if (changed) context_.InvalidateModule();
    } else {
      for (FunctionAnalyses& analyses : context_.MatrixFunctions()) changed |= Run(pass, analyses);
    }
    return changed;
  }

  // Front ends hide counters and addresses in variables and calls.
  bool RunForTuning(const Pass& pass) {
    // Bands of a grid in two dimensions need none of that.
    if (&pass == &kSwizzle && Run(pass)) return true;
    Run(kInlineAll);
    Run(kPromoteScalars);
    do {
      Run(kCleanUp);
    } while (Run(kPromoteScalars));
    // Widening moves the data too, and not only its addresses.
    if (&pass == &kWiden && Run(kPromoteAllScalars)) Run(kCleanUp);
    if (&pass == &kPrefetch) Run(kOpenContinueConstructs);
    if (!Run(pass)) return false;
    Run(kCleanUp);
    return true;
  }

  bool RunSeed() {
    Run(kPromoteQuietly);
    Run(kCleanUp);
    return Run(kSeed);
  }

  // After any change it starts over, so a pass runs only once all before it have nothing left to
  // do. That is how hoisting gets a load before unrolling copies it.
  void RunToFixedPoint(FunctionAnalyses& analyses) {
    for (const Pass* pass : kOpening) Run(*pass, analyses);
    for (int round = 0; round < kMaxRounds; ++round) {
      if (std::ranges::none_of(kRound, [&](const Pass* pass) { return Run(*pass, analyses); }))
        return;
      Run(kCleanUp, analyses);
    }
  }

  void RunOnFunctions() {
    std::uint32_t made_before = 0;
    do {
      made_before = context_.rewrites_made();
      for (FunctionAnalyses& analyses : context_.MatrixFunctions()) RunToFixedPoint(analyses);
    } while (std::ranges::any_of(kOnModuleLast, [&](const Pass* pass) { return Run(*pass); }) ||
             Run(kLocalize) ||
             (context_.rewrites_made() != made_before && SharpenEffects(context_)));
  }

  bool RunPipeline() {
    const std::uint32_t made = context_.rewrites_made();
    for (const Pass* pass : kOnModuleFirst) Run(*pass);
    RunOnFunctions();
    // A callee may lose what kept it from being inlined, such as the loop that it returned from.
    while (context_.rewrites_made() != made && Run(kInline)) {
      Run(kLocalize);
      RunOnFunctions();
    }
    // Whoever bisects must see the rewrites that only enable, too.
    return (context_.is_at_limit() && context_.rewrites_made() != made) || IsWorthKeeping();
  }

  bool IsWorthKeeping() {
    if (context_.CountOf(passes::Reason::kImproves) != 0) return true;
    if (context_.CountOf(passes::Reason::kEvident) == 0) return false;
    if (!context_.DriversSeeTheEvident()) return true;
    context_.BeginPass("pipeline");
    context_.Missed(kLeftToDriver, nullptr);
    return false;
  }

  Context& context_;
  PassLog log_;
};

// Matrices require the Vulkan memory model, but IREE declares GLSL450 all the same.
bool CanOptimize(Context& context) {
  const ir::Module& module = context.module();
  if (std::ranges::none_of(module.globals, &ir::Instruction::holds_matrix)) return false;
  const auto model = module.memory_model();
  if (model == spv::MemoryModel::Vulkan || model == spv::MemoryModel::GLSL450) return true;
  context.BeginPass("pipeline");
  context.Missed(kOtherMemoryModel, nullptr);
  return false;
}

}  // namespace

std::span<const PassInfo> Passes() {
  static constexpr auto kInfos = [] {
    std::array<PassInfo, kPasses.size() + 1> infos{{{kPipelineFlag, "The default pipeline"}}};
    std::ranges::transform(kPasses, infos.begin() + 1, &Pass::info);
    return infos;
  }();
  return kInfos;
}

bool IsOurs(std::string_view flag) { return flag == kPipelineFlag || FindPass(flag) != nullptr; }

bool IsForTuning(std::string_view flag) {
  return std::ranges::count(kForTuning, FindPass(flag)) != 0;
}

std::string ProblemWithValue(std::string_view flag) {
  const std::optional<std::uint32_t> value = ValueOfFlag(flag);
  if (!value) return "";
  const Pass& pass = *FindPass(flag);
  if (pass.value_name.empty()) return std::string(pass.info.flag) + " takes no value";
  if (*value != 0 && *value <= kLargestFlagValue) return "";
  return "in '" + std::string(flag) + "', " + std::string(pass.value_name) +
         " must be a whole number from 1 to " + std::to_string(kLargestFlagValue);
}

std::string UsageOf(std::string_view flag) {
  const Pass* pass = FindPass(flag);
  if (pass == nullptr || pass->value_name.empty()) return std::string(flag);
  return std::string(flag) + "[=" + std::string(pass->value_name) + "]";
}

bool RunPass(std::string_view flag, Context& context) {
  return (flag == kSpecializeFlag || CanOptimize(context)) && PassManager(context).RunFlag(flag);
}

std::vector<std::string> PipelineWithout(std::string_view omitted) {
  std::vector<const Pass*> order(kOnModuleFirst.begin(), kOnModuleFirst.end());
  const auto add = [&](auto first, auto last) { order.insert(order.end(), first, last); };
  const auto unroll = std::ranges::find(kRound, &kUnroll);
  for (const auto end : {unroll + 1, unroll}) {
    add(kOpening.begin(), kOpening.end());
    add(kRound.begin() + 1, end);  // The opening has promoted.
  }
  add(unroll + 1, kRound.end());
  add(kOnModuleLast.begin(), kOnModuleLast.end());
  order.insert(order.end(), {&kCleanUp, &kSeed});

  std::vector<std::string> flags;
  for (const Pass* pass : order) {
    if (pass->name() != omitted) flags.emplace_back(pass->info.flag);
  }
  return flags;
}

}  // namespace coopt
