// A kernel's outputs as .npy files: held against its author's, and saved.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "src/runner/measure/outputs.hpp"

namespace coopt::runner {

class Expectations {
 public:
  // `files` are by the names of buffers. Throws Error if one does not fit its buffer.
  Expectations(const Plan& plan, const std::map<std::string, std::string>& files,
               const std::optional<Tolerance>& tolerance);

  // An array may end before its buffer does. With `written`, by buffer and word, only those count.
  Differences Hold(const std::vector<Bytes>& outputs,
                   const std::vector<std::vector<bool>>* written = nullptr) const;
  // How many elements that compares.
  std::uint64_t CountHeld(const std::vector<std::vector<bool>>* written = nullptr) const;

 private:
  std::vector<BufferLabel> labels_;
  std::map<std::size_t, Bytes> arrays_;  // By buffer.
  std::optional<Tolerance> tolerance_;
};

// Writes NAME.npy for each buffer that the run changed. Throws Error, before it writes any, if one
// would replace a file that was not saved so.
void SaveOutputs(const std::filesystem::path& folder, const Plan& plan,
                 const std::map<std::string, std::string>& expected,
                 const std::vector<Bytes>& outputs);

}  // namespace coopt::runner
