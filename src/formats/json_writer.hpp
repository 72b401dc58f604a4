#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace coopt::formats {

using Json = nlohmann::ordered_json;

// An indent of -1 gives one line. Escaping all but ASCII keeps control characters away from
// terminals.
inline std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace coopt::formats
