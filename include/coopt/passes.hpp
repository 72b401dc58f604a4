// Our passes as passes of a spvtools::Optimizer, in any order with its own:
//
//   optimizer.RegisterPass(spvtools::CreateInlineExhaustivePass())
//       .RegisterPass(coopt::CreatePromotePass())
//       .RegisterPass(coopt::CreateNumberPass({.assume_in_bounds = true}));
//
// Link coopt::binding, which is built when SPIRV-Tools' source tree is at hand.
#pragma once

#include <functional>
#include <spirv-tools/optimizer.hpp>
#include <string_view>

#include "coopt/options.hpp"
#include "coopt/result.hpp"

namespace coopt {

// Gets a pass's remarks and statistics after it has run.
using PassObserver = std::function<void(const Result&)>;

// Called like a function. The Optimizer is in charge of order and validation, so the options
// `passes`, `validate`, `validator` and `target_env` have no effect. A failure goes to the
// Optimizer's message consumer and fails its Run().
struct PassFactory {
  std::string_view flag;  // One of Passes().

  spvtools::Optimizer::PassToken operator()(Options options = {}, PassObserver observer = {}) const;
};

inline constexpr PassFactory CreatePipelinePass{"--coopt"};
inline constexpr PassFactory CreateSpecializePass{"--coopt-specialize"};
inline constexpr PassFactory CreatePromotePass{"--coopt-promote"};
inline constexpr PassFactory CreateUnrollPass{"--coopt-unroll"};
inline constexpr PassFactory CreateNumberPass{"--coopt-number"};
inline constexpr PassFactory CreateInlinePass{"--coopt-inline"};
inline constexpr PassFactory CreateLocalizePass{"--coopt-localize"};
inline constexpr PassFactory CreateReorderPass{"--coopt-reorder"};
inline constexpr PassFactory CreateCarryPass{"--coopt-carry"};
inline constexpr PassFactory CreateHoistPass{"--coopt-hoist"};
inline constexpr PassFactory CreateSequencesPass{"--coopt-sequences"};
inline constexpr PassFactory CreateDeadStoresPass{"--coopt-dead-stores"};
inline constexpr PassFactory CreateFastMathPass{"--coopt-fast-math"};
inline constexpr PassFactory CreateUnreadSharedPass{"--coopt-unread-shared"};
inline constexpr PassFactory CreateCleanupPass{"--coopt-cleanup"};
inline constexpr PassFactory CreateSeedPass{"--coopt-seed"};

// These are not in the pipeline, since each wins on some GPUs and loses on others. To give one a
// value: PassFactory{"--coopt-pad=16"}().
inline constexpr PassFactory CreateWidenPass{"--coopt-widen"};
inline constexpr PassFactory CreatePadPass{"--coopt-pad"};
// Not for a pipeline that vkCmdDispatchBase may give a base.
inline constexpr PassFactory CreateSwizzlePass{"--coopt-swizzle"};
inline constexpr PassFactory CreatePrefetchPass{"--coopt-prefetch"};
inline constexpr PassFactory CreateHintUnrollPass{"--coopt-hint-unroll"};
inline constexpr PassFactory CreateHintDontUnrollPass{"--coopt-hint-dont-unroll"};

}  // namespace coopt
