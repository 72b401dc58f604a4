#include "src/simulator/memory.hpp"

#include <algorithm>
#include <utility>

#include "src/simulator/known_bits.hpp"

namespace coopt::simulator {

Address Address::Plus(std::int64_t count, std::uint64_t size) const {
  const double far =
      static_cast<double>(offset()) + static_cast<double>(count) * static_cast<double>(size);
  if (far >= -kZero && far < kZero) return {bits + static_cast<std::uint64_t>(count) * size};
  return {bits | kStrayed | (2 * kZero - 1)};
}

Memory::Memory() { Open({Allocate({.name = "no buffer"})}); }

Memory::StorageId Memory::Allocate(Storage storage) {
  pages_.emplace_back(storage.size / kPageBytes + 1);
  storages_.push_back(std::move(storage));
  return storages_.size() - 1;
}

Address Memory::Open(const Window& window) {
  windows_.push_back(window);
  return Address::StartOf(windows_.size() - 1);
}

Memory::Page& Memory::Fetch(StorageId id, std::uint64_t index) {
  const Storage& storage = storages_[id];
  Page& page = *(pages_[id][index] = std::make_unique<Page>());
  if (storage.kind == MemoryKind::kBuffer) page.bytes.fill(reflect::kFiller);
  const reflect::ByteRange given = reflect::Intersection({index * kPageBytes, kPageBytes},
                                                         {storage.given_at, storage.given.size()});
  if (given.size != 0)
    std::copy_n(&storage.given[given.offset - storage.given_at], given.size,
                &page.bytes[given.offset % kPageBytes]);
  if (storage.starts_undefined) {
    page.shadow = std::make_unique<Shadow>();
    page.shadow->unknown.fill(0xFF);
  }
  return page;
}

std::optional<Cell> Memory::Read(Address address, std::uint32_t size) {
  const Window& window = WindowOf(address);
  if (!window.Holds(address, size)) return std::nullopt;
  Cell value;
  std::uint64_t unknown = 0;
  for (std::uint64_t byte = window.begin + address.offset(), shift = 0, end = byte + size;
       byte < end;) {
    const Page& page = PageAt(window.storage, byte);
    do {
      const std::uint64_t at = byte % kPageBytes;
      value.bits |= std::uint64_t{page.bytes[at]} << shift;
      if (page.shadow != nullptr && page.shadow->unknown[at] != 0) {
        unknown |= std::uint64_t{page.shadow->unknown[at]} << shift;
        value.undefined_by = page.shadow->blames[at / kWordBytes].undefined_by;
      }
      shift += 8;
      ++byte;
    } while (byte < end && byte % kPageBytes != 0);
  }
  return unknown == 0 ? value : WithUnknownBits(value.bits, unknown, value.undefined_by, 8 * size);
}

void Memory::Write(Address address, std::uint32_t size, Cell value, std::uint32_t step) {
  const Window& window = WindowOf(address);
  if (!window.Holds(address, size)) return;
  std::uint64_t unknown = value.is_defined() ? 0 : UnknownBitsOf(value, 8 * size);
  for (std::uint64_t byte = window.begin + address.offset(), end = byte + size; byte < end;
       ++byte, value.bits >>= 8, unknown >>= 8) {
    Page& page = PageAt(window.storage, byte);
    const std::uint64_t at = byte % kPageBytes;
    page.bytes[at] = static_cast<std::uint8_t>(value.bits);
    page.written[at] = true;
    if (unknown != 0 && page.shadow == nullptr) page.shadow = std::make_unique<Shadow>();
    if (page.shadow == nullptr) continue;
    page.shadow->unknown[at] = static_cast<std::uint8_t>(unknown);
    if (page.shadow->unknown[at] != 0)
      page.shadow->blames[at / kWordBytes] = {value.undefined_by, step};
  }
}

void Memory::Patch(StorageId id, std::uint64_t byte, Address value) {
  for (const std::uint64_t end = byte + sizeof(value); byte < end; ++byte, value.bits >>= 8) {
    PageAt(id, byte).bytes[byte % kPageBytes] = static_cast<std::uint8_t>(value.bits);
  }
}

void Memory::ResetSharedMemory() {
  for (StorageId id = 0; id < storages_.size(); ++id) {
    if (storages_[id].kind != MemoryKind::kShared) continue;
    for (std::unique_ptr<Page>& page : pages_[id]) page.reset();
  }
}

void Memory::Export(StorageId id, Outcome& outcome) const {
  const Storage& storage = storages_[id];
  Bytes& bytes = outcome.buffers.emplace_back(storage.given.begin(), storage.given.end());
  std::vector<UndefinedBytes>& undefined = outcome.undefined.emplace_back();
  std::vector<bool>& written = outcome.written.emplace_back(bytes.size());
  auto& in_margins = outcome.in_margins.emplace_back();
  for (std::uint64_t index = 0; index < pages_[id].size(); ++index) {
    const Page* page = pages_[id][index].get();
    for (std::uint64_t at = 0; page != nullptr && at < kPageBytes; ++at) {
      const std::uint64_t offset = index * kPageBytes + at - storage.given_at;
      if (offset >= bytes.size()) {
        if (page->bytes[at] != reflect::kFiller)
          in_margins[index * kPageBytes + at] = page->bytes[at];
        continue;
      }
      bytes[offset] = page->bytes[at];
      written[offset] = page->written[at];
      const std::uint8_t mask = page->shadow != nullptr ? page->shadow->unknown[at] : 0;
      if (mask == 0) continue;
      if (undefined.empty() || undefined.back().mask != mask ||
          undefined.back().offset + undefined.back().size != offset)
        undefined.push_back({offset, 0, mask});
      ++undefined.back().size;
    }
  }
}

}  // namespace coopt::simulator
