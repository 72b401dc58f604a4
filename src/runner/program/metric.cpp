#include "src/runner/program/metric.hpp"

#include <charconv>
#include <cmath>
#include <optional>
#include <sstream>

#include "src/io/error.hpp"
#include "src/io/spec.hpp"

namespace coopt::runner {

Metric::Metric(std::string pattern) : pattern_(std::move(pattern)) {
  try {
    expression_ = pattern_;
  } catch (const std::regex_error& error) {
    throw io::Error("--metric '" + pattern_ + "' is no regular expression: " + error.what());
  }
}

double Metric::FindIn(const std::string& output) const {
  constexpr std::size_t kLongestLine = 2000;  // The library recurses for each character.
  std::optional<std::string> found;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    line.erase(0, line.size() - std::min(line.size(), kLongestLine));
    for (std::sregex_iterator match(line.begin(), line.end(), expression_), end; match != end;
         ++match) {
      if (!match->str().empty()) found = io::Trim(match->str(match->size() > 1 ? 1 : 0));
    }
  }
  if (!found)
    throw io::Error("--metric '" + pattern_ + "' matches no line of the program's output");
  double value = 0;
  const auto [end, error] = std::from_chars(found->data(), found->data() + found->size(), value);
  if (error != std::errc() || end != found->data() + found->size() || !std::isfinite(value) ||
      value <= 0) {
    throw io::Error("--metric '" + pattern_ + "' gives '" + *found +
                    "', which is no number above 0; put the number alone in the first (...)");
  }
  return value;
}

}  // namespace coopt::runner
