// A matrix store that puts two elements in one place. Which of them stays is anyone's guess.
#include <algorithm>
#include <vector>

#include "src/simulator/checks/checks.hpp"
#include "src/simulator/checks/report.hpp"

namespace coopt::simulator {
namespace {

class Overlap : public Observer {
 public:
  explicit Overlap(Machine& machine) : memory_(machine.memory) {}

  void OnAccess(const Access& access) override {
    if (access.matrix == nullptr || !access.writes) return;
    std::vector<Piece> pieces(access.pieces.begin(), access.pieces.end());
    std::ranges::sort(pieces, {}, [](const Piece& each) { return each.address.offset(); });
    for (std::size_t i = 1; i < pieces.size(); ++i) {
      const Piece& piece = pieces[i];
      if (pieces[i - 1].address.offset() + pieces[i - 1].size <= piece.address.offset() ||
          !memory_.WindowOf(piece.address).Holds(piece.address, 1))
        continue;
      const std::uint64_t byte = memory_.ByteOf(piece.address);
      Report(access.turn, FaultKind::kDataRace, piece, byte / Memory::kWordBytes, 0, [&] {
        return "a store races with itself: " + WhoDoesWhat(access, piece) +
               " two elements to byte " + std::to_string(byte) + " of " +
               memory_.StorageOf(piece.address).name;
      });
    }
  }

 private:
  const Memory& memory_;
};

}  // namespace

std::unique_ptr<Observer> CheckOverlap(Machine& machine) {
  return std::make_unique<Overlap>(machine);
}

}  // namespace coopt::simulator
