#include "src/formats/layer_events.hpp"

#include <sstream>

#include "src/formats/json_writer.hpp"

namespace coopt::formats {

std::string FormatEvent(const LayerEvent& event) {
  return Dump({{"version", 1}, {"kind", event.kind}, {"text", event.text}}, -1) + "\n";
}

std::vector<LayerEvent> ParseEvents(const std::string& lines) {
  std::vector<LayerEvent> events;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (json.is_object()) events.push_back({json.at("kind"), json.at("text")});
  }
  return events;
}

}  // namespace coopt::formats
