#include "src/runner/measure/expectations.hpp"

#include <algorithm>
#include <cctype>

#include "src/formats/contents.hpp"
#include "src/formats/npy.hpp"
#include "src/io/file.hpp"
#include "src/io/file_kind.hpp"

namespace coopt::runner {
namespace {

// One of mixed types goes as bytes.
Scalar ElementTypeOf(const BufferLabel& label) {
  return formats::CommonType(label.fields).value_or(Scalar::kU8);
}

std::string FileNameOf(const BufferLabel& label) {
  std::string name = label.aliases.empty() ? "buffer" : label.aliases[0].substr(0, 100);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

}  // namespace

Expectations::Expectations(const Plan& plan, const std::map<std::string, std::string>& files,
                           const std::optional<Tolerance>& tolerance)
    : labels_(plan.labels), tolerance_(tolerance) {
  for (const auto& [name, file] : files) {
    const std::size_t buffer = FindBuffer(labels_, "--expect", name);
    if (arrays_.contains(buffer)) throw Error("--expect names " + labels_[buffer].name + " twice");
    if (formats::IsColumnMajorNpy(io::ReadFile(file)))
      throw Error("--expect: " + file +
                  " is in Fortran order; save numpy.ascontiguousarray() of it");
    const Scalar type = ElementTypeOf(labels_[buffer]);
    const formats::BufferDescription array = {.type = formats::CommonType(labels_[buffer].fields),
                                              .contents = formats::FileContents{file}};
    const Bytes& bytes = arrays_[buffer] = formats::MakeContents(array, {}, 0, 0).bytes;
    if (const std::size_t room = plan.launch.buffers[buffer].size(); bytes.size() > room) {
      throw Error("--expect: " + file + " has " + std::to_string(bytes.size() / SizeOf(type)) +
                  " elements, and " + labels_[buffer].name + " only " +
                  std::to_string(room / SizeOf(type)));
    }
  }
}

Differences Expectations::Hold(const std::vector<Bytes>& outputs,
                               const std::vector<std::vector<bool>>* written) const {
  Differences differences;
  for (const auto& [buffer, expected] : arrays_) {
    Bytes actual(outputs[buffer].begin(), outputs[buffer].begin() + std::ssize(expected));
    for (std::size_t i = 0; written != nullptr && i < actual.size(); ++i) {
      if (!(*written)[buffer][i]) actual[i] = expected[i];
    }
    // The author's NaNs and zeros are not made as a device makes them.
    AddDifferences(labels_[buffer], labels_[buffer].first_kept, expected, actual,
                   tolerance_.value_or(Tolerance()), differences);
  }
  return differences;
}

std::uint64_t Expectations::CountHeld(const std::vector<std::vector<bool>>* written) const {
  std::uint64_t count = 0;
  for (const auto& [buffer, expected] : arrays_) {
    for (std::size_t i = 0; i < expected.size(); i += SizeOf(ElementTypeOf(labels_[buffer]))) {
      if (written == nullptr || (*written)[buffer][i]) ++count;
    }
  }
  return count;
}

void SaveOutputs(const std::filesystem::path& folder, const Plan& plan,
                 const std::map<std::string, std::string>& expected,
                 const std::vector<Bytes>& outputs) {
  std::map<std::string, std::size_t> files;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == plan.launch.buffers[i]) continue;
    std::string name = FileNameOf(plan.labels[i]);
    while (!files.emplace((folder / (name + ".npy")).string(), i).second)
      name += "_" + std::to_string(i);
  }
  std::vector<std::filesystem::path> inputs;
  inputs.reserve(expected.size() + plan.labels.size());
  for (const auto& [name, file] : expected) inputs.emplace_back(file);
  for (const BufferLabel& label : plan.labels) inputs.push_back(label.file);
  for (const auto& [path, buffer] : files) {
    io::RequireReplaceable(path, io::FileKind::kSavedOutput);
    for (std::error_code absent; const std::filesystem::path& input : inputs) {
      if (std::filesystem::equivalent(path, input, absent))
        throw Error("--save would replace " + path + ", which is an input; choose another folder");
    }
  }
  std::filesystem::create_directories(folder);
  for (const auto& [path, buffer] : files)
    io::WriteFile(path, formats::FormatNpy({ElementTypeOf(plan.labels[buffer]), outputs[buffer]}));
}

}  // namespace coopt::runner
