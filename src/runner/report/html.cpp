// The suite's page. Charts are inline SVG.
#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "coopt/coopt.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/page.hpp"
#include "src/runner/report/report.hpp"

namespace coopt::runner {
namespace {

constexpr const char* kSuiteStyle = R"(
.scroll { overflow-x: auto; } svg { min-width: 44rem; max-width: 60rem; display: block; }
svg text { fill: var(--text); font-size: 13px; } .band { fill: var(--band); }
.grid { stroke: var(--rule); } .unit { stroke: var(--text); }
.ours { fill: var(--ours); stroke: var(--ours); } .stock { fill: var(--stock); stroke: var(--stock); }
.control { fill: var(--quiet); stroke: var(--quiet); } g line { stroke-width: 2; }
th, td { white-space: nowrap; } td[colspan] { white-space: normal; }
)";

struct Series {
  const char* style;
  const char* label;
};
constexpr Series kSeries[] = {
    {"stock", "spirv-opt -O"}, {"ours", "coopt"}, {"control", "A/A control"}};

// Null for a variant that was not timed.
const SubjectTiming* TimingOf(const WorkloadResult& result, std::size_t series) {
  const Comparison& comparison = *result.comparison;
  return series + 1 < comparison.variants.size() ? comparison.TimingOf(series + 1)
                                                 : &comparison.timing->control;
}

// A forest plot on a logarithmic axis: a row for each workload, a mark and interval for each
// series.
class Chart {
 public:
  explicit Chart(std::vector<const WorkloadResult*> rows) : rows_(std::move(rows)) {
    for (const WorkloadResult* row : rows_) {
      for (std::size_t series = 0; series < std::size(kSeries); ++series) {
        const SubjectTiming* timing = TimingOf(*row, series);
        if (timing == nullptr) continue;
        // One wild interval must not flatten the rest. It is cut at the edge.
        const Ratio& ratio = timing->ratio;
        low_ = std::min(low_, std::max(ratio.low, ratio.estimate / 1.2) / 1.01);
        high_ = std::max(high_, std::min(ratio.high, ratio.estimate * 1.2) * 1.01);
      }
    }
  }

  std::string Draw() {
    out_ << R"(<div class="scroll"><svg role="img" aria-label="Time ratios with their intervals" )"
         << R"(viewBox="0 0 )" << kRight + 30 << ' ' << Y(rows_.size()) + 48 << "\">\n";
    for (std::size_t i = 0; i < rows_.size(); i += 2) {
      out_ << R"(<rect class="band" width="100%" y=")" << Y(i) << R"(" height=")" << kRow << "\"/>";
    }
    DrawAxis();
    for (std::size_t series = 0; series < std::size(kSeries); ++series) {
      const double x = kLeft + 150.0 * static_cast<double>(series);
      out_ << "<g class=\"" << kSeries[series].style << "\">";
      DrawMark(series, x + 5, 12);
      out_ << "</g>";
      Text(x + 16, 17, "start", kSeries[series].label);
    }
    for (std::size_t i = 0; i < rows_.size(); ++i) DrawRow(i);
    out_ << "</svg></div>\n";
    return out_.str();
  }

 private:
  static constexpr double kLeft = 290, kRight = 900, kTop = 30, kRow = 36;

  static double Y(std::size_t row) { return kTop + kRow * static_cast<double>(row); }
  double X(double ratio) const {
    const double share = std::log(ratio / low_) / std::log(high_ / low_);
    return kLeft + (kRight - kLeft) * std::clamp(share, 0.0, 1.0);
  }

  void Text(double x, double y, const char* anchor, const std::string& text) {
    out_ << "<text x=\"" << x << "\" y=\"" << y << "\" text-anchor=\"" << anchor << "\">"
         << Escape(text) << "</text>";
  }

  void Line(const char* style, double x1, double y1, double x2, double y2) {
    out_ << "<line class=\"" << style << "\" x1=\"" << x1 << "\" y1=\"" << y1 << "\" x2=\"" << x2
         << "\" y2=\"" << y2 << "\"/>";
  }

  void DrawAxis() {
    constexpr double kLabelWidth = 50;
    const double bottom = Y(rows_.size());
    std::vector<double> taken;
    // Rounder ticks claim their room first.
    for (const double step : {1.0, 0.5, 0.1, 0.05, 0.01}) {
      for (int i = 1; i * step <= std::min(high_, 20.0); ++i) {
        const double x = X(i * step);
        const auto near = [&](double other) { return std::abs(other - x) < kLabelWidth; };
        if (i * step < low_ || std::ranges::any_of(taken, near)) continue;
        Line(taken.empty() ? "unit" : "grid", x, kTop, x, bottom + 4);
        Text(x, bottom + 18, "middle", Fixed(i * step, 2));
        taken.push_back(x);
      }
    }
    Text((kLeft + kRight) / 2, bottom + 40, "middle",
         "time divided by the original's, with its 99% interval; left is faster");
  }

  // Shapes tell the series apart without colour.
  void DrawMark(std::size_t series, double x, double y) {
    constexpr const char* kShapes[] = {"m-3-3h6v6h-6z", "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
                                       "m0-3l3 3l-3 3l-3-3z"};
    out_ << "<path d=\"M" << x << ' ' << y << kShapes[series] << "\"/>";
  }

  void DrawRow(std::size_t row) {
    Text(kLeft - 14, Y(row) + kRow / 2 + 4, "end", rows_[row]->name);
    for (std::size_t series = 0; series < std::size(kSeries); ++series) {
      if (TimingOf(*rows_[row], series) == nullptr) continue;
      const SubjectTiming& timing = *TimingOf(*rows_[row], series);
      const double y = Y(row) + 8 + 10 * static_cast<double>(series);
      out_ << "<g class=\"" << kSeries[series].style << "\"><title>" << kSeries[series].label
           << ": " << Interval(timing.ratio) << ", " << Name(timing.verdict) << "</title>";
      Line("interval", X(timing.ratio.low), y, X(timing.ratio.high), y);
      DrawMark(series, X(timing.ratio.estimate), y);
      out_ << "</g>\n";
    }
  }

  std::vector<const WorkloadResult*> rows_;
  double low_ = 0.97;
  double high_ = 1.03;
  std::ostringstream out_;
};

void WriteRow(std::ostream& out, const WorkloadResult& result) {
  const bool fine = result.Status() == "equal" || result.Status() == "skipped";
  out << "<tr><td title=\"" << Escape(result.description) << "\">" << Escape(result.name)
      << "<small>" << Escape(result.size) << "</small></td><td" << (fine ? "" : " class=\"failed\"")
      << ">" << result.Status() << "</td>";
  if (!result.comparison || !result.comparison->timing) {
    out << R"(<td colspan="5" class="quiet">)" << Escape(NoteOn(result)) << "</td></tr>\n";
    return;
  }
  const Comparison& comparison = *result.comparison;
  const double seconds = comparison.timing->baseline_seconds;
  out << "<td>" << Duration(seconds) << "<small>" << Fixed(comparison.operations / seconds / 1e9, 2)
      << " Gop/s</small></td>";
  for (std::size_t i = 1; i < comparison.variants.size(); ++i) {
    if (comparison.TimingOf(i) == nullptr) {
      out << "<td class=\"failed\">" << WhyUntimed(comparison.variants[i]) << "</td>";
      continue;
    }
    const SubjectTiming& timing = *comparison.TimingOf(i);
    out << "<td>" << Interval(timing.ratio) << "<small class=\"" << Name(timing.verdict) << "\">"
        << Name(timing.verdict) << "</small></td>";
  }
  const VariantResult& before = comparison.variants.front();
  const VariantResult& after = comparison.variants.back();
  out << "<td>";
  if (before.counts && after.counts) {
    out << before.counts->matrix_loads << '/' << before.counts->multiply_adds << " &rarr; "
        << after.counts->matrix_loads << '/' << after.counts->multiply_adds;
  }
  out << (after.identical ? "<small>unchanged</small>" : "") << "</td><td>"
      << Duration(before.creation_seconds) << " &rarr; "
      << (after.ran ? Duration(after.creation_seconds) : "-") << "</td></tr>\n";
  if (!NoteOn(result).empty()) {
    out << R"(<tr><td colspan="7" class="quiet">)" << Escape(NoteOn(result)) << "</td></tr>\n";
  }
}

}  // namespace

std::string SuiteHtml(const SuiteResult& suite) {
  std::vector<const WorkloadResult*> timed;
  std::map<std::string, int> statuses;
  for (const WorkloadResult& result : suite.workloads) {
    if (result.comparison && result.comparison->timing) timed.push_back(&result);
    ++statuses[result.Status()];
  }
  std::ostringstream out;
  out << PageStart("spirv-coopt suite", kSuiteStyle)
      << "<h1>spirv-coopt suite</h1>\n<p class=\"quiet\">" << Escape(DeviceLine(suite.device))
      << "<br>spirv-coopt " << Version() << ", target " << Escape(suite.target)
      << "</p>\n<p>Outputs:";
  const char* separator = " ";
  for (const auto& [status, count] : statuses) {
    out << std::exchange(separator, ", ") << count << ' ' << status;
  }
  out << ". Equal means that all three modules wrote the same bytes, and that these agree with a "
         "reference computed on the host.";
  if (suite.device.is_cpu()) out << " <b>These are CPU timings: they do not predict a GPU's.</b>";
  out << "</p>\n";
  if (!suite.pending.empty()) out << "<p><b>" << Escape(PendingSentence(suite)) << "</b></p>\n";
  if (!timed.empty()) out << "<h2>Time ratios</h2>\n" << Chart(timed).Draw();
  out << "<h2>Workloads</h2>\n<div class=\"scroll\"><table>\n<tr><th>Workload</th><th>Outputs</th>"
         "<th>Original</th><th>spirv-opt -O</th><th>coopt</th><th>Loads/multiply-adds</th>"
         "<th>Pipeline creation</th></tr>\n";
  for (const WorkloadResult& result : suite.workloads) WriteRow(out, result);
  out << "</table></div>\n<p class=\"quiet\">Each round times every module once, in random order. "
         "The control is a second pipeline of the original. Same means that the whole interval "
         "lies "
         "within 1% of the original. Arrows lead from the original to coopt; instructions are "
         "counted in "
         "the code, so unrolling raises them.</p>\n</body></html>\n";
  return out.str();
}

}  // namespace coopt::runner
