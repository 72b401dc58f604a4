#include <algorithm>
#include <map>
#include <sstream>

#include "src/runner/report/check_wording.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/page.hpp"

namespace coopt::runner {
namespace {

constexpr const char* kCheckStyle = R"(
body { overflow-wrap: anywhere; } h1 { font-size: 1.3rem; line-height: 1.35; margin-bottom: .6rem; }
h2 { font-size: 1.15rem; } h3 { font-size: 1rem; margin: 1.4rem 0 .4rem; } a { color: var(--ours); }
ol, ul { padding-left: 1.4rem; margin: .3rem 0; } li { margin: .35rem 0; } p { margin: .5rem 0; }
th, td + td { overflow-wrap: normal; } .remedy { display: block; color: var(--good); }
pre { overflow-x: auto; font-size: 13px; } .source { border: 1px solid var(--rule); font: 13px/1.45 ui-monospace, monospace; }
.line { display: grid; grid-template-columns: 4ch 8ch minmax(0, 1fr); gap: 0 1.5ch; padding: 0 .4rem; }
.line > span { text-align: right; color: var(--quiet); white-space: nowrap; }
.line code { font: inherit; white-space: pre-wrap; } .line:target { outline: 2px solid var(--ours); }
.line.head { background: var(--band); } .never code { color: var(--quiet); } .never > span + span { color: var(--bad); }
.line p { grid-column: 3; margin: .1rem 0 .3rem; padding: .1rem .5rem; font-family: system-ui, sans-serif;
  background: var(--band); border-left: 3px solid var(--rule); }
.line .waste { border-color: var(--stock); } .line .fault { border-color: var(--bad); }
@media (max-width: 40rem) { .source { font-size: 11.5px; } .line { grid-template-columns: 3ch 6ch minmax(0, 1fr); gap: 0 1ch; }
  .line p { grid-column: 1 / -1; } }
)";
constexpr std::size_t kAccessesOnPage = 10, kKernelsOnPage = 10;

std::string AccessHtml(const simulator::AccessProfile& access) {
  std::string html = Escape(CostOf(access));
  for (const simulator::Remedy& remedy : access.remedies)
    html += "<span class=\"remedy\">" + Escape(Describe(remedy)) + "</span>";
  return html;
}

class LaunchPage {
 public:
  LaunchPage(std::ostream& out, const CheckedLaunch& launch, std::size_t number)
      : out_(out), launch_(launch), simulation_(launch.simulation.value()), number_(number) {}

  void Write() {
    for (const CheckedVariant& variant : simulation_.variants) WriteFaults(variant);
    for (const CheckedVariant& variant : simulation_.variants) {
      WriteDifferences(variant.unexpected, "expected", variant.name);
      WriteDifferences(variant.differences, simulation_.variants[0].name, variant.name);
    }
    for (const std::string& remark : Remarks(simulation_))
      out_ << "<p class=\"quiet\">" << Escape(remark) << "</p>\n";
    if (const auto worst = WorstAccesses(simulation_, simulation_.sources.empty()
                                                          ? simulation_.profile.accesses.size()
                                                          : kAccessesOnPage);
        !worst.empty()) {
      out_ << "<h3>The accesses that waste most</h3><ol>\n";
      for (const simulator::AccessProfile* access : worst)
        out_ << "<li>" << Link(access->site) << ": " << AccessHtml(*access) << "</li>\n";
      out_ << "</ol>\n";
    }
    out_ << "<p class=\"quiet\">" << Escape(ScopeSentence(launch_)) << "</p>\n";
    for (const simulator::AccessProfile& access : simulation_.profile.accesses)
      Note(access.site, access.waste() != 0 ? "waste" : "quiet", AccessHtml(access));
    for (const auto& [file, lines] : simulation_.sources) WriteSource(file, lines);
    if (simulation_.sources.empty() && launch_.name.empty())
      out_ << "<p>The module holds no source text. Compile it with <code>-g</code> to see these "
              "counts line by line.</p>\n";
  }

 private:
  using Place = std::pair<std::string, std::uint32_t>;

  std::string Anchor(const Place& place) const {
    return "k" + std::to_string(number_) + "f" +
           std::to_string(
               std::distance(simulation_.sources.begin(), simulation_.sources.find(place.first))) +
           "l" + std::to_string(place.second);
  }

  std::string Link(const Site& site) const {
    if (site.line == 0 || !simulation_.sources.contains(site.file))
      return Escape(SourceLineOf(site));
    return "<a href=\"#" + Anchor({site.file, site.line}) + "\">" +
           (simulation_.sources.size() == 1 ? "line " + std::to_string(site.line)
                                            : Escape(SourceLineOf(site))) +
           "</a>";
  }

  void Note(const Site& site, const std::string& style, const std::string& html) {
    const std::string note = "<p class=\"" + style + "\">" + html + "</p>";
    std::string& notes = notes_[{site.file, site.line}];
    if (notes.find(note) == std::string::npos) notes += note;
  }

  void WriteDifferences(const Differences& differences, const std::string& first,
                        const std::string& second) {
    if (differences.count != 0)
      out_ << "<pre>" << Escape(DifferencesTable(differences, first, second)) << "</pre>\n";
  }

  void WriteFaults(const CheckedVariant& variant) {
    const bool is_first = &variant == simulation_.variants.data();
    std::string items;
    for (const CheckedFault& each : variant.faults) {
      if (!each.is_shown() || each.is_added == is_first) continue;
      const simulator::Fault& fault = each.fault;
      const std::string text =
          "<span class=\"failed\">" + Name(fault.kind) + "</span>" +
          (each.subgroup_size == 0 ? ""
                                   : " with subgroups of " + std::to_string(each.subgroup_size)) +
          ": " + Escape(fault.message) +
          (fault.other && Link(*fault.other) != Link(fault.site)
               ? "; see also " + Link(*fault.other)
               : "");
      items +=
          "<li>" + (fault.site.opcode.empty() ? "" : Link(fault.site) + ": ") + text + "</li>\n";
      if (is_first) Note(fault.site, "fault", text);
    }
    if (!items.empty())
      out_ << "<h3>Faults that " << Escape(variant.name) << (is_first ? " has" : " adds")
           << "</h3><ul>\n"
           << items << "</ul>\n";
  }

  void WriteSource(const std::string& file, const std::map<std::uint32_t, std::string>& lines) {
    std::map<std::uint32_t, std::uint64_t> runs;
    for (const simulator::LineProfile& line : simulation_.profile.lines) {
      if (line.file == file) runs[line.line] = line.runs;
    }
    if (runs.empty()) return;
    out_ << "<h3>" << Escape(file)
         << "</h3><div class=\"source\"><div class=\"line "
            "head\"><span></span><span>runs</span></div>\n";
    for (const auto& [number, text] : lines) {
      const auto count = runs.find(number);
      const bool has_code = count != runs.end(), never_ran = has_code && count->second == 0;
      std::string spaced;
      for (const char c : text) spaced += c == '\t' ? "    " : std::string(1, c);
      out_ << "<div class=\"line" << (never_ran ? " never" : "") << "\" id=\""
           << Anchor({file, number}) << "\"><span>" << number << "</span><span>"
           << (never_ran  ? "never"
               : has_code ? std::to_string(count->second)
                          : "")
           << "</span><code>" << Escape(spaced) << "</code>" << notes_[{file, number}]
           << "</div>\n";
    }
    out_ << "</div>\n";
  }

  std::ostream& out_;
  const CheckedLaunch& launch_;
  const Simulation& simulation_;
  std::size_t number_;
  std::map<Place, std::string> notes_;
};

}  // namespace

std::string CheckHtml(const CheckReport& report) {
  std::ostringstream out;
  out << PageStart("spirv-coopt check", kCheckStyle);
  const bool is_program = !report.launches.at(0).name.empty();
  if (is_program) {
    out << "<h1>" << Escape(SummarySentence(report)) << "</h1>\n<table>";
    for (const char* tag = "th"; const auto& row : KernelRows(report)) {
      out << "<tr>";
      for (const std::string& cell : row)
        out << "<" << tag << ">" << Escape(cell) << "</" << tag << ">";
      out << "</tr>\n";
      tag = "td";
    }
    out << "</table>\n";
  }
  for (std::size_t number = 0;
       const CheckedLaunch* launch : NotableLaunches(report, kKernelsOnPage)) {
    const std::string verdict =
        Escape(launch->simulation ? VerdictSentence(*launch->simulation, report.only_added)
                                  : "Not simulated: " + launch->error);
    const std::size_t stop = std::min(verdict.find(". "), verdict.size() - 1) + 1;
    out << (is_program
                ? "<h2>" + Escape(Heading(*launch)) + "</h2><p>" + verdict + "</p>\n"
                : "<h1>" + verdict.substr(0, stop) + "</h1><p>" + verdict.substr(stop) + "</p>\n");
    if (launch->simulation) LaunchPage(out, *launch, number++).Write();
  }
  out << "</body></html>\n";
  return out.str();
}

}  // namespace coopt::runner
