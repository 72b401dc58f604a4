// Runs the differential test on many seeds.

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>

#include "src/io/file.hpp"
#include "tests/differential/compare.hpp"
#include "tests/differential/tally.hpp"

namespace coopt::differential {
namespace {

struct Campaign {
  CheckOptions first;
  std::uint32_t count = 100;
  std::uint32_t jobs = 1;
  bool no_shrink = false;
  bool print = false;
  std::filesystem::path folder = COOPT_BUILD_DIR "/campaign";
};

// The source, and the module that was made of it, since a dialect is not in the source.
void Write(const std::string& stem, const Program& program, const CheckOptions& options,
           const Verdict& verdict) {
  io::WriteFile(stem + ".comp", Describe(program, options, verdict));
  try {
    const test::Words module = CompileProgram(program, ChooseDebugInfo(program, options.seed));
    io::WriteFile(stem + ".spv", io::AsBytes(module));
  } catch (const std::exception& error) {
    std::cout << "  no module: " << error.what() << "\n";
  }
}

void Save(const Campaign& campaign, const CheckOptions& options, const Verdict& verdict) {
  const std::string stem = campaign.folder / ("seed-" + std::to_string(options.seed));
  std::cout << "seed " << options.seed << " ["
            << (verdict.configuration.empty() ? "not optimized" : verdict.configuration)
            << "]: " << verdict.failure << "\n"
            << std::flush;
  std::filesystem::create_directories(campaign.folder);
  Program program = ProgramOf(options);
  Write(stem, program, options, verdict);
  if (!campaign.no_shrink) Write(stem, program, options, Shrink(program, options, verdict));
  std::cout << "  saved as " << stem << ".comp and .spv\n";
}

bool Run(const Campaign& campaign) {
  if (campaign.print) {
    for (CheckOptions each = campaign.first; each.seed - campaign.first.seed < campaign.count;
         ++each.seed) {
      std::cout << Describe(ProgramOf(each), each, {});
    }
    return true;
  }
  Tally tally;
  std::uint64_t simulated = 0;
  std::uint64_t executed = 0;
  std::uint32_t failures = 0;
  CheckSeeds(campaign.first, campaign.count, campaign.jobs,
             [&](const CheckOptions& options, const Verdict& verdict) {
               if (!verdict.skipped.empty())
                 throw io::Error(verdict.skipped + "; try --driver never");
               simulated += verdict.simulated;
               executed += verdict.executed;
               tally.Add(verdict);
               if (verdict.driver_disagrees) {
                 std::cout << "seed " << options.seed
                           << ": lavapipe and the simulator differ on the input\n";
               }
               if (verdict.failure.empty()) return;
               ++failures;
               Save(campaign, options, verdict);
             });
  tally.Print(std::cout);
  std::cout << "\n"
            << campaign.count << " programs, " << simulated << " modules simulated, " << executed
            << " run on lavapipe, " << failures << " failures\n";
  return failures == 0;
}

}  // namespace
}  // namespace coopt::differential

int main(int argc, char** argv) {
  coopt::differential::Campaign campaign;
  CLI::App app("Optimizes random shaders in many ways and compares what they compute.");
  app.add_option("--from", campaign.first.seed, "The first seed")->capture_default_str();
  app.add_option("--count", campaign.count, "How many seeds")->capture_default_str();
  app.add_option("--jobs", campaign.jobs, "How many processes at a time")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--save", campaign.folder, "Where failing programs go")->capture_default_str();
  app.add_option("--subgroup-size", campaign.first.subgroup_size, "Lavapipe runs only those of 8")
      ->check(CLI::IsMember({8, 16, 32, 64}))
      ->capture_default_str();
  using coopt::differential::Driver;
  const std::map<std::string, Driver> drivers = {
      {"never", Driver::kNever}, {"sample", Driver::kSample}, {"always", Driver::kAlways}};
  app.add_option("--driver", campaign.first.driver, "What runs on lavapipe. A sample is one output")
      ->transform(CLI::CheckedTransformer(drivers))
      ->option_text("never|sample|always");
  app.add_flag("--staging", campaign.first.staging,
               "Kernels for widening, padding, bands, prefetch and hints");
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
