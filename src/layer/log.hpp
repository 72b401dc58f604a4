#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

#include "src/formats/layer_events.hpp"
#include "src/io/file_kind.hpp"
#include "src/layer/settings.hpp"

namespace coopt::layer {

// Whole lines, from any thread, to standard error or to the end of a file.
class Log {
 public:
  explicit Log(const Settings& settings);

  bool Wants(LogLevel level) const { return level <= level_; }
  // The parts may hold any bytes.
  void Write(LogLevel level, std::string_view text, std::string_view more = {}) const noexcept;
  // For the runner, if that has started the program.
  void Note(const formats::LayerEvent& event) const;

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  File Open(const std::string& path, io::FileKind kind) const;

  LogLevel level_;
  File file_{nullptr, std::fclose};
  File events_{nullptr, std::fclose};
};

}  // namespace coopt::layer
