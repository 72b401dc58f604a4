#include "tests/passes/case.hpp"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <regex>
#include <spirv/unified1/spirv.hpp11>
#include <sstream>
#include <stdexcept>

#include "src/io/file.hpp"
#include "src/io/text.hpp"

namespace coopt::test {
namespace {

[[noreturn]] void Reject(const std::string& word) {
  throw std::invalid_argument("a case's header holds the unknown word '" + word + "'");
}

// "a=b" gives "a" and "b". Without the separator, the second is empty.
std::pair<std::string, std::string> Split(const std::string& text, char separator) {
  const std::size_t at = text.find(separator);
  return {text.substr(0, at), at == std::string::npos ? "" : text.substr(at + 1)};
}

std::vector<std::string> WordsOf(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::uint32_t NumberOf(const std::string& text) {
  std::size_t used = 0;
  const long long number = std::stoll(text, &used);
  if (used != text.size()) Reject(text);
  return static_cast<std::uint32_t>(number);
}

bool IsPass(const std::string& flag) {
  return std::ranges::find(Passes(), flag, &PassInfo::flag) != Passes().end();
}

// One that may not appear would pass under any spelling, so it must be one that the manual lists.
void RequireKnownRemark(const std::string& remark) {
  static const std::string manual = io::ReadFile(SourcePath("docs/passes.md"));
  const auto [pass, code] = Split(remark, '.');
  if ((pass != "pipeline" && !IsPass("--coopt-" + pass)) ||
      manual.find('`' + code + '`') == std::string::npos) {
    Reject(remark);
  }
}

void RequireKnownOpcode(const std::string& name) {
  for (std::uint32_t opcode = 0; opcode <= spv::OpCodeMask; ++opcode) {
    if (name.substr(2) == spvOpcodeString(opcode)) return;
  }
  Reject(name);
}

Bytes Counting(float first) {
  std::vector<float> values(8192);
  std::iota(values.begin(), values.end(), first);
  return ToBytes(values);
}

void ApplyFlag(const std::string& flag, Options& options) {
  const auto [name, value] = Split(flag, '=');
  if (name == "--assume-in-bounds") {
    options.assume_in_bounds = true;
  } else if (name == "--assume-bindings-alias") {
    options.assume_bindings_distinct = false;
  } else if (name == "--fast-math") {
    options.fast_math = true;
  } else if (name == "--unroll-limit") {
    options.unroll_limit = NumberOf(value);
  } else if (name == "--shared-memory") {
    options.shared_memory_bytes = NumberOf(value);
  } else if (name == "--target") {
    options.target = FindTarget(value).value();
  } else if (name == "--registers") {
    const auto registers = static_cast<std::uint32_t>(NumberOf(value));
    options.target = {"custom", {{"custom", registers, registers, 0, 8}}};
    options.target.gpus[0].merges_read_only_loads = 1;
  } else if (name == "--spec") {
    const auto [id, text] = Split(value, '=');
    options.specializations[NumberOf(id)] = text;
  } else {
    options.passes.push_back(flag);  // The optimizer refuses one that it does not know.
  }
}

Inputs ReadDispatch(const std::string& line) {
  Inputs inputs = StandardInputs();
  for (const std::string& word : WordsOf(line)) {
    const auto [kind, assignment] = Split(word, ':');
    const auto [key, value] = Split(assignment, '=');
    if (kind == "spec") {
      inputs.spec[NumberOf(key)] = NumberOf(value);
    } else if (kind == "bind") {
      inputs.rebind[NumberOf(key)] = NumberOf(value);
    } else if (kind == "groups") {
      inputs.groups.at(std::string_view("xyz").find(key)) = NumberOf(value);
    } else if (kind == "address") {
      inputs.addresses[NumberOf(key)] = NumberOf(value);
    } else {
      Reject(word);
    }
  }
  return inputs;
}

std::map<std::string, std::uint32_t> CountsOf(const Result& result) {
  const Counts& counts = result.statistics.after;
  const std::vector<std::string> code = WordsOf(Disassemble(result.words));
  return {{"loads", counts.matrix_loads},
          {"stores", counts.matrix_stores},
          {"loop_loads", counts.loop_matrix_loads},
          {"loop_stores", counts.loop_matrix_stores},
          {"variables", counts.matrix_variables},
          {"loops", counts.loops},
          {"barriers", static_cast<std::uint32_t>(std::ranges::count(code, "OpControlBarrier"))}};
}

bool MeetsBound(const std::string& bound, const Result& result) {
  const std::size_t at = std::min(bound.find_first_of("<>="), bound.size());
  const std::string relation = bound.substr(at, 2);
  std::map<std::string, std::uint32_t> counts = CountsOf(result);
  if (bound.starts_with("Op")) {
    RequireKnownOpcode(bound.substr(0, at));
    counts[bound.substr(0, at)] = static_cast<std::uint32_t>(
        std::ranges::count(WordsOf(Disassemble(result.words)), bound.substr(0, at)));
  }
  for (const auto& [name, count] : counts) {
    if (bound.substr(0, at) != name) continue;
    if (relation == "<=") return count <= NumberOf(bound.substr(at + 2));
    if (relation == ">=") return count >= NumberOf(bound.substr(at + 2));
    if (relation == "==") return count == NumberOf(bound.substr(at + 2));
  }
  Reject(bound);
}

bool Meets(const std::string& expectation, const Result& result) {
  if (expectation == "same") return true;
  if (expectation.starts_with("has:")) {
    return std::regex_search(Disassemble(result.words), std::regex(expectation.substr(4)));
  }
  if (expectation == "unchanged") return !result.changed;
  if (expectation.find('.') == std::string::npos) {
    return MeetsBound(expectation, result);
  }
  const bool forbidden = expectation.starts_with('!');
  RequireKnownRemark(expectation.substr(forbidden ? 1 : 0));
  return forbidden != std::ranges::any_of(result.remarks, [&](const Remark& remark) {
           return remark.pass + "." + remark.reason == expectation.substr(forbidden ? 1 : 0);
         });
}

}  // namespace

Case ParseCase(const std::string& source) {
  // A comment is taken for a header's line if it starts with a word and a colon, or with a word and
  // what only a header holds.
  static const std::regex resembles(
      R"(\s*(//|;)\s*[\w-]+(\s*:|\s+(--|\w+[<>=]=\d|!?[a-z-]+\.[a-z]+-|spec:|same$|unchanged$)).*)");
  static const std::regex exact(R"((?://|;) ([a-z-]+):( .+|))");
  Case test{.options = Unlimited()};
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("//") == std::string::npos && !line.starts_with(';')) continue;
    if (line.starts_with("; Version: ")) continue;  // For the assembler.
    std::smatch parts;
    if (!std::regex_match(line, parts, exact)) {
      if (std::regex_match(line, resembles)) Reject(line);
      continue;
    }
    const std::string key = parts[1], text = parts[2];
    if (text.empty() && key != "execute") Reject(line);
    if (key == "flags") {
      for (const std::string& flag : WordsOf(text)) ApplyFlag(flag, test.options);
    } else if (key == "expect") {
      std::ranges::move(WordsOf(text), std::back_inserter(test.expectations));
    } else if (key == "has") {
      test.expectations.push_back("has:" + text.substr(1));
    } else if (key == "execute") {
      test.dispatches.push_back(ReadDispatch(text));
    } else if (key == "tolerance") {
      test.tolerance = std::stod(text);
    } else if (key == "patch") {
      test.patches.push_back(text.substr(1));
    } else if (key == "only-simulated") {
      test.is_only_simulated = true;
    } else if (key == "not-run") {
      test.why_not_run = text.substr(1);
    } else {
      Reject(key);
    }
  }
  if (test.dispatches.empty()) test.dispatches.push_back(StandardInputs());
  return test;
}

Case ReadCase(const std::filesystem::path& path) try {
  Case test = ParseCase(io::DecodeText(io::ReadFile(SourcePath(path))));
  test.path = path;
  return test;
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(path.string() + ": " + error.what());
}

Words Patch(const Words& words, const std::vector<std::string>& patches) {
  if (patches.empty()) return words;
  constexpr std::string_view kArrow = " => ";
  std::string text = Disassemble(words);
  for (const std::string& patch : patches) {
    const std::size_t arrow = patch.find(kArrow);
    const std::regex pattern(patch.substr(0, arrow));
    if (!std::regex_search(text, pattern)) throw std::invalid_argument("no match for " + patch);
    text = std::regex_replace(text, pattern, patch.substr(arrow + kArrow.size()));
  }
  return Assemble(text);
}

std::string FaultOf(const Result& result) {
  const auto abandoned = std::ranges::find(result.remarks, kAbandonedReason, &Remark::reason);
  return abandoned != result.remarks.end() ? abandoned->message : result.error;
}

std::vector<std::string> Unmet(const std::vector<std::string>& expectations, const Result& result) {
  std::vector<std::string> unmet;
  std::ranges::copy_if(expectations, std::back_inserter(unmet),
                       [&](const std::string& each) { return !Meets(each, result); });
  if (!FaultOf(result).empty()) unmet.push_back(FaultOf(result));
  return unmet;
}

std::string Describe(const Result& result) {
  std::ostringstream text;
  text << "got:";
  for (const auto& [name, count] : CountsOf(result)) {
    text << ' ' << name << "==" << count;
  }
  for (const Remark& remark : result.remarks) text << ' ' << remark.pass << '.' << remark.reason;
  text << '\n' << Disassemble(result.words);
  return text.str();
}

Options Unlimited() {
  return {.target = FindTarget("unlimited").value(),
          .check_passes = true,
          .assume_bindings_distinct = true};
}

Inputs StandardInputs() {
  static const std::vector<Bytes> buffers = {Counting(1), Counting(-8192.5), Counting(0.25)};
  return {.push = {3, 0, 1, 5}, .buffers = buffers};
}

}  // namespace coopt::test
