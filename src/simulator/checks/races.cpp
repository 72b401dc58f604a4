// Data races, by the Vulkan memory model.
#include <algorithm>
#include <array>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "src/simulator/checks/checks.hpp"
#include "src/simulator/checks/handovers.hpp"
#include "src/simulator/checks/history.hpp"
#include "src/simulator/checks/report.hpp"

namespace coopt::simulator {
namespace {

class Races : public Observer {
 public:
  explicit Races(Machine& machine) : machine_(machine), memory_(machine.memory) {
    for (const Memory::Window& window : memory_.windows()) {
      may_change_.push_back(
          memory_.StorageOf(window.storage).kind != MemoryKind::kPushConstants &&
          std::ranges::any_of(memory_.windows(), [&](const Memory::Window& other) {
            return other.is_writable && other.storage == window.storage &&
                   reflect::Intersection({window.begin, window.size}, {other.begin, other.size})
                           .size != 0;
          }));
    }
  }

  bool Watches(const Step& step) const override { return step.kind == Step::kBarrier; }

  void BeginWorkgroup() override {
    ordering_.emplace(machine_.code.subgroups(), machine_.code.subgroup_size);
    handovers_.BeginWorkgroup(machine_.workgroup);
    pages_[static_cast<std::size_t>(MemoryKind::kShared)].clear();
  }

  void OnStep(const Turn& turn) override {
    const Step& step = turn.step;
    const bool arrives = !step.Is(Op::OpControlBarrierWaitINTEL);
    if (arrives) Release(turn, turn.active);
    if (step.is_control_barrier()) {
      const auto scope = static_cast<spv::Scope>(turn.Uniform(step[ir::kExecutionScope]));
      if (arrives) ordering_->Arrive(turn.subgroup, turn.active, scope);
      if (step.Is(Op::OpControlBarrierArriveINTEL) || scope == spv::Scope::Workgroup) return;
      ordering_->Depart(turn.subgroup, turn.active, scope);
    }
    Acquire(turn, turn.active);
  }

  void OnMeeting(std::span<const Arrival> arrivals) override {
    for (const auto& [turn, calls] : arrivals) {
      if (turn.step.kind != Step::kBarrier) continue;
      ordering_->Depart(turn.subgroup, turn.active, spv::Scope::Workgroup);
      Acquire(turn, turn.active);
    }
  }

  void OnAccess(const Access& access) override {
    if (access.kind == Access::kAtomic) return;
    const Turn& turn = access.turn;
    Use use = {{turn.active, turn.subgroup, access.matrix != nullptr},
               turn.step.index,
               access.writes,
               SharingOf(access)};
    if (access.matrix != nullptr && access.matrix->spans_workgroup)
      use.accessor.subgroup = Accessor::kWholeWorkgroup;
    verdict_.reset();
    for (const Piece& piece : access.pieces) {
      if (access.matrix == nullptr) use.accessor.lanes = Lanes::Only(piece.lane);
      Add(turn, piece, use);
    }
  }

  void OnAtomic(const Turn& turn, const Piece& word, bool writes) override {
    const Lanes self = Lanes::Only(word.lane);
    verdict_.reset();

    const std::uint64_t place =
        PlaceOf({memory_.StorageOf(word.address).identity, memory_.ByteOf(word.address)});
    const bool leaves_workgroup = SemanticsOf(turn).scope != spv::Scope::Workgroup &&
                                  memory_.StorageOf(word.address).kind == MemoryKind::kBuffer;
    Add(turn, word,
        {{self, turn.subgroup, false}, turn.step.index, writes, Use::kAtomic, leaves_workgroup});
    if (writes) {
      Release(turn, self);
      ordering_->Send(turn.InvocationOf(word.lane), place, !turn.step.Is(Op::OpAtomicStore));
      if (leaves_workgroup) handovers_.Send(place, !turn.step.Is(Op::OpAtomicStore));
    } else {
      ordering_->Receive(turn.InvocationOf(word.lane), place);
      if (leaves_workgroup) handovers_.Receive(place);
      Acquire(turn, self);
    }
  }

  void Finish(Outcome& outcome) override { outcome.workgroups_synchronize = has_handed_over_; }

 private:
  static constexpr std::uint64_t kPageWords = 128;
  using Page = std::array<std::vector<Touch>, kPageWords>;

  void Release(const Turn& turn, Lanes lanes) {
    handovers_.Release(SemanticsOf(turn), ordering_->now());
    ordering_->Release(turn.subgroup, lanes, SemanticsOf(turn));
  }

  void Acquire(const Turn& turn, Lanes lanes) {
    handovers_.Acquire(SemanticsOf(turn));
    ordering_->Acquire(turn.subgroup, lanes, SemanticsOf(turn));
  }

  Use::Sharing SharingOf(const Access& access) const {
    using Flag = spv::MemoryAccessMask;
    const auto has = [&](Flag any_of) {
      return (access.turn.step.MaskAt(access.memory_operands) &
              static_cast<std::uint32_t>(any_of)) != 0;
    };
    if (has(Flag::MakePointerAvailable | Flag::MakePointerVisible)) return Use::kCoherent;
    if (has(Flag::NonPrivatePointer)) return Use::kNonPrivate;
    return machine_.settings.implies_coherence || !machine_.code.has_vulkan_memory_model
               ? Use::kCoherent
               : Use::kPrivate;
  }

  void Add(const Turn& turn, const Piece& piece, const Use& use) {
    constexpr std::int64_t kWord = Memory::kWordBytes;
    const Memory::Window& window = memory_.WindowOf(piece.address);
    if (!use.writes && !may_change_[&window - memory_.windows().data()]) return;
    const Memory::Storage& storage = memory_.StorageOf(window.storage);
    const auto inside = [&](std::int64_t offset) {
      return static_cast<std::int64_t>(window.begin) +
             std::clamp<std::int64_t>(offset, 0, static_cast<std::int64_t>(window.size));
    };
    const std::int64_t begin = inside(piece.address.offset()),
                       end = inside(piece.address.offset() + piece.size);
    const Judge judge = [this](const Touch& earlier) { return Verdict(earlier); };
    later_ = {storage.kind, use};
    Page* page = nullptr;
    for (std::int64_t byte = begin; byte < end; byte = (byte / kWord + 1) * kWord) {
      const std::uint64_t word = byte / kWord;
      if (page == nullptr || word % kPageWords == 0)
        page = &pages_[static_cast<std::size_t>(storage.kind)]
                      [word / kPageWords << 24 | window.storage];
      const auto bytes = static_cast<std::uint8_t>(
          ((1U << std::min(end - byte, kWord)) - 1) << byte % kWord & 0xF);
      const std::optional<Race> race = Record(
          (*page)[word % kPageWords], {use, machine_.workgroup, ordering_->now(), bytes}, judge);
      if (!race) continue;
      Use earlier = race->earlier.use;
      // Of several invocations, name one that it does race with.
      if (const Lanes others = earlier.accessor.lanes - use.accessor.lanes; !others.empty())
        earlier.accessor.lanes = others;
      Report(turn, FaultKind::kDataRace, piece, word, earlier.step, [&] {
        return std::string(race->problem) + ": " + Describe(use.accessor) +
               (use.writes ? " writes" : " reads") + " byte " + std::to_string(byte) + " of " +
               storage.name + ", which " +
               (race->earlier.workgroup != machine_.workgroup ? "an earlier workgroup"
                                                              : Describe(earlier.accessor)) +
               (earlier.writes ? " wrote" : " read");
      });
    }
  }

  // The words of one access mostly have the same past.
  const char* Verdict(const Touch& earlier) {
    const Question question = {later_, earlier.use, earlier.workgroup, earlier.time};
    if (!verdict_ || verdict_->first != question) verdict_ = {question, Conflict(earlier)};
    return verdict_->second;
  }

  const char* Conflict(const Touch& first) {
    const Use &earlier = first.use, &later = later_.second;
    if (earlier.sharing == Use::kAtomic && later.sharing == Use::kAtomic &&
        (first.workgroup == machine_.workgroup || (earlier.is_device_wide && later.is_device_wide)))
      return nullptr;
    const bool is_private = earlier.sharing == Use::kPrivate || later.sharing == Use::kPrivate;
    if (first.workgroup != machine_.workgroup) {
      if (!handovers_.Covers(first.workgroup, first.time)) return "a data race between workgroups";
      has_handed_over_ = true;
      return is_private ? "a data race of a private access" : nullptr;
    }
    Accessor from = earlier.accessor;
    const bool is_whole = from.subgroup == Accessor::kWholeWorkgroup,
               is_near = from.subgroup == later.accessor.subgroup;
    // A workgroup may update a matrix in place, but another subgroup may come to read what one
    // wrote.
    if (is_near && from.is_matrix == later.accessor.is_matrix &&
        (!from.is_matrix || machine_.settings.matrices_keep_order) &&
        !(is_whole && earlier.writes)) {
      from.lanes -= later.accessor.lanes;
      if (from.lanes.empty()) return nullptr;
    }
    const auto reaches = [&](Ordering::Need need) {
      return ordering_->Reaches(later_.first, from, first.time, later.accessor, need);
    };
    if (!reaches(Ordering::kOrdered))
      return is_near && !is_whole ? "a data race in a subgroup" : "a data race between subgroups";
    if (is_private) return "a data race of a private access";
    if (!earlier.writes) return nullptr;
    const bool needs_availability = earlier.sharing == Use::kNonPrivate;
    if (needs_availability && !reaches(Ordering::kAvailable))
      return "a write is not made available";
    if (!later.writes && later.sharing == Use::kNonPrivate &&
        !reaches(needs_availability ? Ordering::kAvailableAndVisible : Ordering::kVisible)) {
      return "a write is not made visible";
    }
    return nullptr;
  }

  std::string Describe(const Accessor& who) const {
    if (who.subgroup == Accessor::kWholeWorkgroup) return "the workgroup";
    if (who.is_matrix) return "subgroup " + std::to_string(who.subgroup);
    return "invocation " +
           std::to_string(who.subgroup * machine_.code.subgroup_size + who.lanes.first());
  }

  using Later = std::pair<MemoryKind, Use>;
  using Question = std::tuple<Later, Use, std::uint32_t, Time>;

  Machine& machine_;
  const Memory& memory_;
  std::vector<bool> may_change_;  // By window. If not, its reads need not be remembered.
  std::optional<Ordering> ordering_;
  Handovers handovers_;
  bool has_handed_over_ = false;
  std::array<std::unordered_map<std::uint64_t, Page>, 3> pages_;  // By kind of memory.
  Later later_{};
  std::optional<std::pair<Question, const char*>> verdict_;
};

}  // namespace

std::unique_ptr<Observer> CheckRaces(Machine& machine) { return std::make_unique<Races>(machine); }

}  // namespace coopt::simulator
