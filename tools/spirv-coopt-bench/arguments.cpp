#include "tools/spirv-coopt-bench/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "coopt/coopt.hpp"
#include "src/io/module.hpp"
#include "src/io/shared_flags.hpp"
#include "src/io/validator_flags.hpp"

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
  app.add_option("A", arguments.first_module,
                 "A module, binary or assembly; or a recording's folder")
      ->required(app.get_name() != "check");
  app.add_option("B", arguments.second_module, "The module to set beside it; default: A optimized");
  app.add_option("--names", arguments.labels, "What the report calls the two modules")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--stock", arguments.stock, "Add spirv-opt -O of A to the comparison");
  app.add_option("--workload", arguments.workload, "A JSON description; `init` writes one")
      ->type_name("FILE");
}

void AddPipelineOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Launch (these override the workload)");
  app.add_option("--spec", arguments.specs, "A specialization constant, by id or name; repeatable")
      ->type_name("ID=VALUE")
      ->allow_extra_args(false);
  io::AddNumber(app, "--subgroup-size", arguments.subgroup_size, "Default: the device's")
      ->type_name("N")
      ->envname("COOPT_SUBGROUP_SIZE");
  io::AddNumber(app, "--default-subgroup-size", arguments.default_subgroup_size,
                "For a workload that gives none")
      ->type_name("N")
      ->envname("COOPT_DEFAULT_SUBGROUP_SIZE");
  app.add_option("--entry-point", arguments.entry_point, "Needed if there are several")
      ->type_name("NAME");
}

void AddToleranceOptions(CLI::App& app, Arguments& arguments) {
  io::AddNumber(app, "--absolute-tolerance", arguments.absolute_tolerance, "Default: bit for bit")
      ->check(Finite(true));
  io::AddNumber(app, "--relative-tolerance", arguments.relative_tolerance,
                "As a share of A's value")
      ->check(Finite(true));
}

void AddSpaceOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Constants and subgroup sizes");
  app.add_option("--space", arguments.spaces,
                 "What may be varied; for a program, repeatable, and tried before the shipped ones")
      ->type_name("FILE")
      ->allow_extra_args(false);
  if (app.get_name() != "tune") return;
  app.add_option("--vary", arguments.varied,
                 "A constant's values, or those of subgroup_size; repeatable")
      ->type_name("NAME=V,V...")
      ->allow_extra_args(false);
  app.add_option("--require", arguments.required,
                 "What the values must meet, as in 'BK <= BM'; repeatable")
      ->type_name("EXPRESSION")
      ->allow_extra_args(false);
  app.add_flag("--data-steers-control", arguments.data_steers_control,
               "The values hold for any sizes and indices in the buffers");
}

void AddLaunchOptions(CLI::App& app, Arguments& arguments) {
  AddPipelineOptions(app, arguments);
  app.add_option("--groups", arguments.groups, "Workgroup counts; default: 1,1,1")
      ->type_name("X,Y,Z");
  app.add_option("--push", arguments.push,
                 "Leading push constants: 7, -1, 0x1f, 0.5; or NAME=VALUE. The rest are 0")
      ->type_name("WORD,...");
  io::AddNumber(app, "--seed", arguments.seed, "For random contents; default: 1")->type_name("N");
  app.add_option(
         "--special", arguments.special,
         "Strew these among random floats, alone and in runs, as in mask=-inf or 0,inf; repeatable")
      ->type_name("[NAME=]VALUE,...")
      ->allow_extra_args(false);
  AddToleranceOptions(app, arguments);
}

void AddOutputOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Outputs");
  app.add_option("--expect", arguments.expected,
                 "What a buffer must start with after the run; repeatable")
      ->type_name("NAME=FILE.npy")
      ->allow_extra_args(false);
  app.add_option("--save", arguments.save_folder,
                 "Write NAME.npy there for each buffer that A changes")
      ->type_name("FOLDER");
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
  io::AddBindingFlags(app, arguments.optimizer);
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
  io::AddNumber(app, "--seconds", arguments.seconds,
                "To spend timing a kernel; 0 skips it; default: 5")
      ->check(Finite(true));
  io::AddNumber(app, "--timeout", arguments.timeout,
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
  app.add_option("MODULE", arguments.first_module, "Binary or assembly; or a recording's folder")
      ->required();
  app.add_option("-o,--output", arguments.output,
                 "For the best module, or for a recording's profile")
      ->type_name("FILE")
      ->required();
  app.add_option("--flags", arguments.flags_file, "Also write its spirv-coopt flags here")
      ->type_name("FILE");
  app.add_flag("--estimate", arguments.estimate, "Rank by the compiler's figures; run nothing");
  app.add_option("--workload", arguments.workload, "A JSON description; `init` writes one")
      ->type_name("FILE");
  app.add_flag("--json", arguments.json, "Print JSON");
}

void AddSimulatorOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Simulator");
  io::AddNumber(app, "--sample", arguments.sample,
                "Run only so many workgroups, spread from the first to the last; for a program, 2")
      ->option_text("N")
      ->check(Finite(false));
  app.add_option("--mapping", arguments.mapping,
                 "Of elements to invocations; default: an AMD target's, or else the first two")
      ->check(CLI::IsMember({"strided", "blocked", "rdna4"}));
  app.add_option("--subgroup-sizes", arguments.subgroup_sizes,
                 "Also look for A's faults at these sizes")
      ->type_name("N,...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({1, 2, 4, 8, 16, 32, 64, 128}).description(""));
  app.add_flag("--only-added", arguments.only_added, "A's own faults leave the exit status alone");
  app.add_option("--order", arguments.order, "In which subgroups run; default: both")
      ->check(CLI::IsMember({"ascending", "descending"}));
  app.add_flag("--strict", arguments.strict, "Apply the memory model by the letter");
  io::AddNumber(
      app, "--step-limit", arguments.step_limit,
      "Instructions of one workgroup's subgroups; default: " + std::to_string(arguments.step_limit))
      ->option_text("N")
      ->check(Finite(false));
}

void AddRecordingOptions(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("For a recording");
  io::AddNumber(app, "--budget", arguments.budget, "For all kernels together; default: 120")
      ->type_name("SECONDS")
      ->check(Finite(false));
  app.add_option("--html", arguments.html, "Write the report as a page, too")->type_name("FILE");
  CLI::Option* resume =
      app.add_flag("--resume", arguments.resume, "Keep the results of a finished run, too");
  app.add_flag("--restart", arguments.restart, "Drop the results of an unfinished run")
      ->excludes(resume);
}

void AddProgramOptions(CLI::App& app, Arguments& arguments) {
  app.usage("Usage: spirv-coopt-bench " + app.get_name() + " [OPTIONS] -- PROGRAM [ARGUMENT...]");
  io::AddNumber(
      app, "--limit", arguments.limit_mebibytes,
      "The most buffer contents to record; default: " + std::to_string(arguments.limit_mebibytes))
      ->type_name("MIB");
}

void AddWholeRunOptions(CLI::App& app, Arguments& arguments) {
  CLI::Option* tunes =
      app.add_flag("--tune", arguments.tunes, "Record the program and tune its kernels first");
  app.add_option("--profile", arguments.profile,
                 "To write with --tune (default: PROGRAM.profile), or else to apply")
      ->type_name("FILE");
  app.add_option("--recording", arguments.recording,
                 "Keep the recording here for good, or go on with the one here")
      ->type_name("FOLDER")
      ->needs(tunes);
  io::AddNumber(app, "--runs", arguments.runs,
                "Pairs of timed runs, 8 to 1000, or 0 to go by replay alone; default: 10 or more")
      ->option_text("N");
  app.add_option("--metric", arguments.metrics,
                 "Also judge by the number that the program prints in the first (...); repeatable")
      ->type_name("REGEX")
      ->allow_extra_args(false);
  app.add_option(
         "--env", arguments.variables,
         "A variable that is a part of the change, so only that side's runs get it; repeatable")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  app.add_flag("--json", arguments.json, "Print JSON");
}

void AddExecOptions(CLI::App& app, Arguments& arguments) {
  app.usage("Usage: spirv-coopt-bench exec [OPTIONS] -- PROGRAM [ARGUMENT...]");
  app.add_option("--profile", arguments.profile,
                 "Apply its winners; default: the layer's static choice")
      ->type_name("FILE");
  app.add_option("--env", arguments.variables, "Set a variable for the program; repeatable")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  io::AddBindingFlags(app, arguments.optimizer);
  app.add_flag("--fast-math", arguments.optimizer.fast_math, "Allow rewrites that change rounding");
  app.footer("The exit status is the program's.");
}

// The program's own arguments mean nothing to us, whatever they look like.
int SplitOffProgram(int argc, char** argv, Arguments& arguments) {
  const std::vector<std::string> words(argv, argv + argc);
  if (argc < 2 ||
      (words[1] != "record" && words[1] != "run" && words[1] != "exec" && words[1] != "check"))
    return argc;
  const auto dashes = std::ranges::find(words, "--");
  // After the dashes, `check` also takes modules whose names look like flags.
  if (words[1] == "check" && words.end() - dashes > 1 &&
      (io::HasExtension(dashes[1], ".spv") || io::HasExtension(dashes[1], ".spvasm") ||
       std::filesystem::is_directory(dashes[1])))
    return argc;
  if (dashes != words.end()) arguments.program.assign(dashes + 1, words.end());
  return static_cast<int>(dashes - words.begin());
}

// A recording says how its kernels are launched.
void TakeAsRecording(const CLI::App& command, Arguments& arguments) {
  if (arguments.program.empty()) arguments.recording = arguments.first_module;
  for (const char* flag : {"B",
                           "--special",
                           "--expect",
                           "--save",
                           "--workload",
                           "--groups",
                           "--push",
                           "--spec",
                           "--entry-point",
                           "--seed",
                           "--late-spec",
                           "--assume-in-bounds",
                           "--stock",
                           "--names",
                           "--flags",
                           "--estimate",
                           "--listings",
                           "--vary",
                           "--require",
                           "--data-steers-control"}) {
    const CLI::Option* option = command.get_option_no_throw(flag);
    if (option == nullptr || option->empty()) continue;
    if (!arguments.program.empty())
      throw std::runtime_error(std::string(flag) + " is for one module, not for a program");
    throw std::runtime_error(std::string(flag) + " is for one module, and " + arguments.recording +
                             " is a folder; name a NAME.spv in it, with a workload of its own");
  }
}

// Without --tune, `run` hands the optimizer's flags to the layer, and has no use for the tuner's.
void NoteFlagsWithoutEffect(const CLI::App& run, Arguments& arguments) {
  const std::set<std::string> taken = {"--profile",
                                       "--metric",
                                       "--env",
                                       "--runs",
                                       "--json",
                                       "--html",
                                       "--fast-math",
                                       "--assume-bindings-distinct",
                                       "--assume-bindings-alias",
                                       "--absolute-tolerance",
                                       "--relative-tolerance"};
  const std::set<std::string> without_profile = {"--target", "--pass", "--skip-validation"};
  for (const CLI::Option* option : run.get_options()) {
    const std::string flag = option->get_name();
    if (option->empty() || taken.contains(flag)) continue;
    if (!without_profile.contains(flag)) {
      arguments.warnings.push_back(flag + " has no effect without --tune");
    } else if (!arguments.profile.empty()) {
      arguments.warnings.push_back(flag +
                                   " has no effect: the profile says how to make each winner");
    }
  }
}

}  // namespace

std::optional<Arguments> ParseArguments(int argc, char** argv) {
  Arguments arguments = {.own_name = argc > 0 ? argv[0] : ""};
  CLI::App app(
      "Checks on a Vulkan device that an optimized kernel is the same, and whether it is faster.",
      "spirv-coopt-bench");
  app.set_version_flag("--version", "spirv-coopt-bench " + Version());
  app.footer(
      "Exit status: 0 if the outputs are equal, 2 if they differ, 1 on any error, or if not "
      "everything "
      "was compared.");
  app.require_subcommand(0, 1);
  const auto add = [&](Command command, const char* name, const char* summary) -> CLI::App& {
    return *app.add_subcommand(name, summary)->callback([&arguments, command] {
      arguments.command = command;
    });
  };

  CLI::App& run =
      add(Command::kRun, "run", "Time a program with and without the layer; --tune it first");
  AddWholeRunOptions(run, arguments);
  AddProgramOptions(run, arguments);
  AddToleranceOptions(run, arguments);
  AddSpaceOptions(run, arguments);
  AddRecordingOptions(run, arguments);
  AddOptimizerOptions(run, arguments);
  AddRunOptions(run, arguments);
  for (const char* flag : {"--late-spec", "--final-spec", "--assume-in-bounds"})
    run.remove_option(run.get_option(flag));

  CLI::App& exec = add(Command::kExec, "exec", "Run a program once, with a profile applied");
  AddExecOptions(exec, arguments);
  AddToleranceOptions(exec, arguments);

  CLI::App& record = add(Command::kRecord, "record",
                         "Run a program, and keep its compute kernels with their data");
  record.add_option("-o,--output", arguments.recording, "A new or empty folder")
      ->type_name("FOLDER")
      ->required();
  AddProgramOptions(record, arguments);
  record.footer("The exit status is the program's.");

  CLI::App& compare = add(Command::kCompare, "compare", "Compare two modules' outputs and speed");
  AddModules(compare, arguments);
  compare.add_flag("--json", arguments.json, "Print JSON");
  AddLaunchOptions(compare, arguments);
  AddOutputOptions(compare, arguments);
  AddOptimizerOptions(compare, arguments);
  AddRunOptions(compare, arguments);
  AddRecordingOptions(compare, arguments);

  CLI::App& check = add(Command::kCheck, "check",
                        "Simulate a kernel or a program: faults, outputs and exact counts");
  AddModules(check, arguments);
  check.add_option("--json", arguments.json_file, "Also write the report here; - prints only that")
      ->type_name("FILE");
  check.add_option("--html", arguments.html, "Also write a page, with the annotated source")
      ->type_name("FILE");
  check.add_option("--recording", arguments.recording, "For a program: keep its recording here")
      ->type_name("FOLDER");
  AddProgramOptions(check, arguments);
  check.usage(
      "Usage: spirv-coopt-bench check [OPTIONS] A [B]\n       spirv-coopt-bench check [OPTIONS] -- "
      "PROGRAM [ARGUMENT...]");
  AddLaunchOptions(check, arguments);
  check.get_option("--subgroup-size")
      ->description("Default: a recording's device's; else 32, or less for a narrower workgroup");
  AddOutputOptions(check, arguments);
  AddSimulatorOptions(check, arguments);
  AddOptimizerOptions(check, arguments);
  check.footer(
      "Exit status: 0 if all is well; 3 if A has a fault of its own; 2 if outputs differ or B adds "
      "a fault; 1 on any error, or if nothing was compared.");
  CLI::App& init = add(Command::kInit, "init", "Write a starting workload for a module");
  init.add_option("MODULE", arguments.first_module, "Binary or assembly")->required();
  init.add_option("-o,--output", arguments.output, "A new file; default: standard output")
      ->type_name("FILE");
  AddLaunchOptions(init, arguments);
  AddValidatorOptions(init, arguments);

  CLI::App& stats = add(Command::kStats, "stats", "Show the driver's figures for two modules");
  AddModules(stats, arguments);
  stats.add_flag("--json", arguments.json, "Print JSON");
  stats.add_flag("--all", arguments.all_statistics, "Show every statistic that the driver gives");
  stats
      .add_option("--listings", arguments.listings_folder,
                  "Write the driver's machine code and other listings here")
      ->type_name("FOLDER");
  AddLaunchOptions(stats, arguments);
  AddOptimizerOptions(stats, arguments);
  AddDeviceOptions(stats, arguments);
  AddRecordingOptions(stats, arguments);

  CLI::App& suite = add(Command::kSuite, "suite", "Run the project's own workloads");
  AddSuiteOptions(suite, arguments);
  AddOptimizerOptions(suite, arguments);
  AddRunOptions(suite, arguments);

  CLI::App& tune = add(Command::kTune, "tune", "Find a module's fastest constants and passes");
  AddTuneOptions(tune, arguments);
  AddSpaceOptions(tune, arguments);
  AddLaunchOptions(tune, arguments);
  AddOptimizerOptions(tune, arguments);
  AddRunOptions(tune, arguments);
  AddRecordingOptions(tune, arguments);
  tune.get_option("--seconds")
      ->description("For a measurement; default: 5, or less in a small budget");
  tune.get_option("--budget")->group("Device")->description("For the whole search; default: 120");
  tune.get_option("--pass")->description("As --pass=--coopt-promote: one more candidate");

  add(Command::kDevices, "devices", "List the devices and their matrix shapes, best first")
      .add_flag("--json", arguments.json, "Print JSON");

  try {
    app.parse(SplitOffProgram(argc, argv, arguments), argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const bool lacks_program =
        (run.parsed() || record.parsed() || exec.parsed()) && arguments.program.empty();
    throw std::runtime_error(
        error.what() + std::string(lacks_program ? "; put -- before the program" : "; see --help"));
  }
  if (app.get_subcommands().empty()) {
    throw std::runtime_error(
        "give a command: run, exec, record, compare, check, init, stats, suite, tune or devices; "
        "see "
        "--help");
  }
  const CLI::App& command = *app.get_subcommands()[0];
  if ((run.parsed() || record.parsed() || exec.parsed()) && arguments.program.empty()) {
    throw std::runtime_error("name the program after --, as in: " + command.get_name() +
                             " ... -- llama-bench -m model.gguf");
  }
  const bool takes_recordings =
      compare.parsed() || check.parsed() || stats.parsed() || tune.parsed();
  if (check.parsed() && arguments.first_module.empty() == arguments.program.empty())
    throw std::runtime_error(
        "check takes either a module or a recording, or -- and a program; see --help");
  if (check.parsed() && arguments.program.empty() && !arguments.recording.empty())
    throw std::runtime_error(
        "--recording is for a program; name an existing recording in place of the module");
  if (takes_recordings &&
      (!arguments.program.empty() || std::filesystem::is_directory(arguments.first_module))) {
    TakeAsRecording(command, arguments);
  } else if (takes_recordings && !check.parsed() && !arguments.html.empty()) {
    throw std::runtime_error("--html is for a recording, and " + arguments.first_module +
                             " is no folder");
  }
  const bool is_tuning = tune.parsed() || run.parsed();
  arguments.has_given_target = (run.parsed() || takes_recordings) && command.count("--target") != 0;
  if ((is_tuning ||
       (takes_recordings && (!arguments.recording.empty() || !arguments.program.empty()))) &&
      !arguments.has_given_target) {
    arguments.targets = {kAutoTarget};
  }
  if (is_tuning && arguments.seconds == 0.0)
    throw std::runtime_error("tune needs --seconds above 0");
  if (const auto runs = arguments.runs;
      runs && (*runs < 8 || *runs > 1000) && !(*runs == 0 && arguments.tunes))
    throw std::runtime_error("--runs takes 8 to 1000, or with --tune 0");
  if (run.parsed() && !arguments.tunes) NoteFlagsWithoutEffect(run, arguments);
  if (tune.parsed() && !arguments.recording.empty()) arguments.profile = arguments.output;
  return arguments;
}

}  // namespace coopt::bench
