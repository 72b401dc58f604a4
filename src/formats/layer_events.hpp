// What the layer tells the runner that started its program, through a file of JSON lines.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace coopt::formats {

struct LayerEvent {
  enum class Kind {
    kChangedPipeline,
    kWarning,
    kLoaded,
    kUnchangedPipeline,
    kDispatches,
    kSwitchedPipeline
  };

  Kind kind = Kind::kWarning;
  std::string text;  // For people.
  // Of those that have finished since the last such event.
  std::uint64_t dispatches = 0;
  double seconds = 0;
  double changed_seconds = 0;  // The part that ran the layer's pipelines.
};

std::string FormatEvent(const LayerEvent& event);

// What the events of one run add up to.
struct LayerSummary {
  bool was_loaded = false;
  std::size_t changed_pipelines = 0;
  std::size_t unchanged_pipelines = 0;  // Of those with matrices.
  std::size_t switched_pipelines = 0;   // With winners for single launches.
  std::uint64_t dispatches = 0;
  double gpu_seconds = 0;
  double changed_seconds = 0;
  std::vector<std::string> warnings;
};

// A line that a crash has cut short is left out.
LayerSummary SummarizeEvents(const std::string& lines);

}  // namespace coopt::formats
