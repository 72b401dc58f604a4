#include "tools/layer/request.hpp"

#include <cinttypes>
#include <cstdio>

namespace coopt::layer {
namespace {

std::string ProgramsPart(const Request& request) {
  std::string bytes = std::to_string(request.subgroup_size);
  for (const auto& [id, bits] : request.constants) {
    bytes += "," + std::to_string(id) + "=" + std::to_string(bits);
  }
  bytes += ";" + request.entry_point + '\0';
  return bytes.append(reinterpret_cast<const char*>(request.words.data()),
                      request.words.size_bytes());
}

}  // namespace

std::string Request::Key() const {
  std::string key = device.target.name + "/" + std::to_string(PlannedSubgroupSize());
  key += (in_bounds ? "+" : "-") + ProgramsPart(*this);
  key.shrink_to_fit();
  return key;
}

std::string Request::Name() const {
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  for (const char byte : ProgramsPart(*this)) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  }
  char digits[17];
  std::snprintf(digits, sizeof digits, "%016" PRIx64, hash);
  return digits;
}

}  // namespace coopt::layer
