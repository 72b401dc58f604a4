// The memory that invocations share. It reports accesses that are out of bounds or that race.
#pragma once

#include <deque>

#include "src/simulator/faults.hpp"
#include "src/simulator/races.hpp"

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

class Memory {
 public:
  using StorageId = std::size_t;

  struct Window {
    StorageId storage = 0;
    std::uint64_t begin = 0;
    std::uint64_t size = 0;
    bool is_bound = false;          // To a descriptor, so that robustness applies.
    std::uint64_t descriptors = 1;  // In the array of windows that it starts.
  };

  Memory(const Code& code, const Settings& settings, FaultLog& faults);

  // `identity` is the same for the same memory in another form of the module.
  StorageId Allocate(MemoryKind kind, Bytes bytes, std::string name, std::uint64_t identity);
  Bytes& BytesOf(StorageId storage) { return storages_[storage].bytes; }
  Address Open(const Window& window);
  const Window& WindowOf(Address address) const;
  MemoryKind KindOf(Address address) const { return storages_[WindowOf(address).storage].kind; }
  // The same for every address of one byte.
  std::uint64_t Identify(Address address) const;

  // Shared memory starts unwritten, apart from what `zeroed` names.
  void BeginWorkgroup(std::string name, std::span<const StorageId> zeroed);
  std::uint32_t workgroup() const { return workgroup_; }
  const std::string& workgroup_name() const { return workgroup_name_; }
  Ordering& ordering() { return *ordering_; }

  Cell Read(Address address, std::uint32_t size, const Use& use);
  void Write(Address address, std::uint32_t size, Cell value, const Use& use);

  // Reports and returns the bytes that were last written with an undefined value.
  std::vector<reflect::ByteRange> FindUndefined(StorageId id);
  // By word. It may end before the storage does.
  std::vector<bool> FindWritten(StorageId id) const;
  std::unordered_set<std::uint64_t> TakeReads(MemoryKind kind) { return std::move(reads_[kind]); }

 private:
  static constexpr std::uint32_t kWordBytes = 4;
  static constexpr std::uint64_t kPageWords = 256;

  struct Word {
    std::vector<Touch> history;
    std::uint32_t undefined_by = Cell::kUnwritten;
    std::uint32_t undefined_store = 0;
    std::uint8_t undefined_bytes = 0;
    bool is_written = false;
  };
  struct Storage {
    MemoryKind kind;
    Bytes bytes;
    std::string name;
    std::uint64_t identity;
    bool starts_unwritten = false;
    std::vector<std::vector<Word>> pages;  // Each is empty until it is touched.
  };

  // Calls visit(word, mask of bytes) for each word, and returns the bytes, or null if they are not
  // there.
  template <typename Visit>
  std::uint8_t* Access(Address address, std::uint32_t size, const Use& use, Visit visit);
  static Word& WordAt(Storage& storage, std::uint64_t index);
  void CheckForRace(Storage& storage, std::uint64_t index, Word& word, Touch touch);
  void ReportOutOfBounds(Address address, std::uint32_t size, const Use& use, bool is_outside);
  std::string Describe(const Use& use) const;

  const Code& code_;
  const Settings& settings_;
  FaultLog& faults_;
  std::deque<Storage> storages_;
  std::vector<Window> windows_;
  std::optional<Ordering> ordering_;
  std::uint32_t workgroup_ = 0;
  std::string workgroup_name_;
  std::map<MemoryKind, std::unordered_set<std::uint64_t>> reads_;
};

}  // namespace coopt::simulator
