#include "src/formats/settings.hpp"

#include "src/ir/number_text.hpp"

namespace coopt::formats {

reflect::PipelineSettings ResolveSettings(const Workload& workload,
                                          std::span<const std::uint32_t> module) {
  reflect::PipelineSettings settings = {{},
                                        workload.subgroup_size,
                                        workload.entry_point,
                                        workload.open_subgroup_size,
                                        workload.flags};
  const auto constants = reflect::ReflectSpecConstants(module);
  for (const auto& [id, setting] : workload.spec) {
    if (!constants.contains(id)) continue;
    const std::string subject =
        (setting.place.empty() ? "" : setting.place + ": ") + "constant " + std::to_string(id);
    if (!constants.at(id).has_one_size) {
      throw Error(subject + " is declared with several sizes, so no pipeline can give it a value");
    }
    const Scalar type = constants.at(id).type;
    const auto bits = ir::ParseNumber(type, setting.text);
    if (!bits) {
      throw Error(subject + " is " + Name(type) + " and cannot hold '" + setting.text + "'");
    }
    settings.spec[id] = *bits;
  }
  return settings;
}

std::map<std::uint32_t, std::string> ResolveNames(const io::Specs& specs,
                                                  std::span<const std::uint32_t> module) {
  std::map<std::uint32_t, std::string> values = specs.by_id;
  if (specs.by_name.empty()) return values;
  const auto constants = reflect::ReflectSpecConstants(module);
  for (const auto& [name, text] : specs.by_name) {
    const std::string context = "--spec " + name + "=" + text + ": ";
    std::vector<std::uint32_t> ids;
    std::string names;
    for (const auto& [id, constant] : constants) {
      if (constant.name == name) ids.push_back(id);
      if (!constant.name.empty()) names += (names.empty() ? "" : ", ") + constant.name;
    }
    if (ids.size() > 1) throw Error(context + "several constants have that name; give the id");
    if (ids.empty()) {
      throw Error(context + (names.empty() ? "the module names no constant; give the SpecId"
                                           : "the module has no such constant, only " + names));
    }
    const std::string& known = values.try_emplace(ids[0], text).first->second;
    if (known != text) throw Error(context + "its id already has the value " + known);
  }
  return values;
}

}  // namespace coopt::formats
