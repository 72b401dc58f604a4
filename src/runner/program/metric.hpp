// A number in a program's output.
#pragma once

#include <regex>
#include <string>

namespace coopt::runner {

class Metric {
 public:
  // Throws Error unless it is a regular expression.
  explicit Metric(std::string pattern);

  const std::string& pattern() const { return pattern_; }

  // What the first group holds in the last match, or all of that match if there is no group. Each
  // line is matched alone. Throws Error unless it is a number above 0.
  double FindIn(const std::string& output) const;

 private:
  std::string pattern_;
  std::regex expression_;
};

}  // namespace coopt::runner
