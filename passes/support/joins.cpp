#include "passes/support/joins.hpp"

#include <ranges>
#include <utility>

#include "passes/support/tile_sources.hpp"

namespace coopt::passes {
namespace {

using analysis::Number;
using analysis::Region;

// Bounds on the search, for each load.
constexpr std::size_t kMaxHistory = 64;
constexpr int kMaxJoinDepth = 4;
constexpr int kMaxGuardDistance = 32;

constexpr Reason kNotOnEveryPath{
    "not-on-every-path",
    "an earlier access has this tile, but only on some of the paths to this load; load it above "
    "the branch, or put both under the same condition"};
constexpr Reason kJoinsApart{"divergent-join",
                             "earlier accesses have this tile, but it would need a phi where "
                             "invocations may arrive over different edges"};

// A condition by its value number, and how it came out.
using Fact = std::pair<Number, bool>;

void Append(const Region& part, Region& whole) {
  whole.spans.insert(whole.spans.end(), part.spans.begin(), part.spans.end());
  whole.truncated |= part.truncated;
}

void Coalesce(std::vector<analysis::Span>& spans) {
  std::ranges::sort(spans, {}, &analysis::Span::begin);
  std::vector<analysis::Span> runs;
  for (const analysis::Span span : spans) {
    if (!runs.empty() && span.begin <= runs.back().end) {
      runs.back().end = std::max(runs.back().end, span.end);
    } else {
      runs.push_back(span);
    }
  }
  spans = std::move(runs);
}

// Walks back from the load to the accesses and joins that may hold its value, and then forward to
// see which of the joins are supplied on every edge. Each is visited once.
class JoinSearch {
 public:
  JoinSearch(const Context& context, FunctionAnalyses& analyses, const Access& load,
             std::span<const Access> earlier)
      : context_(context),
        analyses_(analyses),
        module_(analyses.module()),
        cfg_(analyses.cfg()),
        load_(load),
        earlier_(earlier) {}

  JoinedSupply Run() && {
    const Holder* root = Reach(Point::Before(*load_.instruction), nullptr);
    if (root == nullptr || root->join == nullptr) return {.reason = &kNotOnEveryPath};
    // Later ones first, so that each has all of its ways to the load by the time it is checked.
    for (auto& [position, holder] : holders_) Check(holder);
    for (auto& [position, holder] : std::views::reverse(holders_)) {
      if (holder.join != nullptr && !holder.has_failed) Join(holder);
    }
    if (root->has_failed) return {.reason = root->reason, .conflict = root->conflict};
    return {SupplyOf(*root), std::move(joins_)};
  }

 private:
  // An access, or a join.
  struct Holder {
    const Access* access = nullptr;
    Block* join = nullptr;
    Region onward;  // All that may run between it and the load.
    const Holder* last_user = nullptr;
    int depth = 0;
    std::vector<const Holder*> incoming;  // For each predecessor; null where there is none.

    bool has_failed = false;
    const Reason* reason = &kNotOnEveryPath;
    analysis::MaybeConflict conflict;
  };

  // What has the value at `at`, which is the load or the end of an edge into the join `user`.
  const Holder* Reach(Point at, const Holder* user) {
    const Access* last = LastAccessBefore(cfg_, earlier_, at);
    if (last == nullptr) return nullptr;
    Block* join = JoinAfter(*last->instruction->block, *at.block);
    const Point from = join != nullptr ? Point::Start(*join) : Point::After(*last->instruction);
    Holder& holder = holders_[from.position];
    if (join == nullptr) holder.access = last;
    holder.join = join;
    if (user == nullptr && join == nullptr) return &holder;
    if (user != nullptr && std::exchange(holder.last_user, user) != user) {
      Append(user->onward, holder.onward);
      holder.depth = std::max(holder.depth, user->depth + 1);
    }
    Append(analyses_.paths().Between(from, at), holder.onward);
    return &holder;
  }

  // Where the path through `home` meets the others that lead to `block`: below their common
  // dominator. Null if there are no others.
  Block* JoinAfter(const Block& home, const Block& block) const {
    if (cfg_.Dominates(home, block)) return nullptr;
    Block* join = cfg_.blocks()[block.index];
    while (!cfg_.Dominates(*cfg_.Dominator(*join), home)) join = cfg_.Dominator(*join);
    return join;
  }

  void Check(Holder& holder) {
    Coalesce(holder.onward.spans);
    const Reason* reason = WhyNot(holder);
    if (holder.join != nullptr && holder.depth >= kMaxJoinDepth) {
      holder.conflict = {analysis::Conflict::Kind::kLimit};
    } else if (reason != nullptr) {
      holder.reason = reason;
    } else if (holder.join != nullptr) {
      holder.conflict = analyses_.interference().FromOtherArms(load_, *holder.join, holder.onward);
    } else {
      holder.conflict = analyses_.interference().Since(*holder.access, load_, holder.onward);
    }
    holder.has_failed = reason != nullptr || holder.conflict;
    if (holder.join == nullptr || holder.has_failed) return;
    for (const Block* from : cfg_.Predecessors(*holder.join)) {
      holder.incoming.push_back(Reach(Point::End(*from), &holder));
    }
  }

  const Reason* WhyNot(const Holder& holder) {
    if (holder.join == nullptr) return WhyNotSource(context_, analyses_, *holder.access, load_);
    if (cfg_.HeadedBy(*holder.join) != nullptr) return &kNotOnEveryPath;
    const Scope needed = analysis::MatrixScope(module_, module_.Def(load_.type));
    return analyses_.uniformity().OfJoin(*holder.join) < needed ? &kJoinsApart : nullptr;
  }

  void Join(Holder& holder) {
    const auto predecessors = cfg_.Predecessors(*holder.join);
    std::vector<Supply> supplies(predecessors.size());
    for (std::size_t i = 0; i < supplies.size(); ++i) {
      const Holder* incoming = holder.incoming[i];
      if (incoming != nullptr && !incoming->has_failed) {
        supplies[i] = SupplyOf(*incoming);
        continue;
      }
      if (incoming != nullptr)
        std::tie(holder.reason, holder.conflict) = std::tie(incoming->reason, incoming->conflict);
      if (!NeverLeadsTo(load_, *predecessors[i], *holder.join)) {
        holder.has_failed = true;
        return;
      }
    }
    holder.has_failed = std::ranges::all_of(supplies, &Supply::is_undefined);
    joins_[holder.join] = std::move(supplies);
  }

  static Supply SupplyOf(const Holder& holder) {
    if (holder.join != nullptr) return {.join = holder.join};
    return {holder.access->value, holder.access->instruction};
  }

  // The conditions that held on the way into `block`, from `top` on if that is given.
  std::vector<Fact> FactsAt(const Block* block, const Block* top) {
    std::vector<Fact> facts;
    for (int step = 0; block != nullptr && block != top && step < kMaxGuardDistance;
         ++step, block = cfg_.Dominator(*block)) {
      if (const auto edge = analysis::ConditionInto(cfg_, *block)) facts.push_back(FactOf(*edge));
    }
    return facts;
  }

  Fact FactOf(analysis::EdgeCondition edge) {
    while (module_.Def(edge.condition).Is(Op::OpLogicalNot)) {
      edge = {module_.Def(edge.condition)[ir::kSource], !edge.outcome};
    }
    return {analyses_.values().Of(edge.condition), edge.outcome};
  }

  // Whether whoever takes the edge fails one of the tests that guard the load.
  bool NeverLeadsTo(const Access& load, const Block& from, const Block& join) {
    std::vector<Fact> on_edge = FactsAt(&from, cfg_.Dominator(join));
    if (const auto edge = analysis::ConditionOnEdge(from, join)) on_edge.push_back(FactOf(*edge));
    return std::ranges::any_of(FactsAt(load.instruction->block, &join), [&](Fact guard) {
      return std::ranges::find(on_edge, Fact{guard.first, !guard.second}) != on_edge.end();
    });
  }

  const Context& context_;
  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const analysis::Cfg& cfg_;
  const Access& load_;
  std::span<const Access> earlier_;
  // By where they start to hold it. Checking one adds only those that come before it.
  std::map<std::uint32_t, Holder, std::greater<>> holders_;
  Joins joins_;
};

}  // namespace

JoinedSupply FindJoinedSupply(const Context& context, FunctionAnalyses& analyses,
                              const Access& load, std::span<const Access> earlier) {
  return JoinSearch(context, analyses, load, earlier).Run();
}

const Access* LastAccessBefore(const analysis::Cfg& cfg, std::span<const Access> earlier,
                               Point at) {
  const Access* last = nullptr;
  for (const Access& access : earlier.last(std::min(earlier.size(), kMaxHistory))) {
    const Instruction& instruction = *access.instruction;
    if (instruction.position >= at.position ||
        (last != nullptr && instruction.position < last->instruction->position)) {
      continue;
    }
    const analysis::Construct* around = cfg.ConstructOf(*instruction.block);
    const analysis::Construct* left = nullptr;
    for (; around != nullptr && !around->Contains(*at.block); around = around->parent)
      left = around;
    const Block& exit = left != nullptr ? *left->merge : *instruction.block;
    if (cfg.Dominates(exit, *at.block) || cfg.Dominates(*instruction.block, *at.block)) {
      last = &access;
    }
  }
  return last;
}

}  // namespace coopt::passes
