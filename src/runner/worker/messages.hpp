// What the program and its workers say to each other. Each is one line of JSON.
#pragma once

#include <set>
#include <string>
#include <variant>

#include "src/runner/measure/progress.hpp"

namespace coopt::runner {

// A worker has the program's own command line, and this beside it.
struct Request {
  std::string item;  // A kernel or a workload. With none, it only describes the device.

  std::string device;              // The name of the one to prefer.
  std::string recording;           // The folder.
  double budget = 0;               // In seconds, for this item.
  double timeout = 0;              // For a dispatch. 0 leaves that to the command line.
  std::set<std::string> left_out;  // Variants that took an earlier worker down.
  std::string kernel;              // A recording's index with that kernel alone.
  std::string findings;            // Of earlier searches.
  std::string space;  // Its text. With one, the kernel has one launch, and that is searched.
  std::string seeds;  // A profile of earlier winners.
};

struct Answer {
  std::string report;  // In the item's own format.
};
// The answer that stands if the worker gets no further.
struct Checkpoint {
  std::string report;
  std::string findings;
};

struct Refusal {
  std::string message;
};
// A worker sends no step until it has the device, and ends with one of the last two.
using Message = std::variant<Step, Checkpoint, Answer, Refusal>;
using Send = std::function<void(const Message&)>;

std::string FormatRequest(const Request& request);
Request ParseRequest(const std::string& line);
std::string FormatLine(const Message& message);
Message ParseLine(const std::string& line);

}  // namespace coopt::runner
