#include "src/simulator/memory.hpp"

#include <algorithm>

namespace coopt::simulator {

using std::to_string;

Address Address::Plus(std::int64_t count, std::uint64_t size) const {
  const double far =
      static_cast<double>(offset()) + static_cast<double>(count) * static_cast<double>(size);
  if (far >= -kZero && far < kZero) return {bits + static_cast<std::uint64_t>(count) * size};
  return {bits | kStrayed | (2 * kZero - 1)};
}

Memory::Memory(const Code& code, const Settings& settings, FaultLog& faults)
    : code_(code), settings_(settings), faults_(faults) {
  Open({Allocate(MemoryKind::kBuffer, {}, "no buffer", 0)});
}

Memory::StorageId Memory::Allocate(MemoryKind kind, Bytes bytes, std::string name,
                                   std::uint64_t identity) {
  Storage& storage =
      storages_.emplace_back(Storage{kind, std::move(bytes), std::move(name), identity});
  storage.pages.resize(storage.bytes.size() / (kWordBytes * kPageWords) + 1);
  return storages_.size() - 1;
}

Address Memory::Open(const Window& window) {
  windows_.push_back(window);
  return Address::StartOf(windows_.size() - 1);
}

const Memory::Window& Memory::WindowOf(Address address) const {
  return windows_[address.window() < windows_.size() ? address.window() : 0];
}

std::uint64_t Memory::Identify(Address address) const {
  const Window& window = WindowOf(address);
  return PlaceOf({storages_[window.storage].identity, window.begin + address.offset()});
}

void Memory::BeginWorkgroup(std::string name, std::span<const StorageId> zeroed) {
  ++workgroup_;
  workgroup_name_ = std::move(name);
  ordering_.emplace(code_.subgroups(), code_.subgroup_size);
  for (Storage& storage : storages_) {
    if (storage.kind != MemoryKind::kShared) continue;
    std::ranges::fill(storage.bytes, 0);
    for (std::vector<Word>& page : storage.pages) page.clear();
    storage.starts_unwritten = true;
  }
  for (const StorageId id : zeroed) storages_[id].starts_unwritten = false;
}

Memory::Word& Memory::WordAt(Storage& storage, std::uint64_t index) {
  std::vector<Word>& page = storage.pages[index / kPageWords];
  if (page.empty()) {
    page.resize(kPageWords,
                {.undefined_bytes = static_cast<std::uint8_t>(storage.starts_unwritten ? 0xF : 0)});
  }
  return page[index % kPageWords];
}

template <typename Visit>
std::uint8_t* Memory::Access(Address address, std::uint32_t size, const Use& use, Visit visit) {
  const Window& window = WindowOf(address);
  const bool is_outside =
      address.offset() < 0 || static_cast<std::uint64_t>(address.offset()) + size > window.size;
  if (is_outside || address.has_strayed()) ReportOutOfBounds(address, size, use, is_outside);
  if (is_outside) return nullptr;
  Storage& storage = storages_[window.storage];
  const std::uint64_t begin = window.begin + address.offset();
  if (storage.kind == MemoryKind::kPushConstants) return &storage.bytes[begin];
  std::uint32_t mask = ((1U << size) - 1) << begin % kWordBytes;
  for (std::uint64_t index = begin / kWordBytes; mask != 0; ++index, mask >>= kWordBytes) {
    Word& word = WordAt(storage, index);
    const auto bytes = static_cast<std::uint8_t>(mask & 0xF);
    CheckForRace(storage, index, word, {use, workgroup_, ordering_->now(), bytes});
    visit(word, bytes);
  }
  return &storage.bytes[begin];
}

Cell Memory::Read(Address address, std::uint32_t size, const Use& use) {
  Cell value;
  const std::uint8_t* bytes = Access(address, size, use, [&](const Word& word, std::uint8_t mask) {
    if ((word.undefined_bytes & mask) != 0) value.undefined_by = word.undefined_by;
  });
  if (bytes != nullptr) value.bits = ReadBits(ir::IntegerType(8 * size, false), bytes);
  return value.LoadedBy(code_.steps[use.step]);
}

void Memory::Write(Address address, std::uint32_t size, Cell value, const Use& use) {
  std::uint8_t* bytes = Access(address, size, use, [&](Word& word, std::uint8_t mask) {
    word.is_written = true;
    word.undefined_bytes &= ~mask;
    if (value.is_defined()) return;
    word.undefined_bytes |= mask;
    word.undefined_by = value.undefined_by;
    word.undefined_store = use.step;
  });
  if (bytes != nullptr) WriteBits(ir::IntegerType(8 * size, false), value.bits, bytes);
}

void Memory::CheckForRace(Storage& storage, std::uint64_t index, Word& word, Touch touch) {
  Use& use = touch.use;
  if (use.sharing == Use::kPrivate &&
      (settings_.implies_coherence || !code_.has_vulkan_memory_model)) {
    use.sharing = Use::kCoherent;
  }
  if (settings_.lists_reads && !use.writes) {
    reads_[storage.kind].insert(PlaceOf({storage.identity, index, use.accessor.subgroup}));
  }
  const std::optional<Race> race = Record(word.history, touch, storage.kind, *ordering_,
                                          {settings_.matrices_keep_order, code_.has_atomics});
  if (!race) return;
  Use earlier = race->earlier.use;
  // Of several invocations, name one that it does race with.
  if (const Lanes others = earlier.accessor.lanes - use.accessor.lanes; !others.empty())
    earlier.accessor.lanes = others;
  faults_.Add(FaultKind::kDataRace, use.step, earlier.step, PlaceOf({storage.identity, index}),
              [&] {
                return std::string(race->problem) + ": " + Describe(use) +
                       (use.writes ? " writes" : " reads") + " byte " +
                       to_string(index * kWordBytes + std::countr_zero(touch.bytes)) + " of " +
                       storage.name + ", which " +
                       (race->earlier.workgroup != workgroup_ ? "an earlier workgroup"
                                                              : Describe(earlier)) +
                       (earlier.writes ? " wrote" : " read") + ", in workgroup " + workgroup_name_;
              });
}

void Memory::ReportOutOfBounds(Address address, std::uint32_t size, const Use& use,
                               bool is_outside) {
  const Window& window = WindowOf(address);
  if (window.is_bound &&
      (use.accessor.is_matrix ? settings_.robust_matrices : settings_.robust_buffers)) {
    return;
  }
  const Storage& storage = storages_[window.storage];
  const std::uint64_t word = (window.begin + address.offset()) / kWordBytes;
  faults_.Add(
      FaultKind::kOutOfBounds, use.step, 0, PlaceOf({storage.identity, word, use.writes}), [&] {
        const std::string access =
            Describe(use) + (use.writes ? " writes " : " reads ") + to_string(size) + " bytes ";
        if (window.storage == 0)
          return access + "through a pointer to no buffer, in workgroup " + workgroup_name_;
        return access + "at " + to_string(address.offset()) + " of " + storage.name +
               (is_outside ? ", which has " + to_string(window.size)
                           : ", by an index beyond its array") +
               ", in workgroup " + workgroup_name_;
      });
}

std::string Memory::Describe(const Use& use) const {
  const Accessor& who = use.accessor;
  if (who.is_matrix) return "subgroup " + to_string(who.subgroup);
  return "invocation " + to_string(who.subgroup * code_.subgroup_size + who.lanes.first());
}

std::vector<bool> Memory::FindWritten(StorageId id) const {
  const Storage& storage = storages_[id];
  std::vector<bool> written(storage.pages.size() * kPageWords);
  for (std::uint64_t page = 0; page < storage.pages.size(); ++page) {
    for (std::uint64_t index = page * kPageWords; const Word& word : storage.pages[page])
      written[index++] = word.is_written;
  }
  return written;
}

std::vector<reflect::ByteRange> Memory::FindUndefined(StorageId id) {
  const Storage& storage = storages_[id];
  std::vector<reflect::ByteRange> ranges;
  for (std::uint64_t page = 0; page < storage.pages.size(); ++page) {
    for (std::uint64_t index = page * kPageWords; const Word& word : storage.pages[page]) {
      for (std::uint32_t i = 0; i < kWordBytes; ++i) {
        if ((word.undefined_bytes >> i & 1) == 0) continue;
        const std::uint64_t byte = index * kWordBytes + i;
        if (ranges.empty() || ranges.back().offset + ranges.back().size != byte)
          ranges.push_back({byte});
        ++ranges.back().size;
        faults_.AddUndefined(
            word.undefined_by, word.undefined_store, PlaceOf({storage.identity, index}),
            [&] { return "reaches byte " + to_string(byte) + " of " + storage.name; });
      }
      ++index;
    }
  }
  return ranges;
}

}  // namespace coopt::simulator
