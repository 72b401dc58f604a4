#include "src/pipeline.hpp"

#include "passes/passes.hpp"
#include "src/ir/types.hpp"

namespace coopt {
namespace {

using passes::Context;
using passes::FunctionAnalyses;

struct Pass {
  PassInfo info;
  bool (*on_function)(Context&, FunctionAnalyses&) = nullptr;
  bool (*on_module)(Context&) = nullptr;

  std::string_view name() const { return info.flag.substr(kPipelineFlag.size() + 1); }
};

constexpr Pass kSpecialize{
    {"--coopt-specialize", "Fix the constants given by --spec, and nothing else"},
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

constexpr std::array kPasses = {&kSpecialize, &kInline,   &kLocalize,     &kPromote, &kReorder,
                                &kNumber,     &kCarry,    &kHoist,        &kUnroll,  &kSequences,
                                &kDeadStores, &kFastMath, &kUnreadShared, &kCleanUp};

constexpr passes::Reason kOtherMemoryModel{
    "memory-model", "the module is left alone: its memory model is neither Vulkan nor GLSL450"};

// Each round but the last makes a rewrite that cannot be undone, so this is only a backstop.
constexpr int kMaxRounds = 64;

bool Run(const Pass& pass, Context& context, FunctionAnalyses& analyses) {
  if (context.is_at_limit()) return false;
  context.BeginPass(pass.name(), analyses.function().id());
  return pass.on_function(context, analyses);
}

bool Run(const Pass& pass, Context& context) {
  if (pass.on_module != nullptr) {
    context.BeginPass(pass.name());
    const bool changed = pass.on_module(context);
    if (changed) context.InvalidateModule();
    return changed;
  }
  bool changed = false;
  for (FunctionAnalyses& analyses : context.MatrixFunctions())
    changed |= Run(pass, context, analyses);
  return changed;
}

// After any change it starts over, so a pass runs only once all before it have nothing left to do.
// That is how hoisting gets a load before unrolling copies it.
void RunToFixedPoint(Context& context, FunctionAnalyses& analyses) {
  constexpr std::array kOrder = {&kPromote, &kReorder,   &kNumber,     &kCarry,   &kHoist,
                                 &kUnroll,  &kSequences, &kDeadStores, &kFastMath};
  Run(kPromote, context, analyses);
  Run(kCleanUp, context, analyses);
  for (int round = 0; round < kMaxRounds; ++round) {
    if (std::ranges::none_of(kOrder,
                             [&](const Pass* pass) { return Run(*pass, context, analyses); }))
      return;
    Run(kCleanUp, context, analyses);
  }
}

// What was removed may have been the last write to a buffer, or the reason for some caution.
bool SharpenEffects(Context& context) {
  const analysis::Effects& module = context.effects().whole_module();
  const auto writes_less = [&](FunctionAnalyses& analyses) {
    return std::ranges::any_of(
        context.effects().Summary(analyses.function().id()).writes, [&](analysis::Root root) {
          return !analyses.events().Holds(analysis::MemoryEvents::kWrite, root);
        });
  };
  if (!module.publishes && !module.fence &&
      std::ranges::none_of(context.MatrixFunctions(), writes_less)) {
    return false;
  }
  context.InvalidateModule();
  return true;
}

void RunAllButInlining(Context& context) {
  Run(kLocalize, context);
  std::uint32_t made_before_round = 0;
  do {
    made_before_round = context.rewrites_made();
    for (FunctionAnalyses& analyses : context.MatrixFunctions()) RunToFixedPoint(context, analyses);
  } while (Run(kUnreadShared, context) || Run(kLocalize, context) ||
           (context.rewrites_made() != made_before_round && SharpenEffects(context)));
}

bool RunPipeline(Context& context) {
  const std::uint32_t improvements = context.improvements();
  const std::uint32_t made = context.rewrites_made();
  Run(kInline, context);
  // A callee may lose what kept it from being inlined, such as the loop that it returned from.
  do {
    RunAllButInlining(context);
  } while (context.rewrites_made() != made && Run(kInline, context));
  // Whoever bisects must see the rewrites that only enable, too.
  return context.improvements() != improvements ||
         (context.is_at_limit() && context.rewrites_made() != made);
}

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

bool RunPass(std::string_view flag, Context& context) {
  if (flag == kSpecialize.info.flag) return Run(kSpecialize, context);
  if (!CanOptimize(context)) return false;
  if (flag == kPipelineFlag) return RunPipeline(context);
  return Run(**std::ranges::find(kPasses, flag, [](const Pass* pass) { return pass->info.flag; }),
             context);
}

}  // namespace coopt
