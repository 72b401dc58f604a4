#include "passes/tuning/widen/redealing.hpp"

#include "passes/tuning/widen/wide_view.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

using analysis::MemoryEvents;

constexpr Reason kStoredTwice{
    "may-be-stored-twice",
    "it is not widened: two trips or invocations may store to one place, or more than constants, "
    "the trip and the local id set the places apart"};
constexpr Reason kUsedInPhase{
    "used-before-barrier",
    "it is not widened: what it stores may be read or written again, with no workgroup barrier "
    "between; an invocation could count on having stored it itself"};
constexpr Reason kSourceWritten{
    "may-change",
    "it is not widened: the module writes a binding that the loop loads, the load is coherent, or "
    "its memory may be written earlier or before the next barrier"};

// Where a store goes in its variable: what the whole workgroup adds to each index, and the rest of
// each for one element.
struct Destination {
  Id variable = 0;
  std::vector<std::map<std::vector<analysis::Number>, std::uint32_t>> common;
  std::vector<const Table*> own;
};

std::optional<Destination> DestinationOf(FunctionAnalyses& analyses, const Elements& elements,
                                         const Access& store) {
  static const Table none = {0};
  const auto path = PathOf(analyses.module(), store.pointer);
  if (!path || elements.Of(store.pointer).kind != Variation::kPerElement) return std::nullopt;
  Destination destination = {path->variable->result};
  for (const Id index : path->indices) {
    const Variation* variation = elements.Find(index);
    if (variation == nullptr || !variation->sum) return std::nullopt;
    auto& common = destination.common.emplace_back();
    destination.own.push_back(&none);
    for (const auto& [factors, table] : *variation->sum) {
      std::vector<analysis::Number> numbers;
      for (const Id factor : factors) {
        if (elements.Of(factor).kind != Variation::kUniform || table.size() != 1)
          return std::nullopt;
        numbers.push_back(analyses.values().Of(factor));
      }
      std::ranges::sort(numbers);
      if (factors.empty()) {
        destination.own.back() = &table;
      } else {
        common[numbers] += table[0];
      }
    }
  }
  return destination;
}

// One element may store to a place twice, as in the arms of an `if`: its stores keep their order.
const Instruction* FindStoreOverOthers(FunctionAnalyses& analyses, const Elements& elements,
                                       std::span<const Access> stores) {
  struct Stored {
    Destination first;
    std::vector<std::pair<std::array<std::uint32_t, 4>, std::uint32_t>>
        places;  // With their elements.
    const Instruction* store = nullptr;
  };
  std::map<analysis::Root, Stored> by_root;
  for (const Access& store : stores) {
    const auto destination = DestinationOf(analyses, elements, store);
    if (!destination || destination->own.size() > 4) return store.instruction;
    Stored& stored = by_root[analyses.effects().RootOf(store)];
    if (stored.store == nullptr) stored.first = *destination;
    stored.store = store.instruction;
    if (destination->variable != stored.first.variable ||
        destination->common != stored.first.common)
      return store.instruction;
    for (std::uint32_t element = 0; element < elements.grid().count; ++element) {
      auto& [place, owner] = stored.places.emplace_back();
      for (std::size_t i = 0; i < destination->own.size(); ++i)
        place[i] = EntryOf(*destination->own[i], element);
      owner = element;
    }
  }
  for (auto& [root, stored] : by_root) {
    std::ranges::sort(stored.places);
    const auto collide = [](const auto& a, const auto& b) {
      return a.first == b.first && a.second != b.second;
    };
    if (std::ranges::adjacent_find(stored.places, collide) != stored.places.end())
      return stored.store;
  }
  return nullptr;
}

// Whether both are plain accesses to one array, whose first indices lie in ranges apart.
bool AreApart(FunctionAnalyses& analyses, const Access& mine, Instruction& instruction) {
  const auto other = analysis::ViewAccess(analyses.module(), instruction);
  if (!other || other->form != Access::Form::kPlain) return false;
  const auto a = PathOf(analyses.module(), mine.pointer),
             b = PathOf(analyses.module(), other->pointer);
  if (!a || !b || a->variable != b->variable || a->indices.empty() || b->indices.empty())
    return false;
  const auto range_of = [&](const ElementPath& path, const Access& access) {
    const bool is_word = ir::IntegerWidth(analyses.module().TypeOf(path.indices[0])) == 32;
    return is_word ? analyses.ranges().Of(analyses.values().Of(path.indices[0]),
                                          *access.instruction->block)
                   : analysis::Range();
  };
  const analysis::Range first = range_of(*a, mine), second = range_of(*b, *other);
  return first.high < second.low || second.high < first.low;
}

const Instruction* FindOverlap(FunctionAnalyses& analyses, const Access& access,
                               MemoryEvents::Kind kind, std::span<const analysis::Span> spans) {
  return analyses.events().Find(
      kind, analyses.effects().RootOf(access), spans,
      [&](Instruction& other) { return !AreApart(analyses, access, other); });
}

// `phase` includes the loop. A barrier need not order buffers, and then only an invocation's own
// earlier writes are sure to show in its loads. So for a buffer, any earlier write counts.
analysis::MaybeConflict FindWriteOfSource(FunctionAnalyses& analyses, const Loop& loop,
                                          const Access& load, std::vector<analysis::Span> phase) {
  using Kind = analysis::Conflict::Kind;
  const analysis::ModuleEffects& effects = analyses.effects();
  if (effects.ReadsFixedMemory(load)) return std::nullopt;
  if (effects.RootOf(load).space == analysis::Space::kBuffer) {
    if (effects.MaySeeOutsiders(load)) return analysis::Conflict{Kind::kFence};
    const analysis::Region earlier = analyses.paths().Before(Point::End(*loop.entry), {});
    if (earlier.truncated) return analysis::Conflict{Kind::kLimit};
    // A later write to the very binding is likely to be of what the invocation has loaded.
    if (!effects.ReadsUnwrittenBinding(load)) return analysis::Conflict{Kind::kWrite};
    phase.insert(phase.end(), earlier.spans.begin(), earlier.spans.end());
  }
  return analyses.interference().FindAnyWrite(load, phase);
}

}  // namespace

// Barriers count as proof of that elsewhere. But kernels do let invocations return early, and work,
// and here the others would stand in for them.
bool IsEnteredByAll(FunctionAnalyses& analyses, const Loop& loop) {
  const analysis::Cfg& cfg = analyses.cfg();
  const analysis::Uniformity& uniformity = analyses.uniformity();
  if (!analyses.module().IsEntryPoint(analyses.function()) ||
      uniformity.OfExit(*loop.entry) != Scope::kWorkgroup)
    return false;
  const Loop* outermost = &loop;
  while (outermost->outer_loop != nullptr) outermost = outermost->outer_loop;
  const auto decides_alike = [&](const Block* block) {
    return cfg.Successors(*block).size() < 2 ||
           uniformity.OfValue(block->terminator()[ir::kCondition]) == Scope::kWorkgroup;
  };
  // A branch may part them within a construct that only its merge leaves, and that lacks the loop.
  return std::ranges::all_of(cfg.blocks().first(outermost->merge->index), [&](const Block* block) {
    const analysis::Construct* around = cfg.ConstructOf(*block);
    while (around != nullptr && around->escapes) around = around->parent;
    return decides_alike(block) || loop.Contains(*block) ||
           (around != nullptr && !around->Contains(*loop.header));
  });
}

bool CanRedeal(Context& context, FunctionAnalyses& analyses, const Loop& loop,
               const Elements& elements, std::span<const Access> stores) {
  const Instruction* site = loop.header->merge();
  if (const Instruction* store = FindStoreOverOthers(analyses, elements, stores)) {
    context.Missed(kStoredTwice, site, store);
    return false;
  }
  analysis::Region phase = analyses.interference().PhaseAround(loop);
  if (phase.truncated) {
    context.Missed({analysis::Conflict::Kind::kLimit}, *site);
    return false;
  }
  for (const Access& store : stores) {
    for (const MemoryEvents::Kind kind : {MemoryEvents::kRead, MemoryEvents::kWrite}) {
      const Instruction* other = FindOverlap(analyses, store, kind, phase.spans);
      if (other == nullptr) continue;
      context.Missed(kUsedInPhase, store.instruction, other);
      return false;
    }
  }
  phase.spans.push_back(loop.span);
  for (const Instruction* each : elements.code()) {
    if (!each->Is(Op::OpLoad)) continue;
    const Access load =
        *analysis::ViewAccess(analyses.module(), analyses.module().Def(each->result));
    if (const auto conflict = FindWriteOfSource(analyses, loop, load, phase.spans)) {
      context.Missed(*conflict, *each, &kSourceWritten);
      return false;
    }
  }
  return true;
}

}  // namespace coopt::passes
