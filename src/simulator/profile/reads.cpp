// Which subgroup read which word.
#include <unordered_set>
#include <utility>

#include "src/simulator/profile/profilers.hpp"
#include "src/simulator/turn.hpp"

namespace coopt::simulator {
namespace {

class Reads : public Observer {
 public:
  explicit Reads(Machine& machine) : memory_(machine.memory) {}

  void OnAccess(const Access& access) override {
    if (access.writes && (access.kind != Access::kAtomic || access.turn.step.Is(Op::OpAtomicStore)))
      return;
    for (const Piece& piece : access.pieces) {
      const Memory::Storage& storage = memory_.StorageOf(piece.address);
      if (storage.kind == MemoryKind::kPushConstants ||
          !memory_.WindowOf(piece.address).Holds(piece.address, piece.size))
        continue;
      const std::uint64_t first = memory_.ByteOf(piece.address);
      for (std::uint64_t word = first / Memory::kWordBytes;
           word * Memory::kWordBytes < first + piece.size; ++word) {
        (storage.kind == MemoryKind::kShared ? shared_ : buffers_)
            .insert(PlaceOf({storage.identity, word, access.turn.subgroup}));
      }
    }
  }

  void Finish(Outcome& outcome) override {
    outcome.buffer_reads = std::move(buffers_);
    outcome.shared_reads = std::move(shared_);
  }

 private:
  const Memory& memory_;
  std::unordered_set<std::uint64_t> buffers_, shared_;
};

}  // namespace

std::unique_ptr<Observer> ListReads(Machine& machine) { return std::make_unique<Reads>(machine); }

}  // namespace coopt::simulator
