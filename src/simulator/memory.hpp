// The memory that invocations share: its bytes, and which of their bits are undefined.
#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/simulator/code.hpp"

namespace coopt::simulator {

// A pointer's bits: the number of a window onto memory, and a signed byte offset in that. A pointer
// to registers is the number of a cell.
struct Address {
  static constexpr int kOffsetBits = 40;
  static constexpr std::int64_t kZero = std::int64_t{1} << (kOffsetBits - 1);
  // An index left its array on the way here.
  static constexpr std::uint64_t kStrayed = std::uint64_t{1} << 63;

  std::uint64_t bits;

  static Address StartOf(std::uint64_t window) { return {window << kOffsetBits | kZero}; }
  std::uint64_t window() const { return (bits & ~kStrayed) >> kOffsetBits; }
  std::int64_t offset() const { return static_cast<std::int64_t>(bits % (2 * kZero)) - kZero; }
  bool has_strayed() const { return (bits & kStrayed) != 0; }
  // It stays in its window, however far it goes.
  Address Plus(std::int64_t count, std::uint64_t size = 1) const;
};

enum class MemoryKind { kBuffer, kShared, kPushConstants };

class Memory {
 public:
  using StorageId = std::size_t;
  static constexpr std::uint32_t kWordBytes = 4;

  struct Storage {
    MemoryKind kind = MemoryKind::kBuffer;
    std::string name;
    std::uint64_t identity = 0;  // The same for the same memory in another form of the module.
    std::uint64_t size = 0;
    // What it starts with, from `given_at` on. The rest of a buffer is filler.
    std::span<const std::uint8_t> given;
    std::uint64_t given_at = 0;
    std::uint64_t origin = 0;  // Its first byte is aligned as this number is.
    bool starts_undefined = false;
  };

  struct Window {
    StorageId storage = 0;
    std::uint64_t begin = 0;
    std::uint64_t size = 0;
    bool is_bound = false;  // To a descriptor, so that robustness applies.
    bool is_writable = true;
    std::uint64_t descriptors = 1;  // In the array of windows that it starts.

    bool Holds(Address address, std::uint64_t bytes) const {
      return address.offset() >= 0 && static_cast<std::uint64_t>(address.offset()) + bytes <= size;
    }
  };

  // Which steps made an undefined value, and stored it.
  struct Blame {
    std::uint32_t undefined_by = Cell::kUnwritten;
    std::uint32_t store = 0;
  };

  Memory();

  StorageId Allocate(Storage storage);
  Address Open(const Window& window);
  const std::vector<Window>& windows() const { return windows_; }
  const Window& WindowOf(Address address) const {
    return windows_[address.window() < windows_.size() ? address.window() : 0];
  }
  const Storage& StorageOf(StorageId id) const { return storages_[id]; }
  const Storage& StorageOf(Address address) const { return storages_[WindowOf(address).storage]; }
  // From the start of its storage.
  std::uint64_t ByteOf(Address address) const { return WindowOf(address).begin + address.offset(); }

  // Empty outside the window, where a write does nothing.
  std::optional<Cell> Read(Address address, std::uint32_t size);
  void Write(Address address, std::uint32_t size, Cell value, std::uint32_t step);
  // Before the run: it does not count as written.
  void Patch(StorageId id, std::uint64_t byte, Address value);
  void ResetSharedMemory();

  // Appends a buffer's final state.
  void Export(StorageId id, Outcome& outcome) const;
  Blame BlameFor(StorageId id, std::uint64_t byte) const {
    return pages_[id][byte / kPageBytes]->shadow->blames[byte % kPageBytes / kWordBytes];
  }

 private:
  static constexpr std::uint64_t kPageBytes = 2048;

  struct Shadow {
    std::array<std::uint8_t, kPageBytes> unknown{};
    std::array<Blame, kPageBytes / kWordBytes> blames;
  };
  // A run pays for the pages that it touches.
  struct Page {
    std::array<std::uint8_t, kPageBytes> bytes{};
    std::bitset<kPageBytes> written;
    std::unique_ptr<Shadow> shadow;  // Null while all bits are defined.
  };

  Page& PageAt(StorageId id, std::uint64_t byte) {
    Page* page = pages_[id][byte / kPageBytes].get();
    return page != nullptr ? *page : Fetch(id, byte / kPageBytes);
  }
  Page& Fetch(StorageId id, std::uint64_t index);

  std::deque<Storage> storages_;
  std::vector<std::vector<std::unique_ptr<Page>>> pages_;  // By storage.
  std::vector<Window> windows_;
};

}  // namespace coopt::simulator
