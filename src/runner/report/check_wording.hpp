// What check's three reports share.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "src/runner/report/check.hpp"

namespace coopt::runner {

// By their keys in the JSON.
std::vector<std::pair<std::string, std::uint64_t>> ListCounts(const simulator::Counts& counts);

// A module's own faults come first.
std::string VerdictSentence(const Simulation& simulation, bool only_added);
// On schedules, expectations and what was not checked.
std::vector<std::string> Remarks(const Simulation& simulation);
std::string ScopeSentence(const CheckedLaunch& launch);
std::string SummarySentence(const CheckReport& report);

std::string Heading(const CheckedLaunch& launch);
std::string Heading(const CheckedFault& fault);  // "data-race: OpStore %5 at a.comp:9"
std::string SourceLineOf(const Site& site);      // "a.comp:9", or its instruction
std::string CostOf(const simulator::AccessProfile& access);
std::string Describe(const simulator::Remedy& remedy);

// The worst few that waste something, or have a remedy.
std::vector<const simulator::AccessProfile*> WorstAccesses(const Simulation& simulation,
                                                           std::size_t most);
// "a.comp:3-5, 9", for each file.
std::vector<std::string> LinesThatNeverRan(const Simulation& simulation);

// Of a recording, those that deserve a section: the first of the few hottest kernels, and any with
// a finding that its kernel's earlier launches lack.
std::vector<const CheckedLaunch*> NotableLaunches(const CheckReport& report, std::size_t hottest);
// With a row of headings.
std::vector<std::vector<std::string>> KernelRows(const CheckReport& report);

}  // namespace coopt::runner
