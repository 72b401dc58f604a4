// Times the optimizer on ggml's matmuls with the large tile, in process and without validation,
// beside the stock passes that do that job and a bare parse.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <spirv-tools/libspirv.hpp>
#include <stdexcept>

#include "bench/ggml.hpp"
#include "bench/heap.hpp"
#include "coopt/coopt.hpp"

namespace coopt::bench {
namespace {

constexpr const char* kStock = "stock";

struct Job {
  std::string name;
  std::string label;
  std::function<bool(const Words&)> run;
};

std::vector<Job> Jobs() {
  const auto parse = [](const Words& words) {
    const spvtools::Context context(SPV_ENV_VULKAN_1_3);
    return spvBinaryParse(context.CContext(), nullptr, words.data(), words.size(), nullptr, nullptr,
                          nullptr) == SPV_SUCCESS;
  };
  const auto ours = [](bool remarks) {
    Options options = OurOptions(kLargeTile.ById());
    options.validate = false;
    options.remarks = remarks;
    return [options](const Words& words) { return Optimize(words, options).changed; };
  };
  const auto stock = [constants = kLargeTile.ById()](const Words& words) {
    return !OptimizeWithStock(words, constants).empty();
  };
  return {{"parse", "`spvBinaryParse` alone", parse},
          {"coopt", "spirv-coopt", ours(false)},
          {"coopt_remarks", "spirv-coopt with remarks", ours(true)},
          {kStock, "Freeze and `spirv-opt -O` " + StockVersion(), stock}};
}

// An iteration is one pass over all the modules.
void Measure(benchmark::State& state, const Job& job, const std::vector<Module>& modules) {
  for ([[maybe_unused]] const auto iteration : state) {
    for (const Module& module : modules) {
      if (!job.run(module.words)) throw std::runtime_error(job.name + " failed on " + module.name);
    }
  }
  state.counters["per_module"] = benchmark::Counter(
      static_cast<double>(modules.size()),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

// Shows Google Benchmark's table on standard error, and keeps each job's best time.
class Reporter : public benchmark::ConsoleReporter {
 public:
  Reporter() : ConsoleReporter(OO_Tabular) { SetOutputStream(&std::cerr); }

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const double seconds = run.counters.at("per_module");
      double& best = seconds_.try_emplace(run.run_name.function_name, seconds).first->second;
      best = std::min(best, seconds);
    }
  }

  const std::map<std::string, double>& seconds() const { return seconds_; }

 private:
  std::map<std::string, double> seconds_;
};

void PrintSummary(const std::vector<Job>& jobs, const std::vector<Module>& modules,
                  const std::map<std::string, double>& seconds) {
  std::cout << "| Job | CPU time per module | Speed-up over stock | Peak heap, mean | Peak heap, "
               "most |\n|---|--:|--:|--:|--:|\n"
            << std::fixed;
  for (const Job& job : jobs) {
    if (!seconds.contains(job.name)) continue;
    std::size_t total = 0;
    std::size_t most = 0;
    for (const Module& module : modules) {
      const std::size_t peak = PeakHeapBytes([&] { job.run(module.words); });
      total += peak;
      most = std::max(most, peak);
    }
    const double time = seconds.at(job.name);
    std::cout << "| " << job.label << " | " << std::setprecision(2) << 1000 * time << " ms | ";
    if (seconds.contains(kStock))
      std::cout << std::setprecision(1) << seconds.at(kStock) / time << "×";
    std::cout << " | " << total / modules.size() / 1024 << " KiB | " << most / 1024 << " KiB |\n";
  }
}

// On every module, and the matmuls with their constants both fixed and open.
void CompareMemory(const std::vector<Module>& modules) {
  double worst = 0;
  for (const Module& module : modules) {
    std::vector<Specializations> choices(1);
    if (module.is_matmul) choices.push_back(kLargeTile.ById());
    for (const Specializations& constants : choices) {
      Options options = OurOptions(constants);
      options.validate = false;
      const std::size_t ours = PeakHeapBytes([&] { Optimize(module.words, options); });
      const std::size_t stock = PeakHeapBytes([&] { OptimizeWithStock(module.words, constants); });
      worst = std::max(worst, static_cast<double>(ours) / static_cast<double>(stock));
    }
  }
  std::cout << "\nOver all " << modules.size() << " modules, the peak heap with remarks is at most "
            << std::setprecision(2) << worst << " of spirv-opt's on the same module.\n";
}

void Run(const std::string& library) {
  const std::vector<Module> modules = ReadModules(library);
  std::vector<Module> matmuls = modules;
  std::erase_if(matmuls, [](const Module& module) { return !module.is_matmul; });
  const std::vector<Job> jobs = Jobs();
  for (const Job& job : jobs) {
    benchmark::RegisterBenchmark(job.name.c_str(), Measure, std::cref(job), std::cref(matmuls))
        ->Unit(benchmark::kMillisecond);
  }
  Reporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  PrintSummary(jobs, matmuls, reporter.seconds());
  if (reporter.seconds().contains(kStock)) CompareMemory(modules);
}

}  // namespace
}  // namespace coopt::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    if (argc != 2)
      throw std::runtime_error("usage: coopt-speed LIBGGML-VULKAN.SO [--benchmark_...]");
    coopt::bench::Run(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << "coopt-speed: error: " << error.what() << "\n";
    return 1;
  }
  benchmark::Shutdown();
}
