#include "src/runner/report/format.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "src/io/text.hpp"

namespace coopt::runner {
namespace {

std::string EqualSentence(const Comparison& comparison) {
  std::uint64_t tolerated = 0;
  for (const VariantResult& variant : comparison.variants) {
    tolerated = std::max(tolerated, variant.differences.tolerated);
  }
  std::string text = tolerated == 0
                         ? "Outputs match bit for bit"
                         : "Outputs match, " + Elements(tolerated) + " by the tolerance only";
  text += "; " + WrittenPhrase(comparison.written, comparison.nans) + ".";
  if (!comparison.matches_program) return text;
  return text + (*comparison.matches_program ? " They are the program's own."
                                             : " They are NOT what the program wrote.");
}

std::string DifferentSentence(const Comparison& comparison) {
  std::string text = "Outputs DIFFER";
  for (const VariantResult& variant : comparison.variants) {
    if (!variant.differs()) continue;
    text += "; " + variant.name + " in " + Elements(variant.differences.count);
    if (!variant.repeatable) text += ", and from itself between runs";
  }
  if (!comparison.reference_error.empty()) {
    text += "; " + comparison.variants[0].name +
            " disagrees with the host: " + comparison.reference_error;
  }
  return text + ".";
}

}  // namespace

std::string Fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string Duration(double seconds) {
  const char* unit = " s";
  for (const char* smaller : {" ms", " us", " ns"}) {
    if (seconds >= 1) break;
    seconds *= 1000;
    unit = smaller;
  }
  return Fixed(seconds, seconds < 10 ? 3 : seconds < 100 ? 2 : 1) + unit;
}

std::string Interval(const Ratio& ratio) {
  return Fixed(ratio.estimate, 3) + " [" + Fixed(ratio.low, 3) + ", " + Fixed(ratio.high, 3) + "]";
}

std::string DeviceLine(const DeviceLabel& device) {
  return device.name + " (" + device.kind + (device.driver.empty() ? "" : "; ") + device.driver +
         ")";
}

std::string WhyUntimed(const VariantResult& variant) { return variant.ran ? "differs" : "failed"; }

std::string PendingSentence(const SuiteResult& suite) {
  std::string names;
  for (const std::string& name : suite.pending) names += (names.empty() ? "" : ", ") + name;
  return names.empty() ? "" : "The run is unfinished. Yet to run: " + names + ".";
}

std::string OutcomeSentence(const Comparison& comparison) {
  const VariantResult& first = comparison.variants[0];
  switch (comparison.outcome) {
    case Outcome::kEqual:
      return EqualSentence(comparison);
    case Outcome::kDifferent:
      return DifferentSentence(comparison);
    case Outcome::kWroteNothing:
    case Outcome::kNothingCompared:
      return comparison.gap;
    case Outcome::kUnrepeatable:
      return first.name + " differs from itself between runs, in " +
             Elements(first.differences.count) +
             ", so nothing can be compared with it. Look for a race or for uninitialized memory, "
             "or give a tolerance.";
    case Outcome::kWrong:
      return first.name + " disagrees with the host: " + comparison.reference_error + ".";
  }
  return "";
}

std::string NoteOn(const WorkloadResult& result) {
  if (!result.comparison) return result.skipped + result.error;
  const Comparison& comparison = *result.comparison;
  std::string note;
  for (const std::string& part :
       {comparison.outcome != Outcome::kEqual ? OutcomeSentence(comparison) : "", result.error,
        comparison.timing ? comparison.timing->doubt : ""}) {
    if (!part.empty()) note += (note.empty() ? "" : note.ends_with('.') ? " " : "; ") + part;
  }
  return note;
}

std::string Elements(std::uint64_t count) {
  return std::to_string(count) + (count == 1 ? " element" : " elements");
}

std::string WrittenPhrase(std::uint64_t written, std::uint64_t nans) {
  return "the kernel changed " + Elements(written) + ", " +
         (nans == 0 ? "none to NaN"
                    : std::to_string(nans) + " of them to NaN, which can hide differences");
}

std::string DifferencesTable(const Differences& differences, const std::string& first,
                             const std::string& second) {
  std::vector<std::vector<std::string>> rows = {{"buffer", "byte", "element", first, second}};
  for (const Difference& difference : differences.first) {
    rows.push_back({difference.buffer, std::to_string(difference.offset), difference.element,
                    difference.expected, difference.actual});
  }
  return Table(rows);
}

std::string Line(const std::string& text) { return io::TerminalSafe(text) + "\n"; }

std::string Table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], io::TerminalSafe(row[i]).size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = io::TerminalSafe(row[i]);
      line += cell + std::string(widths[i] + 2 - cell.size(), ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace coopt::runner
