// Unrolls the loops that stand between a matrix variable and its promotion, or between two loads of
// one tile. Each such goal gets all of its loops, or none.
//
//   for (i = 0; i < 2; ++i)         sums[0] += t
//     sums[i] += t                  sums[1] += t
//
// A dry run shows that constants end the loop, so the copies are its trips in their order. The
// unroller evaluates the same tests again, and gives up on the module if they disagree. Values that
// leave by several exits need a phi, which for a matrix takes a join that is uniform enough.

#include <set>

#include "passes/cost/code_size.hpp"
#include "passes/cost/habits.hpp"
#include "passes/passes.hpp"
#include "passes/support/fold.hpp"
#include "passes/unroll/loop_ends.hpp"
#include "passes/unroll/unroller.hpp"
#include "src/analysis/dry_run.hpp"
#include "src/analysis/local_variables.hpp"
#include "src/ir/constants.hpp"

namespace coopt::passes {
namespace {

using analysis::DryRun;
using analysis::LocalVariable;
using analysis::LoopShape;

constexpr Reason kForPromotion{
    "unrolled-for-promotion",
    "unrolled this loop, to make the indices into a matrix variable constant", Reason::kEnables};
constexpr Reason kForReuse{"unrolled-for-reuse", "unrolled this loop, which repeats a load",
                           Reason::kEnables};
constexpr Reason kDontUnroll{"dont-unroll", "the loop is marked DontUnroll"};
constexpr Reason kUnknownTrips{"unknown-trip-count",
                               "constants do not decide how often the loop runs"};
constexpr Reason kUnspecializedTrips{
    "unknown-trip-count",
    "how often the loop runs depends on specialization constants; fix them with --spec"};
constexpr Reason kGrowthLimit{"growth-limit",
                              "unrolling would pass the growth limit; --unroll-limit raises it"};
constexpr Reason kUnstructured{"no-structured-form",
                               "the unrolled loop would have no valid structured form"};

// Unrolling for reuse must save at least one in this many of a loop's loads.
constexpr std::uint64_t kLoadsPerSaving = 8;
// Bounds a search that only chooses the wording of a remark.
constexpr std::size_t kMaxValuesBehindTest = 256;

class Chooser {
 public:
  Chooser(Context& context, FunctionAnalyses& analyses, DryRun run)
      : context_(context),
        analyses_(analyses),
        module_(analyses.module()),
        cfg_(analyses.cfg()),
        run_(std::move(run)),
        compiled_sizes_(CompiledSizes(cfg_)),
        sizes_(compiled_sizes_) {
    // The driver would make these copies if we did not, so only our own work on them counts.
    for (const Loop* loop : cfg_.loops()) {
      if (HasLoopControl(*loop, spv::LoopControlMask::Unroll))
        sizes_[loop->index] = loop->span.size();
    }
  }

  void ForPromotion(const LocalVariable& variable) {
    const bool all_known = std::ranges::none_of(variable.dynamic_indices, [&](Id index) {
      const Instruction& definition = module_.Def(index);
      return definition.block == nullptr || run_.ever_unknown[definition.position];
    });
    const std::vector<const Loop*> loops = LoopsBehind(variable.dynamic_indices, {});
    if (AreAllUnrollable(loops, *variable.declaration) && all_known) {
      for (const Loop* loop : loops) indexing_.insert(loop->index);
      Choose(loops, kForPromotion, *variable.declaration);
    }
  }

  void ForReuse() {
    std::map<const Loop*, std::uint64_t> savings;
    std::vector<const DryRun::Repeat*> reusable;
    std::map<const Loop*, std::vector<SavingJudge::Saving>> by_rolled_loop;
    for (const DryRun::Repeat& repeat : run_.repeats) {
      if (!WouldBeReused(repeat)) continue;
      reusable.push_back(&repeat);
      by_rolled_loop[RolledLoopAround(repeat)].push_back({repeat.second, repeat.count});
      for (const Loop* loop : repeat.loops) savings[loop] += repeat.count;
    }
    SavingJudge judge(context_, analyses_);
    std::map<const Loop*, bool> is_enough;
    for (const DryRun::Repeat* repeat : reusable) {
      const auto [verdict, is_new] = is_enough.try_emplace(RolledLoopAround(*repeat));
      if (is_new) verdict->second = judge.IsEnough(verdict->first, by_rolled_loop[verdict->first]);
      if (!verdict->second) continue;
      const bool pays = std::ranges::all_of(repeat->loops, [&](const Loop* loop) {
        return savings[loop] * kLoadsPerSaving >= run_.loops[loop->index].loads;
      });
      if (!pays) continue;
      const std::vector<const Loop*> loops = LoopsBehind({}, repeat->loops);
      if (AreAllUnrollable(loops, *repeat->second)) Choose(loops, kForReuse, *repeat->second);
    }
  }

  bool GoesBeyondDrivers() const {
    return std::ranges::any_of(chosen_, [&](const auto& each) {
      return !WouldDriversUnroll(cfg_.constructs()[each.first]);
    });
  }

  const LoopsToUnroll& chosen() const { return chosen_; }
  std::uint64_t growth() const { return growth_; }

 private:
  // The dry run took one trip of it. Null for the function.
  const Loop* RolledLoopAround(const DryRun::Repeat& repeat) const {
    const Loop* loop = repeat.loops.front()->outer_loop;
    while (loop != nullptr && (run_.loops[loop->index].counted || !cfg_.IsReachable(*loop->latch)))
      loop = loop->outer_loop;
    return loop;
  }

  // `loops`, those whose counters `values` depend on, and those that decide when any of them ends.
  std::vector<const Loop*> LoopsBehind(std::vector<Id> values,
                                       const std::vector<const Loop*>& loops) {
    std::vector<const Loop*> found;
    const auto add = [&](const Loop* loop) {
      if (std::ranges::find(found, loop) != found.end()) return;
      found.push_back(loop);
      const DryRun::LoopFacts& facts = run_.loops[loop->index];
      if (facts.counted)
        values.insert(values.end(), facts.known_tests.begin(), facts.known_tests.end());
    };
    std::ranges::for_each(loops, add);
    for (std::set<Id> seen; !values.empty();) {
      const Instruction& value = module_.Def(values.back());
      values.pop_back();
      if (value.block == nullptr || value.Is(Op::OpLabel) || !seen.insert(value.result).second)
        continue;
      if (value.Is(Op::OpPhi)) {
        const Loop* loop = cfg_.HeadedBy(*value.block);
        if (loop == nullptr) continue;
        add(loop);
        if (!run_.loops[loop->index].counted) continue;
      }
      for (const ir::Operand& operand : value.operands) {
        if (operand.is_id) values.push_back(operand.word);
      }
    }
    return found;
  }

  bool WouldBeReused(const DryRun::Repeat& repeat) {
    const Access load = *analysis::ViewAccess(module_, *repeat.second);
    for (const Loop* loop : repeat.loops) {
      const bool holds_first = loop->Contains(*repeat.first);
      if (holds_first && !RunsEveryTrip(*repeat.first->block, *loop)) return false;
      if (analyses_.interference().Throughout(load, *loop)) return false;
    }
    const Loop& outermost = *repeat.loops.front();
    if (outermost.Contains(*repeat.first) && outermost.Contains(*repeat.second)) return true;
    const Point from = outermost.Contains(*repeat.first) ? Point::Start(*outermost.merge)
                                                         : Point::After(*repeat.first);
    const Point to = Point::Before(*repeat.second);
    return cfg_.Dominates(*from.block, *to.block) &&
           !analyses_.interference().Since(*analysis::ViewAccess(module_, *repeat.first), load,
                                           {{analyses_.paths().Hull(from, to)}});
  }

  // Looks through the loops in between, which are unrolled too.
  bool RunsEveryTrip(const Block& block, const Loop& loop) const {
    const Block* at = &block;
    for (const Loop* inner = cfg_.LoopOf(block); inner != &loop; inner = inner->outer_loop) {
      at = inner->header;
    }
    return cfg_.RunsEveryTrip(*at, loop);
  }

  bool AreAllUnrollable(const std::vector<const Loop*>& loops, const Instruction& goal) {
    for (const Loop* loop : loops) {
      const Reason* obstacle = ObstacleOf(*loop);
      if (obstacle == nullptr) continue;
      Decline(*obstacle, *loop, goal);
      return false;
    }
    return true;
  }

  void Decline(const Reason& reason, const Loop& loop, const Instruction& goal) {
    if (declined_.insert(loop.index).second) context_.Missed(reason, loop.header->merge(), &goal);
  }

  const Reason* ObstacleOf(const Loop& loop) {
    const DryRun::LoopFacts& facts = run_.loops[loop.index];
    if (chosen_.contains(loop.index)) return nullptr;
    if (HasLoopControl(loop, spv::LoopControlMask::DontUnroll)) return &kDontUnroll;
    if (facts.counted) return HasStructuredForm(loop, facts.shape) ? nullptr : &kUnstructured;
    if (facts.too_long) return &kGrowthLimit;
    const bool is_news = context_.options().remarks && !declined_.contains(loop.index);
    return is_news && DependsOnSpecialization(facts.shape) ? &kUnspecializedTrips : &kUnknownTrips;
  }

  bool DependsOnSpecialization(const LoopShape& shape) const {
    std::vector<Id> pending;
    pending.reserve(shape.tests.size());
    for (const LoopShape::Test& test : shape.tests) pending.push_back(test.condition());
    for (std::set<Id> seen; !pending.empty() && seen.size() < kMaxValuesBehindTest;) {
      const Instruction& value = module_.Def(pending.back());
      pending.pop_back();
      if (ir::IsSpecConstant(value)) return true;
      if (value.block == nullptr || !seen.insert(value.result).second) continue;
      for (const ir::Operand& operand : value.operands) {
        if (operand.is_id) pending.push_back(operand.word);
      }
    }
    return false;
  }

  bool HasStructuredForm(const Loop& loop, const LoopShape& shape) {
    if (cfg_.IsInContinueConstruct(*loop.entry) ||
        (loop.outer_loop != nullptr && loop.outer_loop->continue_target == loop.header) ||
        cfg_.MergedAt(*loop.continue_target) != nullptr || cfg_.HeadedBy(*loop.merge) != nullptr) {
      return false;
    }
    // From inside a switch, a `continue` could not leave the switch that stands for the trip.
    for (const Block* from : cfg_.Predecessors(*loop.continue_target)) {
      if (!shape.has_continue) break;
      for (auto* around = cfg_.ConstructOf(*from); around != &loop; around = around->parent) {
        if (around->header->terminator().Is(Op::OpSwitch)) return false;
      }
    }
    // With several exits, what outlives the loop becomes a phi.
    return shape.has_one_exit || std::ranges::all_of(Outliving(loop), [&](Id value) {
             const Instruction& type = module_.TypeOf(value);
             return ir::CanBePhi(type) && !ir::IsOnlyForStorage(module_, type) &&
                    (!ir::IsMatrix(type) || analyses_.uniformity().OfJoin(*loop.merge) >=
                                                analysis::MatrixScope(module_, type));
           });
  }

  const std::vector<Id>& Outliving(const Loop& loop) {
    if (!outliving_.empty()) return outliving_[loop.index];
    outliving_.resize(cfg_.constructs().size());
    for (const Instruction* user : cfg_.instructions()) {
      for (std::size_t i = 0; i < user->operands.size(); ++i) {
        if (!user->operands[i].is_id) continue;
        const Instruction& value = module_.Def((*user)[i]);
        if (value.block == nullptr || value.Is(Op::OpLabel)) continue;
        const Block& at = *module_.PlaceOfUse(*user, i).block;
        for (const Loop* left = cfg_.LoopOf(*value.block); left != nullptr && !left->Contains(at);
             left = left->outer_loop) {
          outliving_[left->index].push_back(value.result);
        }
      }
    }
    for (std::vector<Id>& values : outliving_) {
      std::ranges::sort(values);
      values.erase(std::unique(values.begin(), values.end()), values.end());
    }
    return outliving_[loop.index];
  }

  std::uint64_t Copies(const Loop& loop) const {
    // The last trip of most loops is only the test.
    return std::max(run_.loops[loop.index].trips - 1, 1U);
  }

  bool WouldDriversUnroll(const Loop& loop) const {
    const auto does_unasked = [&](const GpuModel& gpu) {
      return Copies(loop) <= gpu.unrolled_trips;
    };
    return HasLoopControl(loop, spv::LoopControlMask::Unroll) ||
           (indexing_.contains(loop.index) && std::ranges::all_of(context_.gpus(), does_unasked));
  }

  void Choose(std::vector<const Loop*> loops, const Reason& reason, const Instruction& goal) {
    std::erase_if(loops, [&](const Loop* loop) { return chosen_.contains(loop->index); });
    // Outer loops first, so that each inner one sees how often it is copied.
    std::ranges::sort(loops, {}, &Loop::index);
    std::map<std::uint32_t, std::uint64_t> added;  // To one trip of each loop around.
    const auto is_unrolled = [&](const Loop* loop) {
      return chosen_.contains(loop->index) || std::ranges::find(loops, loop) != loops.end();
    };
    std::uint64_t growth = growth_;
    for (const Loop* loop : loops) {
      std::uint64_t size = sizes_[loop->index];
      if (!HasLoopControl(*loop, spv::LoopControlMask::Unroll)) {
        size += GrowthFromMarkedLoops(analyses_, *loop, compiled_sizes_,
                                      context_.options().unroll_limit);
      }
      std::uint64_t extra = size * (Copies(*loop) - 1);
      for (const Loop* outer = loop->outer_loop; outer != nullptr; outer = outer->outer_loop) {
        added[outer->index] += extra;
        if (is_unrolled(outer)) extra = std::min(extra * Copies(*outer), std::uint64_t{1} << 40);
      }
      growth += extra;
      if (growth > context_.RoomToGrow(analyses_.function())) {
        Decline(kGrowthLimit, *loop, goal);
        return;
      }
    }

    if (loops.empty() || !context_.Permit(reason, loops.front()->header->merge(), &goal)) return;
    growth_ = growth;
    for (const auto& [index, extra] : added) sizes_[index] += extra;
    for (const Loop* loop : loops) {
      const DryRun::LoopFacts& facts = run_.loops[loop->index];
      chosen_[loop->index] = {facts.shape, facts.trips, Outliving(*loop)};

      if (loop != loops.front()) context_.Applied(reason, loop->header->merge(), &goal);
    }
  }

  Context& context_;
  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const analysis::Cfg& cfg_;
  DryRun run_;
  const std::vector<std::uint64_t> compiled_sizes_;
  std::vector<std::uint64_t> sizes_;  // Of one trip, with the chosen loops in it unrolled.
  std::vector<std::vector<Id>> outliving_;
  LoopsToUnroll chosen_;
  std::set<std::uint32_t> declined_;
  std::set<std::uint32_t> indexing_;  // Their counters index a matrix variable.
  std::uint64_t growth_ = 0;
};

// The matrix variables that only their indices keep from being promoted.
std::vector<LocalVariable> FindIndexedVariables(FunctionAnalyses& analyses) {
  const auto is_matrix_variable = [&](const Instruction* each) {
    return each->Is(Op::OpVariable) && ir::PointsToMatrix(analyses.module(), *each);
  };
  if (std::ranges::none_of(analyses.cfg().blocks()[0]->instructions, is_matrix_variable)) return {};
  std::vector<LocalVariable> variables = analyses.locals().variables;
  std::erase_if(variables, [](const LocalVariable& variable) {
    return !variable.holds_matrix || variable.dynamic_indices.empty();
  });
  return variables;
}

LoopsToUnroll ChooseLoops(Context& context, FunctionAnalyses& analyses) {
  const std::vector<LocalVariable> blocked = FindIndexedVariables(analyses);
  std::vector<Id> indices;
  for (const LocalVariable& variable : blocked) {
    indices.insert(indices.end(), variable.dynamic_indices.begin(), variable.dynamic_indices.end());
  }

  Chooser chooser(context, analyses, RunDry(analyses, indices, context.options().unroll_limit));
  // Reuse from trip to trip takes a further live tile, which such a target never grants.
  if (std::ranges::none_of(context.gpus(), &GpuModel::is_uncalibrated)) chooser.ForReuse();
  for (const LocalVariable& variable : blocked) chooser.ForPromotion(variable);
  if (chooser.GoesBeyondDrivers()) context.GoBeyondDrivers();
  context.Grow(analyses.function(), chooser.growth());
  return chooser.chosen();
}

}  // namespace

void Unroll(FunctionSteps& steps) {
  if (steps.analyses().cfg().loops().empty()) return;
  // What one loop ends with may decide the next, and takes no copies to find out.
  if (!FindIndexedVariables(steps.analyses()).empty()) FoldLoopEnds(steps);
  if (steps.Run(Step{"unroll", ChooseLoops, UnrollLoops})) FoldBranches(steps);
}

}  // namespace coopt::passes
