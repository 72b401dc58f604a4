// What each access to memory costs.
#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "src/ir/constants.hpp"
#include "src/simulator/profile/padding.hpp"
#include "src/simulator/profile/profilers.hpp"
#include "src/simulator/profile/sectors.hpp"
#include "src/simulator/turn.hpp"

namespace coopt::simulator {
namespace {

// As the source has it: a block's member, or else the variable.
std::string ArrayNameOf(const Code& code, const Step& step, bool writes) {
  const ir::Module& module = code.module();
  const ir::Instruction* pointer =
      &module.Def((*step.source)[step.Is(Op::OpCopyMemory) && !writes ? std::size_t{ir::kCopySource}
                                                                      : ir::kPointer]);
  const ir::Instruction* chain = nullptr;
  while (pointer->Is(Op::OpAccessChain) || pointer->Is(Op::OpInBoundsAccessChain)) {
    chain = std::exchange(pointer, &module.Def((*pointer)[ir::kBase]));
  }
  std::string name = code.NameOf(pointer->result);
  const ir::Instruction& type = module.Def(pointer->type);
  if (chain == nullptr || chain->operands.size() <= ir::kFirstIndex || !type.Is(Op::OpTypePointer))
    return name;
  const auto member = ir::ConstantValue(module, (*chain)[ir::kFirstIndex]);
  for (const ir::Instruction* each : module.names) {
    if (each->Is(Op::OpMemberName) && (*each)[ir::kTarget] == type[ir::kPointee] &&
        member == (*each)[ir::kMember]) {
      return name + (name.empty() ? "" : ".") + each->Text(ir::kMemberName);
    }
  }
  return name;
}

class Accesses : public Observer {
 public:
  explicit Accesses(Machine& machine) : machine_(machine) {}

  void OnAccess(const Access& access) override {
    if (access.pointer.type->storage == spv::StorageClass::PushConstant || access.pieces.empty())
      return;
    const Step& step = access.turn.step;
    const Memory::StorageId storage = machine_.memory.WindowOf(access.pieces[0].address).storage;
    const bool is_shared = access.pointer.type->storage == spv::StorageClass::Workgroup;
    Tally& tally = tallies_[{is_shared ? storage : 0, step.index, access.writes}];
    if (tally.profile.runs++ == 0) Describe(access, tally.profile);
    if (const auto footprint = FootprintOf(access)) {
      tally.profile.conflicts += ConflictsOf(*footprint, step, machine_);
      tally.footprints.Add(*footprint);
    } else if (!is_shared) {
      tally.sectors.Add(access, machine_.memory);
    }
  }

  void EndWorkgroup() override {
    for (auto& [key, tally] : tallies_) tally.sectors.EndWorkgroup(machine_.code.subgroup_size);
  }

  void Finish(Outcome& outcome) override {
    std::map<Memory::StorageId, std::vector<SharedAccess>> arrays;
    for (auto& [key, tally] : tallies_) {
      const auto [storage, step, writes] = key;
      tally.sectors.Fill(tally.profile);
      if (tally.profile.is_shared)
        arrays[storage].push_back({machine_.code.steps[step], tally.footprints, tally.profile});
    }
    for (const auto& [storage, accesses] : arrays) SuggestPadding(accesses, machine_);
    for (auto& [key, tally] : tallies_)
      outcome.profile.accesses.push_back(std::move(tally.profile));
    std::ranges::stable_sort(outcome.profile.accesses, std::greater(), &AccessProfile::waste);
  }

 private:
  struct Tally {
    AccessProfile profile;
    SectorTally sectors;
    Footprints footprints;
  };

  void Describe(const Access& access, AccessProfile& profile) const {
    const Step& step = access.turn.step;
    profile.site = machine_.code.SiteOf(step);
    profile.array = ArrayNameOf(machine_.code, step, access.writes);
    if (profile.array.empty())
      profile.array = machine_.memory.StorageOf(access.pieces[0].address).name;
    profile.kind = access.kind == Access::kAtomic
                       ? "atomic"
                       : std::string(access.matrix != nullptr ? "matrix " : "") +
                             (access.writes ? "store" : "load");
    profile.is_shared = access.pointer.type->storage == spv::StorageClass::Workgroup;
    profile.has_known_banks = FootprintOf(access).has_value();
    for (const Piece& piece : access.pieces)
      profile.width += piece.lane == access.pieces[0].lane ? piece.size : 0;
  }

  const Machine& machine_;
  std::map<std::tuple<Memory::StorageId, std::uint32_t, bool>, Tally>
      tallies_;  // By shared array, step and direction.
};

}  // namespace

std::unique_ptr<Observer> ProfileAccesses(Machine& machine) {
  return std::make_unique<Accesses>(machine);
}

}  // namespace coopt::simulator
