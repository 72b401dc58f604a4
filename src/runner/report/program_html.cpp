// A program's page: the answer, where the time goes, and then each kernel.
#include <algorithm>
#include <sstream>
#include <utility>

#include "coopt/coopt.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/page.hpp"
#include "src/runner/report/program.hpp"
#include "src/runner/tune/candidates.hpp"

namespace coopt::runner {
namespace {

constexpr const char* kProgramStyle = R"(
body { max-width: 56rem; overflow-wrap: anywhere; } h1 { font-size: 1.5rem; line-height: 1.3; }
h3 { margin: 0; } h4 { margin: .9rem 0 .2rem; } ul { margin: .2rem 0; padding-left: 1.2rem; }
a { color: inherit; } code { font-size: .9em; } th { overflow-wrap: normal; }
td + td { white-space: nowrap; } td:last-child { white-space: normal; overflow-wrap: normal; }
td:first-child { width: 50%; } th, td { padding-left: 0; }
section { border-top: 1px solid var(--rule); padding: 1rem 0; } section p { margin: .3rem 0; }
.bar { height: .55rem; margin: .2rem 0; min-width: 1px; background: var(--quiet); }
.bar.matrix { background: var(--ours); } .bar.won { background: var(--good); }
.times { display: grid; grid-template-columns: auto 1fr auto; gap: 0 .7rem; align-items: center;
  margin: .6rem 0; font-variant-numeric: tabular-nums; }
)";

std::string Bar(double share, const char* style) {
  return std::string("<div class=\"bar ") + style +
         "\" style=\"width:" + Percent(std::clamp(share, 0.0, 1.0)) + "\"></div>";
}

std::string StatusSpan(const KernelResult& result) {
  using enum KernelStatus;
  std::string style = result.status == kEqual ? Name(result.verdict) : "quiet";
  if (result.status == kWinner) style = "faster";
  if (result.status == kFailed || result.status == kDifferent || result.status == kUnfaithful ||
      result.status == kNothingCompared)
    style = "failed";
  return "<span class=\"" + style + "\">" + StatusPhrase(result) + "</span>";
}

void WriteTimes(std::ostream& out, double seconds, const Ratio& ratio, bool has_won) {
  const double scale = std::max(1.0, ratio.estimate);
  out << "<div class=\"times\"><span>Before</span>" << Bar(1 / scale, "") << "<span>"
      << Duration(seconds) << "</span><span>After</span>"
      << Bar(ratio.estimate / scale, has_won ? "won" : "") << "<span>"
      << Duration(seconds * ratio.estimate) << "</span></div>\n";
}

void WriteOverview(std::ostream& out, const ProgramReport& report) {
  const Recording& recording = report.recording;
  const Usage total = recording.Total();
  const auto row = [&](const std::string& title, const Usage& usage, const char* style,
                       const std::string& result) {
    out << "<tr><td>" << title << Bar(ShareOf(usage, total), style) << "</td><td>"
        << Percent(ShareOf(usage, total)) << "</td><td>" << result << "</td></tr>\n";
  };
  out << "<h2>Where the GPU time "
         "goes</h2>\n<table><tr><th>Kernel</th><th>Share</th><th>Result</th></tr>\n";
  for (const RecordedKernel* kernel : recording.HottestFirst()) {
    const KernelResult& result = report.ResultOf(*kernel);
    if (report.JobsOf(*kernel).empty()) {
      row(Escape(kernel->Title()), kernel->Total(), "", StatusSpan(result));
      continue;
    }
    row("<a href=\"#k" + kernel->name + "\">" + Escape(kernel->Title()) + "</a>", kernel->Total(),
        "matrix",
        StatusSpan(result) +
            (result.seconds > 0 ? "<small>" + Interval(result.ratio) + "</small>" : ""));
  }
  if (recording.others.dispatches != 0)
    row("Code that the layer did not get", recording.others, "",
        "<span class=\"quiet\">left alone</span>");
  out << "</table>\n";
}

void WriteCauses(std::ostream& out, const char* heading, const std::vector<CauseSummary>& causes) {
  if (causes.empty()) return;
  out << "<h4>" << heading << "</h4>\n<ul>";
  for (const CauseSummary& cause : causes) {
    out << "<li>" << cause.count << " &times; " << Escape(cause.message) << "<small><code>"
        << Escape(cause.code) << "</code>";
    for (const std::string& place : cause.places) out << " &middot; " << Escape(place);
    out << "</small></li>\n";
  }
  out << "</ul>\n";
}

void WriteKernel(std::ostream& out, const ProgramReport& report, const RecordedKernel& kernel) {
  const KernelResult& result = report.ResultOf(kernel);
  const Usage usage = kernel.Total();
  out << "<section id=\"k" << kernel.name << "\"><h3>" << Escape(kernel.Title())
      << "</h3>\n<small><code>" << kernel.name
      << ".spv</code> &middot; dispatches: " << usage.dispatches << " &middot; "
      << Duration(usage.seconds) << " in all</small>\n<p>" << StatusSpan(result);
  if (result.seconds > 0) {
    out << ": the variant &ldquo;" << Escape(result.variant) << "&rdquo; takes "
        << Interval(result.ratio) << " of the time of a dispatch.</p>\n";
    WriteTimes(out, result.seconds, result.ratio, result.status == KernelStatus::kWinner);
  } else {
    out << "</p>\n";
  }
  if (!result.note.empty()) out << "<p>" << Escape(result.note) << "</p>\n";
  for (const std::string& obstacle : ObstaclesOf(kernel, result))
    out << "<p>" << Escape(obstacle) << "</p>\n";
  for (const std::string& line : LaunchLines(report, kernel))
    out << "<p>" << Escape(line) << "</p>\n";
  if (!result.rewrites.empty()) {
    out << "<p class=\"quiet\">";
    const char* separator = "In the code, ";
    for (const CodeFigure& figure : result.figures) {
      out << std::exchange(separator, "; ") << Escape(figure.name) << ": "
          << Change(figure, "&rarr;");
    }
    out << ".</p>\n";
  }
  const bool is_kept = report.task != Task::kTune || result.status == KernelStatus::kWinner;
  WriteCauses(out, is_kept ? "What was rewritten" : "What was tried, and not kept",
              result.rewrites);
  WriteCauses(out, "What blocked more", result.obstacles);
  if (result.status == KernelStatus::kWinner) {
    out << "<h4>Flags</h4><code>" << Escape(CommandLine(result.flags)) << "</code>\n";
  }
  out << "</section>\n";
}

}  // namespace

std::string ProgramHtml(const ProgramReport& report) {
  const std::string program = report.recording.ProgramName();
  std::ostringstream out;
  out << PageStart("spirv-coopt: " + program, kProgramStyle) << "<h1>" << Escape(Headline(report))
      << "</h1>\n<p class=\"quiet\"><code>" << Escape(program) << "</code></p>\n";
  if (const auto& timing = report.timing) {
    WriteTimes(out, timing->decisive().before, timing->decisive().ratio,
               timing->verdict() == Verdict::kFaster);
  }
  out << "<ul>";
  for (const std::string& caveat : Caveats(report)) out << "<li>" << Escape(caveat) << "</li>\n";
  out << "</ul>\n";
  if (!report.how_to_use.empty())
    out << "<p>To use it: <code>" << Escape(report.how_to_use) << "</code></p>\n";
  if (!report.recording.kernels.empty()) WriteOverview(out, report);
  const std::vector<const RecordedKernel*> kernels = report.KernelsWithJobs();
  if (!kernels.empty()) out << "<h2>Kernels</h2>\n";
  for (const RecordedKernel* kernel : kernels) WriteKernel(out, report, *kernel);
  out << "<p class=\"quiet\">Ratios are the time after divided by the time before, with 99% "
         "intervals. "
         "A winner's is from a second measurement, made after it was chosen. spirv-coopt "
      << Version() << "</p>\n</body></html>\n";
  return out.str();
}

}  // namespace coopt::runner
