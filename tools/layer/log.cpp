#include "tools/layer/log.hpp"

#include <cerrno>
#include <system_error>

#include "src/io/file_kind.hpp"
#include "src/io/text.hpp"
#include "src/platform/files.hpp"

namespace coopt::layer {

Log::Log(const Settings& settings) : level_(settings.log_level) {
  if (settings.log_file.empty()) return;
  try {
    io::RequireReplaceable(settings.log_file, io::FileKind::kLog);
  } catch (const io::Error& error) {
    Write(LogLevel::kWarnings, error.what());
    return;
  }
  file_.reset(platform::OpenForAppending(settings.log_file));
  if (file_) return;
  const std::string cause = std::generic_category().message(errno);
  Write(LogLevel::kWarnings, "cannot open " + settings.log_file + ": ", cause);
}

void Log::Write(LogLevel level, std::string_view text, std::string_view more) const noexcept {
  if (!Wants(level)) return;
  std::FILE* file = file_ ? file_.get() : stderr;
  try {
    const std::string line = "coopt: " + io::TerminalSafe(text) + io::TerminalSafe(more) + "\n";
    std::fputs(line.c_str(), file);
  } catch (const std::exception&) {
    std::fputs("coopt: out of memory\n", file);
  }
  std::fflush(file);
}

}  // namespace coopt::layer
