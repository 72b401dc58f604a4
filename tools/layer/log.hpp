#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

#include "tools/layer/settings.hpp"

namespace coopt::layer {

// Whole lines, from any thread, to standard error or to the end of a file.
class Log {
 public:
  explicit Log(const Settings& settings);

  bool Wants(LogLevel level) const { return level <= level_; }
  // The parts may hold any bytes.
  void Write(LogLevel level, std::string_view text, std::string_view more = {}) const noexcept;

 private:
  LogLevel level_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace coopt::layer
