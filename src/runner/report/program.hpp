// Reports on a whole program. Names from programs, modules and drivers stay text in each.
#pragma once

#include "src/runner/program/program_report.hpp"

namespace coopt::runner {

std::string ProgramText(const ProgramReport& report);
std::string ProgramHtml(const ProgramReport& report);
std::string ProgramJson(const ProgramReport& report);
// The settings and results of ProgramJson's text. Throws Error.
ProgramReport ParseProgramJson(const std::string& text);

// A worker's answer.
std::string ResultJson(const KernelResult& result);
KernelResult ParseResultJson(const std::string& text);

// Wording that the text and the page share.

// The answer, in a sentence or two.
std::string Headline(const ProgramReport& report);
// What else the reader must know, a sentence each.
std::vector<std::string> Caveats(const ProgramReport& report);
std::string StatusPhrase(const KernelResult& result);
// Its name, and the start of its label.
std::string ShortTitle(const RecordedKernel& kernel);
std::string ShortTitle(const Job& job);
// A line on its space, and one for each launch that was searched.
std::vector<std::string> LaunchLines(const ProgramReport& report, const RecordedKernel& kernel);
// How much of the GPU time there is something to try on, as far as is known.
std::string ScopeSentence(const ProgramReport& report);
// Why some of its dispatches cannot be replayed, with their counts.
std::vector<std::string> ObstaclesOf(const RecordedKernel& kernel, const KernelResult& result);
std::string Percent(double share);
std::string Change(const CodeFigure& figure, const char* arrow);  // "2 -> 0.50"

}  // namespace coopt::runner
