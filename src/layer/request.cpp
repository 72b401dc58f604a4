#include "src/layer/request.hpp"

#include "src/driver/hash.hpp"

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
  const auto& [name, vendor, model, driver] = device.gpu;
  for (const std::uint32_t number : {vendor, model, driver}) key += "/" + std::to_string(number);
  for (const std::string& flag : flags) key += "/" + flag;
  key += name + (in_bounds ? "+" : "-") + (dispatch_base ? "+" : "-") + ProgramsPart(*this);
  key.shrink_to_fit();
  return key;
}

std::string Request::Name() const { return FormatHash(Hash(ProgramsPart(*this))); }

}  // namespace coopt::layer
