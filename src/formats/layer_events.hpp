// What the layer tells the runner that started its program, through a file of JSON lines.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace coopt::formats {

struct LayerEvent {
  enum class Kind { kChangedPipeline, kWarning, kLoaded, kUnchangedPipeline, kDispatches };

  Kind kind = Kind::kWarning;
  std::string text;  // For people.
  // Of those that have finished since the last such event.
  std::uint64_t dispatches = 0;
  double seconds = 0;
};

std::string FormatEvent(const LayerEvent& event);

// What the events of one run add up to.
struct LayerSummary {
  bool was_loaded = false;
  std::size_t changed_pipelines = 0;
  std::size_t unchanged_pipelines = 0;  // Of those with matrices.
  std::uint64_t dispatches = 0;
  double gpu_seconds = 0;
  std::vector<std::string> warnings;
};

// A line that a crash has cut short is left out.
LayerSummary SummarizeEvents(const std::string& lines);

}  // namespace coopt::formats
