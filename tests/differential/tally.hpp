// What a campaign counts: a pass that rarely fires is untested.
#pragma once

#include <iosfwd>

#include "tests/differential/check.hpp"

namespace coopt::differential {

class Tally {
 public:
  void Add(const Verdict& verdict);
  // In how many programs that was counted. For rewrites, the name may also be a pass's.
  std::uint32_t Programs(Topic topic, const std::string& name) const;
  // As Markdown tables.
  void Print(std::ostream& out) const;

 private:
  struct Total {
    std::uint32_t programs = 0;
    std::uint64_t times = 0;
  };

  std::map<std::pair<Topic, std::string>, Total> totals_;
};

}  // namespace coopt::differential
