#include "src/formats/recording.hpp"

#include <algorithm>
#include <cctype>

#include "src/driver/hash.hpp"
#include "src/formats/json_document.hpp"
#include "src/formats/json_writer.hpp"
#include "src/formats/recording_files.hpp"
#include "src/io/file.hpp"
#include "src/io/text.hpp"
#include "src/ir/number_text.hpp"

namespace coopt::formats {
namespace {

namespace fs = std::filesystem;

// Version 1 differs in its digests, which tell their own kind, and may lack some keys.
constexpr std::uint32_t kRecordingVersion = 2;
constexpr std::uint64_t kLargestSubgroup = 128;
constexpr std::uint64_t kAnyCount = ~std::uint64_t{0};

void Put(const Usage& usage, Json& json) {
  json["dispatches"] = usage.dispatches;
  json["seconds"] = usage.seconds;
}

Json ToJson(const RecordedKernel& kernel, const Usage& total) {
  const PipelineIdentity& pipeline = kernel.pipeline;
  const GpuIdentity& gpu = pipeline.gpu;
  Json json = {{"name", kernel.name}, {"label", kernel.label}, {"module", kernel.name + ".spv"}};
  Put(kernel.Total(), json);
  json.update({{"share", ShareOf(kernel.Total(), total)},
               {"has_matrices", kernel.has_matrices},
               {"gpu",
                {{"name", gpu.name},
                 {"vendor_id", gpu.vendor_id},
                 {"device_id", gpu.device_id},
                 {"driver_version", gpu.driver_version},
                 {"driver_id", kernel.device.driver_id},
                 {"uuid", kernel.device.uuid},
                 {"subgroup_size", kernel.device.subgroup_size},
                 {"min_subgroup_size", kernel.device.min_subgroup_size},
                 {"max_subgroup_size", kernel.device.max_subgroup_size},
                 {"can_require_subgroup_size", kernel.device.can_require_subgroup_size}}},
               {"entry_point", pipeline.entry_point},
               {"constants", Json::object()},
               {"subgroup_size", pipeline.subgroup_size},
               {"robustness", kernel.robustness},
               {"in_bounds", kernel.in_bounds},
               {"bindings_alias", kernel.bindings_alias},
               {"dispatch_base", kernel.dispatch_base},
               {"launches", Json::array()}});
  if (kernel.flags) json["flags"] = *kernel.flags;
  for (const auto& [id, bits] : pipeline.constants) json["constants"][std::to_string(id)] = bits;
  for (const auto& [name, launch] : kernel.launches) {
    Json& item = json["launches"].emplace_back(Json{{"name", name}});
    Put(launch.usage, item);
    for (const auto& [call, usage] : launch.calls) Put(usage, item["calls"][FormatHash(call)]);
    if (launch.has_workload) {
      item["workload"] = name + ".json";
    } else {
      item["not_replayable"] = launch.obstacle;
    }
  }
  return json;
}

Usage ReadUsage(const JsonNode& node) {
  return {node.Get("dispatches").Integer(0, kAnyCount), node.Get("seconds").Number()};
}

std::uint32_t ReadU32(const JsonNode& node, const char* key) {
  return static_cast<std::uint32_t>(node.Get(key).Integer(0, 0xFFFFFFFF));
}

// It becomes a file's name, so it must not lead out of the folder.
const std::string& ReadName(const JsonNode& node) {
  const JsonNode& name = node.Get("name");
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_';
  };
  if (name.String().empty() || !std::ranges::all_of(name.text, is_plain)) {
    name.Fail("expected letters, digits, - and _");
  }
  return name.text;
}

// The first recordings lack these keys. Some GPUs' names tell as much.
DeviceTraits ReadTraits(const JsonNode& gpu) {
  if (gpu.Find("driver_id") != nullptr) {
    const auto size = [&](const char* key) {
      return static_cast<std::uint32_t>(gpu.Get(key).Integer(0, kLargestSubgroup));
    };
    return {ReadU32(gpu, "driver_id"), size("subgroup_size"), size("min_subgroup_size"),
            size("max_subgroup_size"), gpu.Find("uuid") ? gpu.Get("uuid").String() : ""};
  }
  constexpr std::uint32_t kRadv = 3, kNvk = 24, kNvidia = 0x10DE;
  const std::string& name = gpu.Get("name").String();
  const auto mentions = [&](const std::string& part) { return name.find(part) != name.npos; };
  if (mentions("RADV")) return {kRadv, 64, 32, 64};
  if (ReadU32(gpu, "vendor_id") == kNvidia) return {mentions("NVK") ? kNvk : 0, 32, 32, 32};
  for (const std::uint32_t size : {4, 8, 16}) {
    if (mentions("llvmpipe") && mentions(std::to_string(32 * size) + " bits"))
      return {0, size, size, size};
  }
  return {};
}

RecordedKernel ReadKernel(const JsonNode& node) {
  const JsonNode& gpu = node.Get("gpu");
  RecordedKernel kernel = {
      .name = ReadName(node),
      .label = node.Get("label").String(),
      .pipeline = {.gpu = {gpu.Get("name").String(), ReadU32(gpu, "vendor_id"),
                           ReadU32(gpu, "device_id"), ReadU32(gpu, "driver_version")},
                   .entry_point = node.Get("entry_point").String(),
                   .subgroup_size = ReadU32(node, "subgroup_size")},
      .in_bounds = node.Get("in_bounds").Boolean(),
      .bindings_alias = node.Get("bindings_alias").Boolean(),
      .dispatch_base = node.Get("dispatch_base").Boolean(),
      .device = ReadTraits(gpu)};
  if (const JsonNode* can = gpu.Find("can_require_subgroup_size"))
    kernel.device.can_require_subgroup_size = can->Boolean();
  if (const JsonNode* has = node.Find("has_matrices")) kernel.has_matrices = has->Boolean();
  if (const JsonNode* flags = node.Find("flags")) {
    kernel.flags = ReadPipelineFlags(*flags);
    kernel.pipeline.allows_varying_subgroups = kernel.flags->contains(reflect::kVaryingSubgroups);
    kernel.pipeline.indexes_with_64_bits = kernel.flags->contains(reflect::kWideIndexing);
  }
  for (const JsonNode& constant : node.Get("constants").Members()) {
    const auto id = ir::ParseNumber(Scalar::kU32, constant.key);
    if (!id) constant.Fail("the key must be a constant's numeric id");
    kernel.pipeline.constants[static_cast<std::uint32_t>(*id)] = constant.Integer(0, kAnyCount);
  }
  for (const JsonNode& name : node.Get("robustness").Items())
    kernel.robustness.insert(name.String());
  for (const JsonNode& item : node.Get("launches").Items()) {
    const JsonNode* obstacle = item.Find("not_replayable");
    RecordedLaunch& launch = kernel.launches[ReadName(item)] = {
        ReadUsage(item), obstacle == nullptr, obstacle ? obstacle->String() : ""};
    if (item.Find("calls") == nullptr) continue;
    for (const JsonNode& call : item.Get("calls").Members()) {
      const std::optional<std::uint64_t> hash = ParseHash(call.key);
      if (!hash) call.Fail("the key must be a hash");
      launch.calls[*hash] = ReadUsage(call);
    }
  }
  return kernel;
}

}  // namespace

Recording ParseRecording(std::string_view text, const std::string& origin) {
  const JsonNode root = ParseJson(text, origin);
  if (const std::uint32_t version = ReadU32(root, "version");
      version < 1 || version > kRecordingVersion) {
    root.Get("version").Fail("this program reads only versions 1 and 2");
  }
  Recording recording = {.devices = root.Get("devices").Integer(0, kAnyCount),
                         .others = ReadUsage(root.Get("other_kernels"))};
  if (const JsonNode* node = root.Find("cut_short")) recording.is_cut_short = node->Boolean();
  if (const JsonNode* node = root.Find("ended_by_user"))
    recording.was_ended_by_user = node->Boolean();
  if (const JsonNode* node = root.Find("lacks_children"))
    recording.lacks_children = node->Boolean();
  if (root.Find("limit_mib") != nullptr) recording.limit_mebibytes = ReadU32(root, "limit_mib");
  if (const JsonNode* list = root.Find("files")) {
    for (const JsonNode& item : list->Items())
      recording.files[item.Get("path").String()] = item.Get("stamp").String();
  }
  if (const JsonNode* list = root.Find("variables")) {
    for (const JsonNode& item : list->Items()) recording.variables.push_back(item.String());
  }
  for (const JsonNode& word : root.Get("command").Items())
    recording.command.push_back(word.String());
  for (const JsonNode& node : root.Get("kernels").Items()) {
    recording.kernels[ReadName(node)] = ReadKernel(node);
  }
  return recording;
}

Usage RecordedKernel::Total() const {
  Usage total;
  for (const auto& [launch_name, launch] : launches) total += launch.usage;
  return total;
}

Usage RecordedKernel::Replayable() const {
  Usage usage;
  for (const auto& [ignored, launch] : launches) {
    if (launch.has_workload) usage += launch.usage;
  }
  return usage;
}

std::string Recording::ProgramName() const {
  return command.empty() ? "" : io::FileNameIn(command[0]);
}

void Recording::Merge(const Recording& part) {
  devices += part.devices;
  others += part.others;
  files.insert(part.files.begin(), part.files.end());
  for (const auto& [name, news] : part.kernels) {
    const auto [entry, is_new] = kernels.try_emplace(name, news);
    if (is_new) continue;
    RecordedKernel& kernel = entry->second;
    if (!news.label.empty()) kernel.label = news.label;
    kernel.bindings_alias |= news.bindings_alias;
    for (const auto& [launch_name, more] : news.launches) {
      RecordedLaunch& launch = kernel.launches[launch_name];
      launch.usage += more.usage;
      for (const auto& [call, usage] : more.calls) launch.calls[call] += usage;
      launch.has_workload |= more.has_workload;
      if (!more.obstacle.empty()) launch.obstacle = more.obstacle;
    }
  }
}

Usage Recording::Total() const {
  Usage total = others;
  for (const auto& [name, kernel] : kernels) total += kernel.Total();
  return total;
}

double ShareOf(const Usage& part, const Usage& total) {
  if (total.seconds > 0) return part.seconds / total.seconds;
  return static_cast<double>(part.dispatches) /
         std::max(1.0, static_cast<double>(total.dispatches));
}

std::vector<const RecordedKernel*> Recording::HottestFirst() const {
  std::vector<const RecordedKernel*> order;
  order.reserve(kernels.size());
  for (const auto& [name, kernel] : kernels) order.push_back(&kernel);
  std::ranges::stable_sort(order, std::greater(), [](const RecordedKernel* kernel) {
    const Usage usage = kernel->Total();
    return std::pair(usage.seconds, usage.dispatches);
  });
  return order;
}

std::vector<const RecordedKernel*> Recording::MatrixKernels() const {
  std::vector<const RecordedKernel*> order = HottestFirst();
  std::erase_if(order, [](const RecordedKernel* kernel) { return !kernel->has_matrices; });
  return order;
}

Workload WorkloadOf(std::span<const std::uint32_t> module, const PipelineIdentity& pipeline) {
  Workload workload = {.entry_point = pipeline.entry_point,
                       .subgroup_size = pipeline.subgroup_size,
                       .open_subgroup_size = pipeline.subgroup_size == 0};
  for (const auto& [id, constant] : reflect::ReflectSpecConstants(module)) {
    const auto given = pipeline.constants.find(id);
    if (given == pipeline.constants.end() && !constant.has_one_value) continue;
    const std::uint64_t bits = given != pipeline.constants.end() ? given->second : constant.bits;
    workload.spec[id] = {ir::FormatNumber(constant.type, bits)};
  }
  return workload;
}

Workload WorkloadOf(std::span<const std::uint32_t> module, const RecordedKernel& kernel) {
  Workload workload = WorkloadOf(module, kernel.pipeline);
  workload.robustness = kernel.robustness;
  workload.dispatch_base = kernel.dispatch_base;
  workload.flags = kernel.flags;
  return workload;
}

std::string FormatRecording(const Recording& recording, int indent) {
  Json json = {{"version", kRecordingVersion},
               {"command", recording.command},
               {"devices", recording.devices},
               {"kernels", Json::array()}};
  if (!recording.variables.empty()) json["variables"] = recording.variables;
  if (recording.is_cut_short) json["cut_short"] = true;
  if (recording.was_ended_by_user) json["ended_by_user"] = true;
  if (recording.lacks_children) json["lacks_children"] = true;
  if (recording.limit_mebibytes != kDefaultRecordingMebibytes)
    json["limit_mib"] = recording.limit_mebibytes;
  for (const auto& [path, stamp] : recording.files)
    json["files"].push_back({{"path", path}, {"stamp", stamp}});
  const Usage total = recording.Total();
  for (const RecordedKernel* kernel : recording.HottestFirst()) {
    json["kernels"].push_back(ToJson(*kernel, total));
  }
  Put(recording.others, json["other_kernels"]);
  json["other_kernels"]["share"] = ShareOf(recording.others, total);
  return Dump(json, indent) + "\n";
}

Recording ReadRecording(const fs::path& folder) {
  const fs::path index = PathWithin(folder, kIndexFile);
  const fs::path journals = PathWithin(folder, kJournalFolder);
  if (!fs::exists(index) && !fs::exists(journals)) {
    throw Error(folder.string() + " is no recording: it has no " + kIndexFile +
                "; `spirv-coopt-bench record` makes one");
  }
  Recording recording;
  if (fs::exists(index)) recording = ParseRecording(io::ReadFile(index), index.string());
  // An index that counts devices has taken the journals in already.
  const bool reads_journals = recording.devices == 0 && fs::exists(journals);
  recording.is_cut_short |= reads_journals && fs::exists(index);
  for (const auto& entry :
       reads_journals ? fs::directory_iterator(journals) : fs::directory_iterator()) {
    if (entry.path().extension() != ".jsonl") continue;
    const std::string text = io::ReadFile(PathWithin(journals, entry.path().filename()));
    // A line with no end was cut short by a crash.
    for (std::size_t at = 0, end = 0; (end = text.find('\n', at)) != std::string::npos;
         at = end + 1) {
      recording.Merge(
          ParseRecording(std::string_view(text).substr(at, end - at), entry.path().string()));
    }
  }
  for (auto& [name, kernel] : recording.kernels) {
    for (auto& [launch_name, launch] : kernel.launches) {
      if (launch.has_workload || !launch.obstacle.empty()) continue;
      launch.obstacle = kNotSeenToFinish;
    }
  }
  return recording;
}

}  // namespace coopt::formats
