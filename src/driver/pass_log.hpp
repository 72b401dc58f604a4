// What --print-all, --time-report and --validate-after-all do around each of our passes.
#pragma once

#include <chrono>
#include <ctime>

#include "coopt/options.hpp"
#include "src/ir/module.hpp"

namespace coopt {

class PassLog {
 public:
  PassLog(const ir::Module& module, const Options& options) : module_(module), options_(options) {}

  void Begin(std::string_view pass);
  // Throws Failure if the pass has left the module invalid.
  void End(std::string_view pass, bool changed);
  // Prints the times, summed for each pass.
  void Finish() const;

 private:
  struct Total {
    std::string_view pass;
    double cpu_seconds = 0;
    double wall_seconds = 0;
    std::uint32_t runs = 0;
    std::uint32_t changes = 0;
  };

  const ir::Module& module_;
  const Options& options_;
  std::vector<Total> totals_;  // In the order of their first runs.
  std::clock_t cpu_start_ = 0;
  std::chrono::steady_clock::time_point wall_start_;
};

// For --print-all.
void PrintModule(std::ostream& out, std::string_view heading, std::span<const std::uint32_t> words);

}  // namespace coopt
