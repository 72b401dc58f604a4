#include "tools/spirv-coopt-bench/option_groups.hpp"

#include <cmath>

#include "coopt/coopt.hpp"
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

}  // namespace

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
                 "Also compare the number that the program prints in the first (...); repeatable")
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

}  // namespace coopt::bench
