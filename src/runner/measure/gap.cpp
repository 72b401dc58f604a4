#include "src/runner/measure/gap.hpp"

#include <algorithm>

#include "src/formats/contents.hpp"

namespace coopt::runner {
namespace {

constexpr std::size_t kMostNamedConstants = 24;

// As --push takes them. One without a name goes by its word.
std::vector<std::string> ZeroPushConstants(const Words& words, const Workload& workload) {
  const reflect::Layout layout =
      reflect::Reflect(words, formats::ResolveSettings(workload, words).spec, workload.entry_point)
          .push_constants;
  Bytes given = formats::PackValues(workload.push);
  given.resize(std::max<std::uint64_t>(given.size(), layout.size));
  std::vector<std::string> names;
  for (const reflect::Field& field : layout.fields) {
    if (field.pointee) continue;
    formats::ForEachOffset(field, layout.size, [&](std::uint64_t offset) {
      const auto is_its_address = [&](const Value& value) {
        return !value.address.empty() && value.offset == offset;
      };
      if (ReadBits(field.type, &given[offset]) != 0 ||
          std::ranges::any_of(workload.push, is_its_address)) {
        return;
      }
      std::string name = field.name;
      if (field.count != 1 && field.stride != 0)
        name += "[" + std::to_string((offset - field.offset) / field.stride) + "]";
      names.push_back(field.name.empty() ? "word " + std::to_string(offset / 4) : name);
    });
  }
  return names;
}

std::string PushAdvice(const Words& words, const Workload& workload) {
  const std::vector<std::string> names = ZeroPushConstants(words, workload);
  if (names.empty()) return "";
  std::string list;
  for (const std::string& name :
       std::span(names).first(std::min(names.size(), kMostNamedConstants)))
    list += (list.empty() ? "" : ", ") + name;
  if (names.size() > kMostNamedConstants) list += ", ...";
  return " These push constants are 0: " + list + ". Give the sizes and scales with --push.";
}

}  // namespace

Worker FindWorker(const std::vector<Variant>& variants, const std::string& entry_point) {
  Worker worker;
  for (std::size_t i = 0; i < variants.size() && !worker.work.multiplies; ++i) {
    if (variants[i].words.empty()) continue;
    const MatrixWork work = FindMatrixWork(variants[i].words, entry_point);
    if (work.multiplies || (work.loads && !worker.work.loads)) worker = {i, work};
  }
  return worker;
}

bool LacksPushConstants(const MatrixWork& work, const Words& words, const Workload& workload) {
  return work.multiplies && work.reads_push_constants && workload.push.empty() &&
         !ZeroPushConstants(words, workload).empty();
}

std::string Explain(Gap gap, const Words& words, const Workload& workload, bool is_recorded) {
  // In the order of Gap.
  constexpr const char* kCauses[] = {
      "",
      "the kernel wrote nothing",
      "all that the kernel wrote is NaN, infinite or undefined",
      "the kernel's multiply-adds never ran",
      ("no finite output depends on the kernel's multiply-adds, which never ran, or whose products "
       "are 0, scaled by 0 or within the tolerance"),
      "the kernel's matrix loads never ran",

      "the kernel reads push constants, and none was given"};
  if (gap == Gap::kNone) return "";
  const std::string cause =
      std::string("Nothing was compared: ") + kCauses[static_cast<int>(gap)] + ".";
  if (is_recorded) return cause + " Record the program on input that gives this kernel work.";
  return cause + PushAdvice(words, workload) +
         (gap == Gap::kNoNumber ? " Give each buffer its true type and sensible contents in a "
                                  "--workload, which `init` starts."
                                : " Check --groups and --spec too, or describe the launch in a "
                                  "--workload, which `init` starts.");
}

}  // namespace coopt::runner
