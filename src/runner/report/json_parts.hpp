// What the JSON reports share.
#pragma once

#include "src/runner/json_writer.hpp"
#include "src/runner/outputs.hpp"
#include "src/runner/variant.hpp"

namespace coopt::runner {

// The whole text, with the versions in front.
std::string JsonReport(const char* kind, const Json& body);

Json MadeForJson(const std::optional<MadeFor>& made_for);
// Keys to add to a variant's.
Json DifferencesJson(const Differences& differences);

}  // namespace coopt::runner
