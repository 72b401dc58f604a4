// Work on the device runs in a worker: this program, started again. The first process never starts
// Vulkan, so nothing that a kernel or a driver does can cost the results so far.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "src/io/error.hpp"
#include "src/runner/worker/messages.hpp"

namespace coopt::runner {

// No search is cut off sooner than this, however small its budget.
inline constexpr double kLeastPatience = 5;

inline constexpr const char* kOutOfHostMemory = "out of host memory; are the buffers too large?";

// In seconds. Past either, a worker is killed.
struct Patience {
  double in_all = std::numeric_limits<double>::infinity();
  double for_a_step = std::numeric_limits<double>::infinity();
  bool first_may_overrun = false;  // `in_all` then limits only further attempts.
  bool may_retry = true;           // Not if a worker uses its input up, as from a pipe.
  double for_a_variant =
      std::numeric_limits<double>::infinity();  // In a step that one is to blame for.
};

struct Attempts {
  struct Failure {
    Step step;
    std::string message;
    bool is_slow = false;  // It took longer than one variant may.
  };

  std::optional<std::string> report;
  std::vector<Failure> failures;
  bool is_out_of_time = false;  // The report is then the last checkpoint, if there was one.

  // The failures, and then `more`.
  std::string DescribeBefore(const std::string& more) const;
};

// A worker ended before it had the device.
struct NeverStarted : io::Error {
  using io::Error::Error;
};

// An interrupt throws ExitWith.
class Workers {
 public:
  // `watch` gets the latest step several times a second.
  explicit Workers(Progress watch) : watch_(std::move(watch)) {}

  // For a request with no item. Throws Error.
  static std::string Ask(const Request& request);

  // A variant that takes its worker down is left out of another attempt, while there is time.
  // Throws NeverStarted.
  Attempts Attempt(Request request, const Patience& patience = {});

  // The report that would stand, had the time of the latest attempt run out. For after an
  // interrupt.
  const std::optional<std::string>& latest_checkpoint() const { return so_far_; }

 private:
  Progress watch_;
  std::optional<std::string> so_far_;
  bool has_had_failure_ = false;
};

// Set if this process is a worker.
std::optional<Request> OwnRequest();

// Does the work, sends what comes of it, and ends the process.
[[noreturn]] void Serve(const std::function<std::string(const Send&)>& work);

}  // namespace coopt::runner
