#include "src/formats/layer_events.hpp"

#include <sstream>

#include "src/formats/json_writer.hpp"

namespace coopt::formats {

std::string FormatEvent(const LayerEvent& event) {
  return Dump({{"version", 1},
               {"kind", event.kind},
               {"text", event.text},
               {"dispatches", event.dispatches},
               {"seconds", event.seconds},
               {"changed_seconds", event.changed_seconds}},
              -1) +
         "\n";
}

LayerSummary SummarizeEvents(const std::string& lines) {
  using enum LayerEvent::Kind;
  LayerSummary summary;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!json.is_object()) continue;
    const LayerEvent::Kind kind = json.at("kind");
    summary.was_loaded = true;
    summary.changed_pipelines += kind == kChangedPipeline ? 1 : 0;
    summary.unchanged_pipelines += kind == kUnchangedPipeline ? 1 : 0;
    summary.switched_pipelines += kind == kSwitchedPipeline ? 1 : 0;
    summary.changed_seconds += json.value("changed_seconds", 0.0);
    summary.dispatches += json.value("dispatches", std::uint64_t{0});
    summary.gpu_seconds += json.value("seconds", 0.0);
    if (kind == kWarning) summary.warnings.push_back(json.at("text"));
  }
  return summary;
}

}  // namespace coopt::formats
