// What the layer tells `spirv-coopt-bench run`, through a file of JSON lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace coopt::formats {

struct LayerEvent {
  enum class Kind { kChangedPipeline, kWarning };

  Kind kind = Kind::kWarning;
  std::string text;  // For people.
};

std::string FormatEvent(const LayerEvent& event);
// A line that a crash has cut short is left out.
std::vector<LayerEvent> ParseEvents(const std::string& lines);

}  // namespace coopt::formats
