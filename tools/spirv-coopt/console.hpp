// Messages and progress, on standard error.
#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>

#include "tools/spirv-coopt/job.hpp"

namespace coopt::cli {

// "spirv-coopt: error: MESSAGE\n", safe to show.
std::string Diagnostic(std::string_view severity, std::string_view message);

void PrintToStandardError(std::string_view text);

// Shows each job's messages as it ends, above a progress line if there are several jobs and
// standard error is a terminal. Threads may share it.
class Console {
 public:
  explicit Console(std::size_t job_count);

  void JobEnded(const Job& job);
  void AllEnded() const;

 private:
  std::string ProgressLine() const;

  std::size_t total_;
  bool shows_progress_;
  std::mutex mutex_;
  std::size_t ended_ = 0;
  std::size_t failed_ = 0;
  std::size_t changed_ = 0;
};

}  // namespace coopt::cli
