#include <sstream>

#include "src/io/text.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/report.hpp"

namespace coopt::runner {
namespace {

// A leading apostrophe keeps spreadsheets from taking text for a formula.
std::string Cell(const std::string& raw) {
  const std::string text = io::TerminalSafe(raw);
  const std::size_t first = text.find_first_not_of(' ');
  const bool formula = first != std::string::npos && text.find_first_of("=+-@") == first;
  std::string cell = formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

// The columns from `variant` to `verdict`.
void WriteVariant(std::ostream& out, const Comparison& comparison, std::size_t index) {
  const VariantResult& variant = comparison.variants[index];
  out << Cell(variant.name) << ',';
  if (variant.counts) out << variant.counts->matrix_loads;
  out << ',';
  if (variant.ran) out << variant.creation_seconds;
  out << ',';
  if (const SubjectTiming* timing = comparison.TimingOf(index)) {
    out << timing->seconds << ',' << timing->ratio.estimate << ',' << timing->ratio.low << ','
        << timing->ratio.high << ',' << Name(timing->verdict);
    return;
  }
  if (comparison.timing && index == 0) out << comparison.timing->baseline_seconds;
  out << ",,,,";
}

}  // namespace

std::string SuiteCsv(const SuiteResult& suite) {
  std::ostringstream out;
  out << "version,device,driver,target,workload,size,outcome,variant,matrix_loads,"
         "pipeline_creation_seconds,seconds,ratio,ratio_low,ratio_high,verdict,remark\r\n";
  for (const WorkloadResult& result : suite.workloads) {
    const std::size_t rows = result.comparison ? result.comparison->variants.size() : 1;
    for (std::size_t i = 0; i < rows; ++i) {
      out << kReportVersion << ',' << Cell(suite.device.name) << ',' << Cell(suite.device.driver)
          << ',' << Cell(suite.target) << ',' << Cell(result.name) << ',' << Cell(result.size)
          << ',' << result.Status() << ',';
      if (result.comparison) {
        WriteVariant(out, *result.comparison, i);
      } else {
        out << ",,,,,,,";
      }
      out << ',' << Cell(NoteOn(result)) << "\r\n";
    }
  }
  return out.str();
}

}  // namespace coopt::runner
