#include "tools/spirv-coopt-bench/arguments.hpp"

#include <CLI/CLI.hpp>
#include <cmath>

#include "coopt/coopt.hpp"
#include "tools/common/validator_flags.hpp"

namespace coopt::bench {
namespace {

// CLI11's own ranges let NaN through.
CLI::Validator Finite(bool allow_zero) {
  return {[=](const std::string& text) -> std::string {
            double value = 0;
            const bool read = CLI::detail::lexical_cast(text, value) && std::isfinite(value);
            if (read && (value > 0 || (allow_zero && value == 0))) return "";
            return "'" + text + "' is not a number " + (allow_zero ? "of at least 0" : "above 0");
          },
          ""};
}

void AddModules(CLI::App& app, Arguments& arguments) {
  app.add_option("A", arguments.first_module, "A module, binary or assembly")->required();
  app.add_option("B", arguments.second_module, "The module to set beside it; default: A optimized");
  app.add_option("--names", arguments.labels, "What the report calls the two modules")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--stock", arguments.stock, "Add spirv-opt -O of A to the comparison");
  app.add_option("--workload", arguments.workload, "A JSON description; `init` writes one")
      ->type_name("FILE");
  app.add_flag("--json", arguments.json, "Print JSON");
}

void AddPipelineOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Launch (these override the workload)");
  app.add_option("--spec", arguments.specs, "A specialization constant; repeatable")
      ->type_name("ID=VALUE")
      ->allow_extra_args(false);
  app.add_option("--subgroup-size", arguments.subgroup_size, "Default: the device's")
      ->type_name("N")
      ->envname("COOPT_SUBGROUP_SIZE");
  app.add_option("--entry-point", arguments.entry_point, "Needed if there are several")
      ->type_name("NAME");
}

void AddLaunchOptions(CLI::App& app, Arguments& arguments) {
  AddPipelineOptions(app, arguments);
  app.add_option("--groups", arguments.groups, "Workgroup counts; default: 1,1,1")
      ->type_name("X,Y,Z");
  app.add_option("--push", arguments.push,
                 "Leading push constants: 7, -1, 0x1f, 0.5; the rest are 0")
      ->type_name("WORD,...");
  app.add_option("--seed", arguments.seed, "For random contents; default: 1")->type_name("N");
  app.add_option("--absolute-tolerance", arguments.absolute_tolerance, "Default: bit for bit")
      ->check(Finite(true));
  app.add_option("--relative-tolerance", arguments.relative_tolerance, "As a share of A's value")
      ->check(Finite(true));
}

void AddValidatorOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Validation of modules (as in spirv-coopt)");
  io::AddValidatorFlags(app, arguments.optimizer, "vulkan1.3");
}

void AddOptimizerOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Optimizer (as in spirv-coopt)");
  std::vector<std::string> targets = {kAutoTarget};
  for (const Target& target : BuiltInTargets()) targets.push_back(target.name);
  app.add_option("--target", arguments.targets,
                 "Default: generic, or auto for tune; all but suite take several")
      ->check(CLI::IsMember(targets))
      ->allow_extra_args(false);
  app.add_option("--pass", arguments.optimizer.passes,
                 "As --pass=--coopt-promote, in place of the pipeline")
      ->type_name("FLAG")
      ->allow_extra_args(false);
  app.add_flag("--assume-in-bounds", arguments.optimizer.assume_in_bounds,
               "Nothing relies on robustness");
  app.add_flag("--assume-bindings-alias", arguments.optimizer.assume_bindings_alias,
               "Bindings may overlap");
  app.add_flag("--fast-math", arguments.optimizer.fast_math, "Allow rewrites that change rounding");
  CLI::Option* late =
      app.add_flag("--late-spec", arguments.late_spec,
                   "Give specialization constants to the driver only, not to the optimizer");
  app.add_flag("--final-spec", arguments.final_spec, "Fix the other constants at their defaults")
      ->excludes(late);
  AddValidatorOptions(app, arguments);
}

void AddDeviceOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Device");
  app.add_option("--device", arguments.device,
                 "A number or name from `devices`; default: the first")
      ->type_name("WHICH");
  app.add_flag("--validate", arguments.validate, "Run under the Vulkan validation layer");
}

void AddRunOptions(CLI::App& app, Arguments& arguments) {
  AddDeviceOptions(app, arguments);
  app.add_option("--seconds", arguments.seconds, "To spend timing a kernel; 0 skips it; default: 5")
      ->check(Finite(true));
  app.add_option("--timeout", arguments.timeout,
                 "Seconds to wait for the device; default: 60, or 300 on a CPU")
      ->check(Finite(false));
}

void AddSuiteOptions(CLI::App& app, Arguments& arguments) {
  app.add_option("NAME", arguments.names, "Workloads, or patterns such as 'gemm_*'; default: all");
  app.add_option("--algorithm", arguments.algorithms,
                 "Choose the GEMM staged by direct, striped, vectorize, transpose, warp_transpose "
                 "or warp_transpose_timesliced")
      ->type_name("NAME")
      ->allow_extra_args(false);
  app.add_flag("--short", arguments.short_suite, "Choose a few workloads, and time each for 1 s");
  app.add_option("--size", arguments.size, "Default: small on a CPU, large on a GPU")
      ->check(CLI::IsMember({"small", "large"}));
  CLI::Option* output =
      app.add_option("-o,--output", arguments.output,
                     "Keep suite.json, .csv and .html here; an unfinished run there is continued")
          ->type_name("FOLDER");
  CLI::Option* resume =
      app.add_flag("--resume", arguments.resume, "Keep the results of a finished run, too")
          ->needs(output);
  app.add_flag("--restart", arguments.restart, "Drop the results of an unfinished run")
      ->excludes(resume);
  app.add_flag("--list", arguments.list, "Name the workloads instead of running them");
  app.add_option("--export", arguments.export_folder,
                 "Write each module and its workload, fitted to the device, instead of running")
      ->type_name("FOLDER");
}

void AddTuneOptions(CLI::App& app, Arguments& arguments) {
  app.add_option("MODULE", arguments.first_module, "Binary or assembly")->required();
  app.add_option("-o,--output", arguments.output, "For the best module, which may be the original")
      ->type_name("FILE")
      ->required();
  app.add_option("--flags", arguments.flags_file, "Also write its spirv-coopt flags here")
      ->type_name("FILE");
  app.add_flag("--estimate", arguments.estimate, "Rank by the compiler's figures; run nothing");
  app.add_option("--workload", arguments.workload, "A JSON description; `init` writes one")
      ->type_name("FILE");
  app.add_flag("--json", arguments.json, "Print JSON");
}

}  // namespace

std::optional<Arguments> ParseArguments(int argc, char** argv) {
  Arguments arguments;
  CLI::App app(
      "Checks on a Vulkan device that an optimized kernel is the same, and whether it is faster.",
      "spirv-coopt-bench");
  app.set_version_flag("--version", "spirv-coopt-bench " + Version());
  app.footer("Exit status: 0 if the outputs are equal, 2 if they differ, 1 on any error.");
  app.require_subcommand(0, 1);
  const auto add = [&](Command command, const char* name, const char* summary) -> CLI::App& {
    return *app.add_subcommand(name, summary)->callback([&arguments, command] {
      arguments.command = command;
    });
  };

  CLI::App& compare = add(Command::kCompare, "compare", "Compare two modules' outputs and speed");
  AddModules(compare, arguments);
  AddLaunchOptions(compare, arguments);
  AddOptimizerOptions(compare, arguments);
  AddRunOptions(compare, arguments);

  CLI::App& init = add(Command::kInit, "init", "Write a starting workload for a module");
  init.add_option("MODULE", arguments.first_module, "Binary or assembly")->required();
  init.add_option("-o,--output", arguments.output, "A new file; default: standard output")
      ->type_name("FILE");
  AddLaunchOptions(init, arguments);
  AddValidatorOptions(init, arguments);

  CLI::App& stats = add(Command::kStats, "stats", "Show the driver's figures for two modules");
  AddModules(stats, arguments);
  stats.add_flag("--all", arguments.all_statistics, "Show every statistic that the driver gives");
  AddPipelineOptions(stats, arguments);
  AddOptimizerOptions(stats, arguments);
  AddDeviceOptions(stats, arguments);

  CLI::App& suite = add(Command::kSuite, "suite", "Run the project's own workloads");
  AddSuiteOptions(suite, arguments);
  AddOptimizerOptions(suite, arguments);
  AddRunOptions(suite, arguments);

  CLI::App& tune = add(Command::kTune, "tune", "Find the fastest form of a module, and its flags");
  AddTuneOptions(tune, arguments);
  AddLaunchOptions(tune, arguments);
  AddOptimizerOptions(tune, arguments);
  AddRunOptions(tune, arguments);
  tune.get_option("--seconds")->description("For each of the two measurements; default: 5");
  tune.get_option("--pass")->description("As --pass=--coopt-promote: one more candidate");

  add(Command::kDevices, "devices", "List the devices and their matrix shapes, best first")
      .add_flag("--json", arguments.json, "Print JSON");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(std::string(error.what()) + "; see --help");
  }
  if (app.get_subcommands().empty()) {
    throw std::runtime_error(
        "give a command: compare, init, stats, suite, tune or devices; see --help");
  }
  if (tune.parsed()) {
    if (tune.count("--target") == 0) arguments.targets = {kAutoTarget};
    if (arguments.seconds == 0.0) throw std::runtime_error("tune needs --seconds above 0");
  }
  return arguments;
}

}  // namespace coopt::bench
