#include "src/analysis/address_calls.hpp"

#include "src/analysis/opcodes.hpp"
#include "src/ir/small_vector.hpp"

namespace coopt::analysis {
namespace {

// Real addresses are made from a few dozen values.
constexpr std::size_t kMaxSliceSteps = 1024;

using StoresByVariable = std::unordered_map<Id, ir::SmallVector<const Instruction*, 2>>;

// What a load's address is made from.
struct Slice {
  const Instruction* load;
  std::vector<const Instruction*> calls;
};

Slice SliceOf(const ir::Module& module, const Instruction& load, const StoresByVariable& stores) {
  Slice slice{&load, {}};
  std::set<Id> seen;
  std::size_t steps = 0;
  for (std::vector<Id> pending = {load.result}; !pending.empty() && ++steps < kMaxSliceSteps;) {
    const Instruction& value = module.Def(pending.back());
    pending.pop_back();
    if (value.block == nullptr || !seen.insert(value.result).second) continue;
    if (value.Is(Op::OpFunctionCall)) slice.calls.push_back(&value);
    for (const ir::Operand& operand : value.operands) {
      if (operand.is_id) pending.push_back(operand.word);
    }
    const auto found = stores.find(value.result);
    if (found == stores.end()) continue;
    for (const Instruction* store : found->second) {
      if (++steps >= kMaxSliceSteps) break;
      pending.push_back((*store)[ir::kStored]);
    }
  }
  return slice;
}

}  // namespace

std::set<const Instruction*> FindCallsThatHideAddresses(const ir::Module& module, const Cfg& cfg) {
  StoresByVariable stores;
  for (const Instruction* store : cfg.instructions()) {
    if (store->Is(Op::OpStore))
      stores[OriginOf(module, (*store)[ir::kPointer]).result].push_back(store);
  }
  std::vector<Slice> slices;
  std::unordered_map<Id, std::set<const Instruction*>> loads_by_callee;
  for (const Instruction* load : cfg.instructions()) {
    if (!load->Is(Op::OpCooperativeMatrixLoadKHR)) continue;
    for (const Instruction* call : slices.emplace_back(SliceOf(module, *load, stores)).calls) {
      loads_by_callee[(*call)[ir::kCallee]].insert(load);
    }
  }

  std::set<const Instruction*> calls;
  for (const Slice& slice : slices) {
    const auto serves_another = [&](const Instruction* call) {
      return loads_by_callee[(*call)[ir::kCallee]].size() > 1;
    };
    if (cfg.LoopOf(*slice.load->block) != nullptr ||
        std::ranges::any_of(slice.calls, serves_another)) {
      calls.insert(slice.calls.begin(), slice.calls.end());
    }
  }
  return calls;
}

}  // namespace coopt::analysis
