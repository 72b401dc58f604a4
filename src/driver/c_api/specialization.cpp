#include "src/driver/c_api/specialization.hpp"

#include <cstring>
#include <stdexcept>
#include <string>

#include "src/driver/spec_defaults.hpp"

namespace coopt {
namespace {

template <typename Integer>
Integer ReadUnaligned(const char* bytes) {
  Integer value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace

std::uint64_t ReadEntry(const coopt_specialization_entry& entry, const void* data,
                        std::size_t data_size) {
  const auto reject = [&](const std::string& why) {
    return std::invalid_argument("specialization constant " + std::to_string(entry.constant_id) +
                                 " " + why);
  };
  if (data == nullptr || entry.offset > data_size || entry.size > data_size - entry.offset) {
    throw reject("lies outside the data");
  }
  const char* bytes = static_cast<const char*>(data) + entry.offset;
  switch (entry.size) {
    case 1:
      return ReadUnaligned<std::uint8_t>(bytes);
    case 2:
      return ReadUnaligned<std::uint16_t>(bytes);
    case 4:
      return ReadUnaligned<std::uint32_t>(bytes);
    case 8:
      return ReadUnaligned<std::uint64_t>(bytes);
    default:
      throw reject("has " + std::to_string(entry.size) + " bytes, not 1, 2, 4 or 8");
  }
}

std::map<std::uint32_t, std::uint64_t> ReadPipelineConstants(
    const coopt_specialization_info& info, std::span<const std::uint32_t> module) {
  if (info.entry_count == 0) return {};
  if (info.entries == nullptr) throw std::invalid_argument("the specialization entries are null");
  const auto declared = SpecDefaults(module);
  std::map<std::uint32_t, std::uint64_t> constants;
  for (const coopt_specialization_entry& entry : std::span(info.entries, info.entry_count)) {
    if (!declared.contains(entry.constant_id)) continue;
    const std::uint64_t bits = ReadEntry(entry, info.data, info.data_size);
    if (constants.emplace(entry.constant_id, bits).first->second != bits) {
      throw std::invalid_argument("specialization constant " + std::to_string(entry.constant_id) +
                                  " has two values");
    }
  }
  return constants;
}

}  // namespace coopt
