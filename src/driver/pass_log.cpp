#include "src/driver/pass_log.hpp"

#include <iomanip>
#include <ostream>
#include <spirv-tools/libspirv.hpp>
#include <sstream>

#include "passes/support/legalize.hpp"
#include "src/driver/spirv_tools.hpp"
#include "src/ir/binary.hpp"

namespace coopt {

void PrintModule(std::ostream& out, std::string_view heading,
                 std::span<const std::uint32_t> words) {
  std::string text;
  spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Disassemble(words.data(), words.size(), &text);
  out << "; IR " << heading << '\n' << text << '\n' << std::flush;
}

void PassLog::Begin(std::string_view pass) {
  if (options_.print_all != nullptr) {
    PrintModule(*options_.print_all, "before pass " + std::string(pass), ir::Write(module_));
  }
  if (options_.time_report == nullptr) return;
  cpu_start_ = std::clock();
  wall_start_ = std::chrono::steady_clock::now();
}

void PassLog::End(std::string_view pass, bool changed) {
  if (options_.time_report != nullptr) {
    const auto known = std::ranges::find(totals_, pass, &Total::pass);
    Total& total = known != totals_.end() ? *known : totals_.emplace_back(Total{pass});
    total.cpu_seconds += static_cast<double>(std::clock() - cpu_start_) / CLOCKS_PER_SEC;
    total.wall_seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - wall_start_).count();
    ++total.runs;
    total.changes += changed ? 1 : 0;
  }
  if (!options_.validate_after_all || !changed) return;
  // A copy, so that the passes that follow get what they would have got.
  const auto copy = ir::Read(ir::Write(module_), EnvironmentOf(options_));
  passes::Legalize(*copy);
  if (const auto complaint = Validate(ir::Write(*copy), options_)) {
    throw Failure{Status::kPassFailed,
                  "validation failed after pass " + std::string(pass) + ": " + *complaint};
  }
}

void PassLog::Finish() const {
  if (totals_.empty()) return;
  std::ostringstream table;
  const auto row = [&](std::string_view pass, auto... cells) {
    table << std::setw(30) << pass;
    ((table << std::setw(12) << cells), ...) << '\n';
  };
  table << std::fixed << std::setprecision(6);
  row("PASS name", "CPU time", "WALL time", "runs", "changes");
  for (const Total& each : totals_) {
    row(each.pass, each.cpu_seconds, each.wall_seconds, each.runs, each.changes);
  }
  *options_.time_report << table.str() << std::flush;
}

}  // namespace coopt
