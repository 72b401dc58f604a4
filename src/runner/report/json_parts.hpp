// What the JSON reports share.
#pragma once

#include "src/formats/json_writer.hpp"
#include "src/runner/measure/outputs.hpp"
#include "src/runner/measure/variant.hpp"
#include "src/runner/vocabulary.hpp"

namespace coopt::runner {

using formats::Dump;
using formats::Json;

// The whole text, with the versions in front.
std::string JsonReport(const char* kind, const Json& body);

Json MadeForJson(const std::optional<MadeFor>& made_for);
// Keys to add to a variant's.
Json DifferencesJson(const Differences& differences);

}  // namespace coopt::runner
