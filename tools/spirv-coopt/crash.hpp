// Some of spirv-opt's passes crash on valid matrix code. The program then still exits with 1, and
// names the file and the likely cause.
#pragma once

#include <string>

#include "coopt/options.hpp"

namespace coopt::cli {

// Covers the calling thread while it lives. It does nothing if only our passes run, on validated
// input: a crash is then our bug, and best left to a debugger.
class CrashNotice {
 public:
  CrashNotice(const std::string& input, const Options& options);
  CrashNotice(const CrashNotice&) = delete;
  CrashNotice& operator=(const CrashNotice&) = delete;
  ~CrashNotice();

 private:
  std::string message_;
};

}  // namespace coopt::cli
