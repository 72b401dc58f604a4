// Runs the differential test on many seeds.

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iomanip>
#include <iostream>

#include "tests/differential/check.hpp"
#include "tests/differential/generator.hpp"
#include "tools/common/file.hpp"

namespace coopt::differential {
namespace {

struct Campaign {
  std::uint32_t from = 0;
  std::uint32_t count = 100;
  bool no_execute = false;
  bool no_shrink = false;
  bool print = false;
  std::filesystem::path folder = "build/campaign";
};

void Save(const Campaign& campaign, Program program, const CheckOptions& options, Verdict verdict) {
  const std::string path = campaign.folder / ("seed-" + std::to_string(options.seed) + ".comp");
  std::cout << "seed " << options.seed << " ["
            << (verdict.configuration.empty() ? "not optimized" : verdict.configuration)
            << "]: " << verdict.failure << "\n  saved as " << path << "\n"
            << std::flush;
  std::filesystem::create_directories(campaign.folder);
  io::WriteFile(path, Describe(program, options, verdict));
  if (campaign.no_shrink) return;
  verdict = Shrink(program, options, verdict);
  io::WriteFile(path, Describe(program, options, verdict));
}

bool Run(const Campaign& campaign) {
  struct Firings {
    std::uint64_t times = 0;
    std::uint32_t programs = 0;
  };
  std::map<std::string, Firings> rewrites;
  std::uint64_t executions = 0;
  std::uint32_t failures = 0;
  for (std::uint32_t done = 0; done < campaign.count; ++done) {
    const CheckOptions options = {.seed = campaign.from + done, .execute = !campaign.no_execute};
    const Program program = Generate(options.seed);
    if (campaign.print) {
      std::cout << Describe(program, options, {});
      continue;
    }
    const Verdict verdict = Check(program, options);
    if (!verdict.skipped.empty()) throw io::Error(verdict.skipped + "; try --no-execute");
    executions += verdict.executions;
    for (const auto& [name, count] : verdict.rewrites) {
      rewrites[name].times += count;
      ++rewrites[name].programs;
    }
    if (!verdict.failure.empty()) {
      ++failures;
      Save(campaign, program, options, verdict);
    }
  }
  if (campaign.print) return true;

  const auto row = [](const std::string& name, const auto& times, const auto& programs) {
    std::cout << std::left << std::setw(44) << name << std::right << std::setw(10) << times
              << std::setw(10) << programs << "\n";
  };
  row("rewrite", "times", "programs");
  for (const auto& [name, firings] : rewrites) row(name, firings.times, firings.programs);
  std::cout << campaign.count << " programs, " << executions << " executions, " << failures
            << " failures\n";
  return failures == 0;
}

}  // namespace
}  // namespace coopt::differential

int main(int argc, char** argv) {
  coopt::differential::Campaign campaign;
  CLI::App app("Optimizes random shaders in many ways and compares what they compute on lavapipe.");
  app.add_option("--from", campaign.from, "The first seed")->capture_default_str();
  app.add_option("--count", campaign.count, "How many seeds")->capture_default_str();
  app.add_option("--save", campaign.folder, "Where failing programs go")->capture_default_str();
  app.add_flag("--no-execute", campaign.no_execute, "Only optimize and validate");
  app.add_flag("--no-shrink", campaign.no_shrink, "Save failing programs as they are");
  app.add_flag("--print", campaign.print, "Only print the programs");
  CLI11_PARSE(app, argc, argv);
  try {
    return coopt::differential::Run(campaign) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "coopt-campaign: error: " << error.what() << "\n";
    return 1;
  }
}
