#include "src/layer/log.hpp"

#include <cerrno>
#include <system_error>

#include "src/io/file_kind.hpp"
#include "src/io/text.hpp"
#include "src/platform/files.hpp"

namespace coopt::layer {

Log::Log(const Settings& settings) : level_(settings.log_level) {
  events_ = Open(settings.events_file, io::FileKind::kOtherJson);
  file_ = Open(settings.log_file, io::FileKind::kLog);
}

Log::File Log::Open(const std::string& path, io::FileKind kind) const {
  File file(nullptr, std::fclose);
  if (path.empty()) return file;
  try {
    io::RequireReplaceable(path, kind);
    file.reset(platform::OpenForAppending(path));
    if (!file) throw std::system_error(errno, std::generic_category(), "cannot open " + path);
  } catch (const std::runtime_error& error) {
    Write(LogLevel::kWarnings, error.what());
  }
  return file;
}

void Log::Note(const formats::LayerEvent& event) const {
  if (!events_) return;
  std::fputs(FormatEvent(event).c_str(), events_.get());
  std::fflush(events_.get());
}

void Log::Write(LogLevel level, std::string_view text, std::string_view more) const noexcept {
  std::FILE* file = file_ ? file_.get() : stderr;
  try {
    if (level == LogLevel::kWarnings) Note({.text = std::string(text).append(more)});
    if (!Wants(level)) return;
    const std::string line = "coopt: " + io::TerminalSafe(text) + io::TerminalSafe(more) + "\n";
    std::fputs(line.c_str(), file);
  } catch (const std::exception&) {
    std::fputs("coopt: out of memory\n", file);
  }
  std::fflush(file);
}

}  // namespace coopt::layer
