#include <iomanip>
#include <sstream>

#include "src/io/file.hpp"
#include "src/io/remarks.hpp"
#include "src/io/text.hpp"
#include "tools/spirv-coopt/report.hpp"

namespace coopt::cli {
namespace {

std::string Place(const Site& site, const Job& job) {
  if (site.file.empty()) return io::InputName(job.input);
  return site.file + ":" + std::to_string(site.line);
}

// "OpVariable %12 (sums)"
std::string Describe(const Site& site) {
  std::string text = site.opcode;
  if (site.id != 0) text += " %" + std::to_string(site.id);
  if (!site.name.empty()) text += " (" + site.name + ")";
  return text;
}

// "file:7: missed: OpVariable %15 (t): ... [promote.reason]", and its notes.
void PrintRemark(const Job& job, const Remark& remark, std::size_t count, std::ostream& out) {
  std::string line = Place(remark.site, job);
  line += remark.kind == Remark::Kind::kApplied ? ": applied: " : ": missed: ";
  if (!remark.site.opcode.empty()) line += Describe(remark.site) + ": ";
  line += remark.message + " [" + remark.pass + "." + remark.reason + "]";
  if (count > 1) line += " (" + std::to_string(count) + " times)";
  out << io::TerminalSafe(line) << "\n";
  const auto note = [&](const std::optional<Site>& site, const char* label) {
    if (site) out << io::TerminalSafe(Place(*site, job) + label + Describe(*site)) << "\n";
  };
  note(remark.blocker, ": note: blocked by ");
  note(remark.related, ": note: see ");
}

void PrintCauses(const Job& job, std::ostream& out) {
  for (const io::RemarkGroup& cause : io::GroupByCause(job.result.remarks)) {
    PrintRemark(job, *cause[0], cause.size(), out);
    for (const Remark* other : io::OnePerLine(cause)) {
      if (other != cause[0])
        out << io::TerminalSafe(Place(other->site, job) + ": note: also " + Describe(other->site))
            << "\n";
    }
  }
}

std::string LoadsPerMultiplyAddText(const Counts& counts) {
  const std::optional<double> ratio = LoadsPerMultiplyAdd(counts);
  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << ratio.value_or(0);
  return ratio ? text.str() : "-";
}

void PrintStatistics(const std::string& title, const Statistics& statistics, std::ostream& out) {
  const auto row = [&](const std::string& label, const auto& before, const auto& after) {
    out << "  " << std::left << std::setw(36) << label << std::right << std::setw(10) << before
        << std::setw(10) << after << "\n";
  };
  out << io::TerminalSafe(title) << "\n";
  row("", "before", "after");
  for (const CountField& field : kCountFields) {
    row(field.label, statistics.before.*field.member, statistics.after.*field.member);
  }
  row("loads per multiply-add", LoadsPerMultiplyAddText(statistics.before),
      LoadsPerMultiplyAddText(statistics.after));
  for (const auto& [rewrite, count] : statistics.rewrites) row(rewrite, "", count);
}

void Add(const Statistics& part, Statistics& total) {
  for (const CountField& field : kCountFields) {
    total.before.*field.member += part.before.*field.member;
    total.after.*field.member += part.after.*field.member;
  }
  for (const auto& [rewrite, count] : part.rewrites) total.rewrites[rewrite] += count;
}

}  // namespace

std::string TextReport(const Arguments& arguments, std::span<const Job> jobs) {
  std::ostringstream out;
  Statistics total;
  std::size_t counted = 0;
  for (const Job& job : jobs) {
    if (!job.ok()) continue;
    out << job.analyses;
    if (arguments.remarks == ReportFormat::kText) PrintCauses(job, out);
    if (arguments.remarks == ReportFormat::kAll) {
      for (const Remark& remark : job.result.remarks) PrintRemark(job, remark, 1, out);
    }
    if (arguments.stats == ReportFormat::kText) {
      PrintStatistics(io::InputName(job.input) + (job.result.changed ? "" : " (unchanged)"),
                      job.result.statistics, out);
      Add(job.result.statistics, total);
      ++counted;
    }
  }
  if (counted > 1) PrintStatistics("total of " + std::to_string(counted) + " modules", total, out);
  return out.str();
}

}  // namespace coopt::cli
