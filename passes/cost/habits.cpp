#include "passes/cost/habits.hpp"

#include <ranges>

#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kPartsBarriers{"parts-barriers",
                                "it is legal, but the load would come between two barriers that "
                                "the target's compiler merges once it has unrolled the loop"};

}  // namespace

bool ReadsUnwrittenDescriptor(const FunctionAnalyses& analyses, const Access& load) {
  return ir::StorageOf(analyses.module().TypeOf(load.pointer)) ==
             spv::StorageClass::StorageBuffer &&
         analyses.effects().ReadsUnwrittenBinding(load);
}

bool PartsBarriers(Context& context, FunctionAnalyses& analyses, const Loop& loop,
                   const Instruction& load) {
  if (std::ranges::none_of(context.gpus(), &GpuModel::merges_barriers) ||
      analyses.events().FindBarrier(Scope::kWorkgroup, {{{loop.span.begin, load.position}}}) ==
          nullptr) {
    return false;
  }
  for (Instruction* earlier : std::views::reverse(loop.entry->instructions)) {
    const auto access = analysis::ViewAccess(analyses.module(), *earlier);
    if (access && analyses.effects().RootOf(*access).is_shared()) return false;
    if (earlier->Is(Op::OpControlBarrier)) {
      context.Missed(kPartsBarriers, &load, earlier);
      return true;
    }
  }
  return false;
}

}  // namespace coopt::passes
