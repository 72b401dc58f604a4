// Wording that the reports share.
#pragma once

#include <string>
#include <vector>

#include "src/runner/suite/suite.hpp"

namespace coopt::runner {

std::string Fixed(double value, int decimals);
std::string Duration(double seconds);      // "1.23 ms"
std::string Interval(const Ratio& ratio);  // "0.950 [0.945, 0.955]"
// What "equal" rests on: "the kernel changed 64 elements, none to NaN".
std::string WrittenPhrase(std::uint64_t written, std::uint64_t nans);
std::string Elements(std::uint64_t count);  // "1 element"
std::string DeviceLine(const DeviceLabel& device);

// What stands in place of the timing of a variant that has none, in a comparison that was timed.
std::string WhyUntimed(const VariantResult& variant);
// That some workloads have yet to run, or nothing.
std::string PendingSentence(const SuiteResult& suite);

// One sentence on the outputs.
std::string OutcomeSentence(const Comparison& comparison);
// Why a workload lacks verdicts, or nothing.
std::string NoteOn(const WorkloadResult& result);

// With its line end, made safe for a terminal.
std::string Line(const std::string& text);
// Aligned columns, made safe for a terminal.
std::string Table(const std::vector<std::vector<std::string>>& rows);
std::string DifferencesTable(const Differences& differences, const std::string& first,
                             const std::string& second);

}  // namespace coopt::runner
