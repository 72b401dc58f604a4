// Runs the differential test on many seeds.

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>

#include "tests/differential/check.hpp"
#include "tests/differential/generator.hpp"
#include "tools/common/file.hpp"

namespace coopt::differential {
namespace {

struct Campaign {
  std::uint32_t from = 0;
  std::uint32_t count = 100;
  Driver driver = Driver::kAlways;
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

// By rewrite, and by pass: in how many programs it fired, and how often in all.
class Firings {
 public:
  void Add(const Verdict& verdict) {
    std::map<std::string, std::uint32_t> fired = verdict.rewrites;
    for (const auto& [name, count] : verdict.rewrites)
      fired[name.substr(0, name.find('.'))] += count;
    for (const auto& [name, count] : fired) {
      ++totals_[name].first;
      totals_[name].second += count;
    }
  }

  void Print() const {
    std::cout << "| Pass or rewrite | Programs | Times |\n|---|--:|--:|\n";
    for (const auto& [name, total] : totals_) {
      std::cout << "| " << name << " | " << total.first << " | " << total.second << " |\n";
    }
  }

 private:
  std::map<std::string, std::pair<std::uint32_t, std::uint64_t>> totals_;
};

bool Run(const Campaign& campaign) {
  if (campaign.print) {
    for (std::uint32_t seed = campaign.from; seed - campaign.from < campaign.count; ++seed) {
      std::cout << Describe(Generate(seed), {.seed = seed}, {});
    }
    return true;
  }
  Firings firings;
  std::uint64_t interpreted = 0;
  std::uint64_t executed = 0;
  std::uint32_t failures = 0;
  CheckSeeds({.seed = campaign.from, .driver = campaign.driver}, campaign.count,
             [&](const CheckOptions& options, const Verdict& verdict) {
               if (!verdict.skipped.empty())
                 throw io::Error(verdict.skipped + "; try --driver never");
               interpreted += verdict.interpreted;
               executed += verdict.executed;
               firings.Add(verdict);
               if (verdict.driver_disagrees) {
                 std::cout << "seed " << options.seed
                           << ": lavapipe and the interpreter differ on the input\n";
               }
               if (verdict.failure.empty()) return;
               ++failures;
               Save(campaign, Generate(options.seed), options, verdict);
             });
  firings.Print();
  std::cout << "\n"
            << campaign.count << " programs, " << interpreted << " modules interpreted, "
            << executed << " run on lavapipe, " << failures << " failures\n";
  return failures == 0;
}

}  // namespace
}  // namespace coopt::differential

int main(int argc, char** argv) {
  coopt::differential::Campaign campaign;
  CLI::App app("Optimizes random shaders in many ways and compares what they compute.");
  app.add_option("--from", campaign.from, "The first seed")->capture_default_str();
  app.add_option("--count", campaign.count, "How many seeds")->capture_default_str();
  app.add_option("--save", campaign.folder, "Where failing programs go")->capture_default_str();
  using coopt::differential::Driver;
  const std::map<std::string, Driver> drivers = {
      {"never", Driver::kNever}, {"sample", Driver::kSample}, {"always", Driver::kAlways}};
  app.add_option("--driver", campaign.driver,
                 "What runs on lavapipe. A sample is the input and one output")
      ->transform(CLI::CheckedTransformer(drivers))
      ->option_text("never|sample|always");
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
