#include "tools/spirv-coopt/arguments.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "coopt/coopt.hpp"
#include "src/driver/pipeline.hpp"
#include "src/io/file.hpp"
#include "src/io/module.hpp"
#include "src/io/parallel.hpp"
#include "src/io/shared_flags.hpp"
#include "src/io/spec.hpp"
#include "src/io/validator_flags.hpp"
#include "tools/spirv-coopt/command_line.hpp"

namespace coopt::cli {
namespace {

namespace fs = std::filesystem;

// The options that need more work than CLI11 does.
struct RawArguments {
  std::string output_folder;
  std::string format;
  bool assembly = false;
  std::string remarks;
  std::string stats;
  std::string target = Target{}.name;
  std::vector<std::string> specs;
  std::string workload;
  std::optional<std::uint32_t> subgroup_size;
};

std::string TargetNames() {
  std::string names;
  for (const Target& target : BuiltInTargets()) names += (names.empty() ? "" : ", ") + target.name;
  return names;
}

std::string PassHelp() {
  std::ostringstream help;
  help << "Passes, run in the order given (with none, --coopt):\n";
  for (const PassInfo& pass : Passes()) {
    if (pass.flag == "--coopt-pad")
      help << " Not in --coopt, since only a timing can choose them:\n";
    help << "  " << std::left << std::setw(28) << UsageOf(pass.flag) << pass.summary << "\n";
  }
  help << "  and spirv-opt's pass flags, such as -O and --strip-debug\n"
          "  -Oconfig=FILE stands for the flags in that file\n\n"
          "Examples:\n"
          "  spirv-coopt in.spv -o out.spv --stats\n"
          "  spirv-coopt in.spv -o out.spv --spec 0=128 --spec 1=64 --target nvidia\n"
          "  spirv-coopt in.spv --remarks\n"
          "  spirv-coopt shaders/*.spv -o optimized/ --coopt --strip-debug\n\n"
          "The exit status is 0, or 1 with a message. A failure leaves the output file alone.\n";
  return help.str();
}

void AddFileOptions(CLI::App& app, Arguments& arguments, RawArguments& raw) {
  app.option_defaults()->group("Files");
  app.add_option("INPUT", arguments.inputs, "SPIR-V binary, hex or assembly; - is standard input")
      ->type_name("");
  CLI::Option* output =
      app.add_option("-o,--output", arguments.output, "File or folder; - is standard output")
          ->option_text("PATH");
  app.add_option("--output-dir", raw.output_folder, "Folder for the outputs, created if need be")
      ->option_text("FOLDER")
      ->excludes(output);
  CLI::Option* format =
      app.add_option("--format", raw.format, "Default: assembly if the output ends in .spvasm")
          ->option_text("binary|assembly")
          ->check(CLI::IsMember({"binary", "assembly"}));
  app.add_flag("-S", raw.assembly, "The same as --format assembly")
      ->option_text(" ")
      ->excludes(format);
  app.add_flag("--raw-id", arguments.raw_ids, "Write ids in assembly as numbers, as remarks do");
  io::AddNumber(app, "-j,--jobs", arguments.jobs, "Files to work on at once; default: one per core")
      ->option_text("N")
      ->check(CLI::Range(1, 1024));
}

void AddOptimizerOptions(CLI::App& app, Arguments& arguments, RawArguments& raw) {
  Options& options = arguments.options;
  app.option_defaults()->group("Optimization");
  app.add_option("--spec", raw.specs, "Fix a specialization constant, by id or name; repeatable")
      ->option_text("ID=VALUE")
      ->allow_extra_args(false);
  app.add_flag("--final-spec", arguments.facts.constants_are_final,
               "Fix the other constants too, at their defaults");
  io::AddNumber(app, "--subgroup-size", raw.subgroup_size,
                "The size that the pipeline will run with; default: the target's")
      ->type_name("N");
  app.add_option("--workload", raw.workload, "Take all constants and the subgroup size from it")
      ->type_name("FILE");
  app.add_option("--target", raw.target, TargetNames() + "; default: " + raw.target)
      ->type_name("NAME");
  io::AddNumber(app, "--shared-memory", options.shared_memory_bytes,
                "The device's limit, for --coopt-pad; default: the target's")
      ->type_name("BYTES");
  app.add_flag("--assume-in-bounds", options.assume_in_bounds,
               "No matrix access relies on robust buffer access");
  io::AddBindingFlags(app, options);
  app.add_flag("--fast-math", options.fast_math, "Allow rewrites that change rounding");
  io::AddNumber(
      app, "--unroll-limit", options.unroll_limit,
      "The most instructions that unrolling and inlining may add to a function; default: " +
          std::to_string(options.unroll_limit))
      ->type_name("N");
  io::AddNumber(app, "--rewrite-limit", options.rewrite_limit,
                "Stop after N rewrites, to find a wrong one by bisection")
      ->type_name("N");
}

void AddReportOptions(CLI::App& app, Arguments& arguments, RawArguments& raw) {
  app.option_defaults()->group("Reports (on standard output, or standard error if that is taken)");
  app.add_flag("--remarks{text}", raw.remarks,
               "Explain rewrites made and not made, by cause; =all lists each")
      ->option_text(" ")
      ->check(CLI::IsMember({"text", "all", "json"}));
  app.add_flag("--stats{text}", raw.stats, "Count loads, stores and variables before and after")
      ->option_text(" ")
      ->check(CLI::IsMember({"text", "json"}));
  app.add_flag("--print-analysis", arguments.print_analysis,
               "Show what the analyses know, as text");
  app.add_option("--report", arguments.report, "Write them to this file instead")
      ->type_name("FILE");
}

void AddStockOptions(CLI::App& app, Arguments& arguments) {
  Options& options = arguments.options;
  app.option_defaults()->group("As in spirv-opt and spirv-val");
  io::AddValidatorFlags(app, options, "the newest SPIR-V");
  app.add_flag("--preserve-bindings", options.preserve_bindings);
  app.add_flag("--preserve-interface", options.preserve_interface);
  app.add_flag("--preserve-spec-constants", options.preserve_spec_constants);
  app.add_flag("--validate-after-all", options.validate_after_all,
               "Validate the module after each pass, and check ours against their contract");
  app.add_flag("--print-all", arguments.print_all,
               "Print the module to standard error before each pass and after the last");
  app.add_flag("--time-report", arguments.time_report, "Print each pass's time to standard error");
}

// Shows a flag with an optional value as users type it, not as CLI11 declares it.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    const std::string name = CLI::Formatter::make_option_name(option, is_positional);
    return name.ends_with("{text}") ? name.substr(0, name.find('{')) + "[=text|json]" : name;
  }
};

ReportFormat ReportFormatNamed(const std::string& name) {
  if (name.empty()) return ReportFormat::kNone;
  if (name == "all") return ReportFormat::kAll;
  return name == "json" ? ReportFormat::kJson : ReportFormat::kText;
}

// Only the library knows every pass flag. Asking it now reports a typing mistake once, not once a
// file, and before the mistake's stray operand is taken for an input.
void CheckOptions(Options options) {
  options.validate = false;
  const std::vector<std::uint32_t> empty_module = io::Assemble(
      "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450", options.target_env);
  const Result result = Optimize(empty_module, options);
  if (result.status == Status::kBadOptions) throw io::Error(result.error);
}

void FinishOptions(const RawArguments& raw, Arguments& arguments) {
  Options& options = arguments.options;
  const std::optional<Target> target = FindTarget(raw.target);
  if (!target) throw io::Error("unknown target " + raw.target + "; choose from " + TargetNames());
  options.target = *target;
  arguments.specs = io::ParseSpecs(raw.specs);
  for (const auto& [id, value] : arguments.specs.by_id) options.specializations[id] = value;
  if (!raw.workload.empty()) {
    arguments.workload = formats::ParseWorkload(io::ReadFile(raw.workload), raw.workload);
    for (const auto& [id, value] : options.specializations) arguments.workload.spec.erase(id);
    arguments.facts.constants_are_final = true;
    arguments.settings_files.push_back(raw.workload);
  }
  arguments.facts.subgroup_size = raw.subgroup_size.value_or(arguments.workload.subgroup_size);
  const std::string problem = io::SubgroupSizeProblem(arguments.facts.subgroup_size);
  if (!problem.empty()) throw io::Error("--subgroup-size: " + problem);
  // An unknown specialization id is told by a remark.
  options.remarks = !raw.remarks.empty() || !raw.specs.empty() || !raw.workload.empty();
  CheckOptions(options);
}

bool NamesFolder(const std::string& output, std::size_t input_count) {
  if (output.empty() || output == "-") return false;
  std::error_code ignored;
  if (fs::exists(output, ignored)) return fs::is_directory(output, ignored);
  if (!fs::path(output).has_filename()) return true;
  return input_count > 1 && !io::HasExtension(output, ".spv") &&
         !io::HasExtension(output, ".spvasm");
}

void FinishFiles(const RawArguments& raw, Arguments& arguments) {
  arguments.remarks = ReportFormatNamed(raw.remarks);
  arguments.stats = ReportFormatNamed(raw.stats);
  if (raw.format == "binary") arguments.format = ModuleFormat::kBinary;
  if (raw.format == "assembly" || raw.assembly) arguments.format = ModuleFormat::kAssembly;
  if (!raw.output_folder.empty()) arguments.output = raw.output_folder;
  arguments.output_is_folder =
      !raw.output_folder.empty() || NamesFolder(arguments.output, arguments.inputs.size());

  const bool reports = !raw.remarks.empty() || !raw.stats.empty() || arguments.print_analysis;
  if (arguments.print_analysis && (raw.remarks == "json" || raw.stats == "json")) {
    throw io::Error("--print-analysis gives text, which cannot be mixed with a JSON report");
  }
  for (const std::string& input : arguments.inputs) {
    if (reports && (input == "json" || input == "text") && !fs::exists(input)) {
      throw io::Error("a report's format follows an equals sign, as in --stats=" + input);
    }
  }
  if (arguments.print_all || arguments.time_report) {
    arguments.jobs = 1;
    if ((raw.remarks == "json" || raw.stats == "json") && arguments.report.empty() &&
        io::IsStandardOutput(arguments.output)) {
      throw io::Error(
          "the JSON report would share standard error with other text; add --report FILE");
    }
  }
  if (arguments.inputs.empty()) throw io::Error("no input is given; see spirv-coopt --help");
  if (arguments.output.empty() && !reports) {
    throw io::Error("no output is given; add -o FILE, or --stats or --remarks to only report");
  }
  if (!arguments.report.empty() && !reports) throw io::Error("--report needs --remarks or --stats");
  if (arguments.inputs.size() > 1 && !arguments.output.empty() && !arguments.output_is_folder) {
    throw io::Error("several inputs need an output folder, which " + arguments.output + " is not");
  }
}

}  // namespace

std::optional<Arguments> ParseArguments(int argc, char** argv) {
  Arguments arguments;
  arguments.jobs = io::CoreCount();
  RawArguments raw;

  CLI::App app("Optimizes SPIR-V modules that use cooperative matrices.", "spirv-coopt");
  app.set_version_flag("--version", "spirv-coopt " + Version());
  app.formatter(std::make_shared<HelpFormatter>());
  app.get_formatter()->column_width(38);
  // Whatever is left over is a pass flag, and keeps its place among the others.
  app.allow_extras();
  AddFileOptions(app, arguments, raw);
  AddOptimizerOptions(app, arguments, raw);
  AddReportOptions(app, arguments, raw);
  AddStockOptions(app, arguments);
  const CommandLine line = ExpandCommandLine({argv + std::min(argc, 1), argv + argc});
  arguments.settings_files = line.config_files;
  try {
    app.parse(std::vector<std::string>(line.words.rbegin(), line.words.rend()));
  } catch (const CLI::CallForHelp&) {
    io::WriteFile("-", app.help() + "\n" + PassHelp());
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    io::WriteFile("-", std::string(version.what()) + "\n");
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw io::Error(std::string(error.what()) + "; see spirv-coopt --help");
  }
  arguments.options.passes = app.remaining();
  std::erase(arguments.options.passes, "--");

  FinishOptions(raw, arguments);
  FinishFiles(raw, arguments);
  return arguments;
}

}  // namespace coopt::cli
