// The alignment that Vulkan demands of matrix accesses, and that which an access promises.
#include <algorithm>
#include <bit>

#include "src/simulator/checks/checks.hpp"
#include "src/simulator/checks/report.hpp"

namespace coopt::simulator {
namespace {

class Alignment : public Observer {
 public:
  explicit Alignment(Machine& machine) : machine_(machine) {}

  void OnAccess(const Access& access) override {
    constexpr std::uint64_t kMostDemanded = 16;
    const Turn& turn = access.turn;
    if (access.kind == Access::kTensor)
      Require(access, turn.active.first(), kMostDemanded, "its pointer");
    if (access.kind == Access::kTile) {
      // VUID-RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986
      const std::uint64_t demanded =
          std::min<std::uint64_t>(kMostDemanded, 1ULL << std::countr_zero(access.pieces[0].size));
      Require(access, turn.active.first(), demanded, "its pointer");
      if (access.tile.pitch % static_cast<std::int64_t>(demanded) != 0) {
        Object(access, turn.active.first(), [&] {
          return "its stride of " + std::to_string(access.tile.pitch) +
                 " bytes is not aligned to " + std::to_string(demanded);
        });
      }
    }
    const std::uint32_t promised = turn.step.MaskAt(access.memory_operands + 1);
    if ((turn.step.MaskAt(access.memory_operands) &
         static_cast<std::uint32_t>(spv::MemoryAccessMask::Aligned)) == 0 ||
        promised == 0)
      return;
    for (const std::uint32_t lane : turn.active)
      Require(access, lane, promised, "despite its Aligned operand, its pointer");
  }

 private:
  void Require(const Access& access, std::uint32_t lane, std::uint64_t alignment,
               const char* subject) {
    const Address address = {access.turn.registers(access.pointer, lane).bits};
    const Memory::Storage& storage = machine_.memory.StorageOf(address);
    if (address.has_strayed() ||
        (storage.origin + machine_.memory.ByteOf(address)) % alignment == 0)
      return;
    Object(access, lane, [&] {
      return std::string(subject) + " to byte " + std::to_string(address.offset()) + " of " +
             storage.name + " is not aligned to " + std::to_string(alignment);
    });
  }

  void Object(const Access& access, std::uint32_t lane,
              const std::function<std::string()>& describe) {
    const Address address = {access.turn.registers(access.pointer, lane).bits};
    Report(access.turn, FaultKind::kMisaligned, {address, 0, lane}, machine_.memory.ByteOf(address),
           0, describe);
  }

  Machine& machine_;
};

}  // namespace

std::unique_ptr<Observer> CheckAlignment(Machine& machine) {
  return std::make_unique<Alignment>(machine);
}

}  // namespace coopt::simulator
