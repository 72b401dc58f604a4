#include "tools/spirv-coopt-bench/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <set>

#include "coopt/coopt.hpp"
#include "src/io/module.hpp"
#include "tools/spirv-coopt-bench/option_groups.hpp"

namespace coopt::bench {
namespace {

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
      "everything was compared.");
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
        "see --help");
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
