#include "tools/spirv-coopt-bench/exec.hpp"

#include <filesystem>

#include "src/driver/pipeline.hpp"
#include "src/formats/profile_file.hpp"
#include "src/io/text.hpp"
#include "src/ir/number_text.hpp"
#include "src/platform/self.hpp"
#include "src/runner/tune/candidates.hpp"
#include "src/runner/worker/temporary_folder.hpp"
#include "tools/spirv-coopt-bench/console.hpp"

namespace coopt::bench {

namespace fs = std::filesystem;
using runner::Error;

namespace {

// By "absolute" and "relative".
std::map<std::string, std::string> TolerancesOf(const Arguments& arguments) {
  std::map<std::string, std::string> given;
  for (const auto& [name, value] : {std::pair{"absolute", arguments.absolute_tolerance},
                                    {"relative", arguments.relative_tolerance}}) {
    if (value) given[name] = ir::FormatNumber(ir::Scalar::kF64, Encode(ir::Scalar::kF64, *value));
  }
  return given;
}

}  // namespace

// A flag overrides the variable that it stands for.
platform::Variables LayerSettings(const Arguments& arguments) {
  const Options& options = arguments.optimizer;
  platform::Variables settings;
  if (options.fast_math) settings["COOPT_FAST_MATH"] = "1";
  for (const auto& [kind, value] : TolerancesOf(arguments))
    settings[kind == "absolute" ? "COOPT_ABSOLUTE_TOLERANCE" : "COOPT_RELATIVE_TOLERANCE"] = value;
  if (options.assume_bindings_alias || options.assume_bindings_distinct) {
    settings["COOPT_ASSUME_BINDINGS_ALIAS"] = options.assume_bindings_alias ? "1" : "0";
    settings["COOPT_ASSUME_BINDINGS_DISTINCT"] = options.assume_bindings_distinct ? "1" : "0";
  }
  if (!arguments.profile.empty()) {
    settings["COOPT_PROFILE"] = fs::absolute(arguments.profile).string();
    return settings;
  }
  if (arguments.targets.size() > 1)
    throw Error("the layer takes one --target; add --tune to try several");
  if (arguments.has_given_target) settings["COOPT_TARGET"] = arguments.targets.at(0);
  if (!options.validate) settings["COOPT_VALIDATE"] = "0";
  for (const std::string& flag : options.passes) {
    if (!IsOurs(flag)) throw Error("the layer runs only spirv-coopt's own passes, and not " + flag);
    if (const std::string problem = ProblemWithValue(flag); !problem.empty()) throw Error(problem);
    settings["COOPT_PASSES"] += flag + " ";
  }
  return settings;
}

platform::Variables UsersVariables(const Arguments& arguments) {
  platform::Variables variables;
  for (const std::string& each : arguments.variables) {
    const std::size_t equals = each.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw Error("--env takes NAME=VALUE, not '" + each + "'");
    variables[each.substr(0, equals)] = each.substr(equals + 1);
  }
  return variables;
}

std::string ExecCommand(const Arguments& arguments, const std::vector<std::string>& program,
                        bool hides_details) {
  std::vector<std::string> words = {hides_details ? "spirv-coopt-bench" : arguments.own_name,
                                    "exec"};
  if (!arguments.profile.empty())
    words.insert(words.end(), {"--profile", hides_details ? io::FileNameIn(arguments.profile)
                                                          : arguments.profile});
  if (arguments.optimizer.fast_math) words.emplace_back("--fast-math");
  for (const auto& [kind, value] : TolerancesOf(arguments))
    words.insert(words.end(), {"--" + kind + "-tolerance", value});
  if (arguments.optimizer.assume_bindings_distinct)
    words.emplace_back("--assume-bindings-distinct");
  platform::Variables variables = UsersVariables(arguments);
  // These have no flag of exec's own.
  for (const auto& [name, value] :
       arguments.profile.empty() ? LayerSettings(arguments) : platform::Variables()) {
    if (name == "COOPT_TARGET" || name == "COOPT_PASSES" || name == "COOPT_VALIDATE")
      variables[name] = value;
  }
  for (const auto& [name, value] : variables)
    words.insert(words.end(), {"--env", name + "=" + (hides_details ? "..." : value)});
  words.emplace_back("--");
  if (program.empty()) {
    words.emplace_back("PROGRAM...");
  } else if (hides_details) {
    words.push_back(io::FileNameIn(program[0]));
    if (program.size() > 1) words.emplace_back("...");
  } else {
    words.insert(words.end(), program.begin(), program.end());
  }
  return runner::CommandLine(words);
}

int Exec(const Arguments& arguments, const runner::Environment& environment) {
  if (!arguments.profile.empty()) {
    if (!fs::exists(arguments.profile))
      throw Error(arguments.profile + " does not exist; `run --tune` makes a profile");
    if (!formats::ReadProfile(arguments.profile).has_winners())
      Complain("note", arguments.profile + " has no winners, so nothing is changed");
  }
  const runner::Environment with =
      environment.With(UsersVariables(arguments)).WithLayer(LayerSettings(arguments));
  const runner::TemporaryFolder scratch;
  platform::CatchInterrupts();
  const auto [status, layer] = RunWithEvents(arguments.program, with, "", scratch / "events");
  if (!layer.was_loaded) {
    Complain("warning", WhyNotLoaded(arguments.program, with));
  } else {
    Complain("note", "the layer changed " + std::to_string(layer.changed_pipelines) + " of " +
                         std::to_string(layer.changed_pipelines + layer.unchanged_pipelines) +
                         " pipelines with matrices" +
                         (layer.switched_pipelines == 0
                              ? ""
                              : ", and had winners for single launches of " +
                                    std::to_string(layer.switched_pipelines) + " pipelines"));
  }
  return status;
}

}  // namespace coopt::bench
