// A profile's text.
#include "coopt/profile.hpp"

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <iterator>
#include <locale>
#include <sstream>
#include <stdexcept>

#include "src/driver/hash.hpp"

namespace coopt {
namespace {

constexpr std::string_view kProfileHeading = "spirv-coopt-profile";
// Version 1 lacks these words, tolerances and launches.
constexpr std::uint32_t kProfileVersion = 2;
constexpr std::string_view kVaryingWord = "varying-subgroups", kWideWord = "64-bit-indexing";

// The fields of one line, which come in a fixed order. Throws std::invalid_argument.
class Fields {
 public:
  explicit Fields(const std::string& line) : in_(line) { in_.imbue(std::locale::classic()); }

  // Empty at the end.
  std::string Word() {
    std::string word;
    in_ >> word;
    return word;
  }

  // Whether this word comes next. If so, it is read.
  bool Skip(std::string_view word) {
    const auto place = in_.tellg();
    if (Word() == word) return true;
    in_.clear();
    in_.seekg(place);
    return false;
  }

  template <typename Number>
  Number Read(const char* name) {
    Number number = 0;
    if (Word() != name || !(in_ >> number)) Missing(name);
    return number;
  }

  std::string Text(const char* name) {
    std::string text;
    if (Word() != name || !(in_ >> std::quoted(text))) Missing(name);
    return text;
  }

  std::uint64_t HashOf(const char* name) {
    const std::optional<std::uint64_t> hash = ParseHash(Text(name));
    if (!hash) Missing(name);
    return *hash;
  }

  // "0=128 1=4"
  std::map<std::uint32_t, std::uint64_t> Constants(const char* name) {
    Fields list(Text(name));
    std::map<std::uint32_t, std::uint64_t> constants;
    for (std::uint32_t id = 0; !(list.in_ >> std::ws).eof();) {
      if (!(list.in_ >> id) || list.in_.get() != '=' || !(list.in_ >> constants[id])) Missing(name);
    }
    return constants;
  }

  // "4 8 1"
  std::array<std::uint32_t, 3> Groups(const char* name) {
    Fields list(Text(name));
    std::array<std::uint32_t, 3> groups = {};
    if (!(list.in_ >> groups[0] >> groups[1] >> groups[2]) || !list.Word().empty()) Missing(name);
    return groups;
  }

  // "0.1.0>4096@0-4096 0.2.0=64@0-64"
  std::vector<Profile::Binding> Bindings(const char* name) {
    Fields list(Text(name));
    std::istringstream& in = list.in_;
    std::vector<Profile::Binding> bindings;
    while (!(in >> std::ws).eof()) {
      Profile::Binding& each = bindings.emplace_back();
      std::string marks(5, ' ');
      in >> each.set >> marks[0] >> each.binding >> marks[1] >> each.element >> marks[2] >>
          each.size >> marks[3] >> each.begin >> marks[4] >> each.end;
      each.is_exact = marks == "..=@-";
      if (!in || (!each.is_exact && marks != "..>@-")) Missing(name);
    }
    return bindings;
  }

  std::vector<std::string> Words(const char* name) {
    std::istringstream list(Text(name));
    return {std::istream_iterator<std::string>(list), {}};
  }

 private:
  [[noreturn]] static void Missing(const char* name) {
    throw std::invalid_argument(std::string("expected '") + name + "' and its value");
  }

  std::istringstream in_;
};

Profile::Key ReadKey(Fields& fields) {
  // Braces evaluate in order.
  const GpuIdentity gpu = {fields.Text("gpu"), fields.Read<std::uint32_t>("vendor"),
                           fields.Read<std::uint32_t>("device"),
                           fields.Read<std::uint32_t>("driver")};
  const std::uint64_t module_hash = fields.HashOf("module");
  const PipelineIdentity pipeline = {gpu,
                                     fields.Text("entry"),
                                     fields.Constants("spec"),
                                     fields.Read<std::uint32_t>("subgroup"),
                                     fields.Skip(kVaryingWord),
                                     fields.Skip(kWideWord)};
  return {pipeline, module_hash};
}

Profile::Winner ReadWinner(Fields& fields) {
  Profile::Winner winner = {ParseRecipe(fields.Words("flags")), fields.HashOf("result")};
  if (fields.Skip("tolerance"))
    winner.tolerance = {fields.Read<double>("absolute"), fields.Read<double>("relative")};
  winner.note = fields.Text("note");
  if (!fields.Word().empty()) throw std::invalid_argument("the line goes on after its note");
  return winner;
}

void ReadLaunch(Fields& fields, std::map<std::uint64_t, Profile::LaunchWinner>& launches) {
  Profile::LaunchWinner& launch = launches[fields.HashOf("name")];
  launch.call = fields.HashOf("call");
  launch.memory = fields.HashOf("memory");
  launch.bindings = fields.Bindings("bindings");
  launch.groups = fields.Groups("groups");
  launch.subgroup_size = fields.Read<std::uint32_t>("require-subgroup");
  launch.winner = ReadWinner(fields);
}

// Returns whether a profile is open after the line: begun, and not ended.
bool ReadLine(const std::string& line, bool is_open, Profile& profile) {
  Fields fields(line);
  const std::string kind = fields.Word();
  if (kind.starts_with('#')) {
    profile.comments.push_back(line.substr(0, line.find_last_not_of('\r') + 1));
  } else if (kind == kProfileHeading && !is_open) {
    const auto version = fields.Read<std::uint32_t>("version");
    if (version >= 1 && version <= kProfileVersion) return true;
    throw std::invalid_argument("this release reads versions 1 and 2, not " +
                                std::to_string(version));
  } else if (kind == "winner" && is_open) {
    const Profile::Key key = ReadKey(fields);
    profile.winners[key] = ReadWinner(fields);
  } else if (kind == "launch" && is_open) {
    ReadLaunch(fields, profile.launches[ReadKey(fields)]);
  } else if (kind == "end" && is_open) {
    if (fields.Word().empty()) return false;
    throw std::invalid_argument("the line goes on after 'end'");
  } else if (!kind.empty()) {
    throw std::invalid_argument(is_open ? "expected 'winner', 'launch' or 'end'"
                                        : "a profile starts with 'spirv-coopt-profile version 2'");
  }
  return is_open;
}

// A line end would start a new entry, and other control characters are not for reading.
std::string Quoted(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  std::ostringstream out;
  out << std::quoted(text);
  return out.str();
}

void Append(std::string& list, const std::string& item) {
  list += (list.empty() ? "" : " ") + item;
}

std::string Spelled(double number) {
  char text[32];
  return {text, std::to_chars(text, std::end(text), number).ptr};
}

std::string Spelled(const Profile::Key& key) {
  using std::to_string;
  const auto& [gpu, entry_point, constants, subgroup_size, is_varying, is_wide] = key.pipeline;
  std::string spec;
  for (const auto& [id, bits] : constants) Append(spec, to_string(id) + "=" + to_string(bits));
  std::string text = "gpu " + Quoted(gpu.name) + " vendor " + to_string(gpu.vendor_id) +
                     " device " + to_string(gpu.device_id) + " driver " +
                     to_string(gpu.driver_version) + " module " + FormatHash(key.module_hash) +
                     " entry " + Quoted(entry_point) + " spec " + Quoted(spec) + " subgroup " +
                     to_string(subgroup_size);
  if (is_varying) Append(text, std::string(kVaryingWord));
  if (is_wide) Append(text, std::string(kWideWord));
  return text;
}

std::string Spelled(const Profile::Winner& winner) {
  std::string flags;
  for (const std::string& flag : FormatRecipe(winner.recipe)) Append(flags, flag);
  std::string text = "flags " + Quoted(flags) + " result " + FormatHash(winner.result_hash);
  if (winner.tolerance)
    text += " tolerance absolute " + Spelled(winner.tolerance->absolute) + " relative " +
            Spelled(winner.tolerance->relative);
  return text + " note " + Quoted(winner.note);
}

std::string Spelled(const Profile::LaunchWinner& launch) {
  using std::to_string;
  std::string bindings, groups;
  for (const Profile::Binding& each : launch.bindings) {
    Append(bindings, to_string(each.set) + "." + to_string(each.binding) + "." +
                         to_string(each.element) + (each.is_exact ? "=" : ">") +
                         to_string(each.size) + "@" + to_string(each.begin) + "-" +
                         to_string(each.end));
  }
  for (const std::uint32_t count : launch.groups) Append(groups, to_string(count));
  return "call " + FormatHash(launch.call) + " memory " + FormatHash(launch.memory) + " bindings " +
         Quoted(bindings) + " groups " + Quoted(groups) + " require-subgroup " +
         to_string(launch.subgroup_size) + " " + Spelled(launch.winner);
}

}  // namespace

Profile ParseProfile(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  Profile profile;
  bool is_open = false;
  bool has_begun = false;
  std::istringstream lines{std::string(text)};
  std::size_t number = 0;
  try {
    for (std::string line; std::getline(lines, line);) {
      ++number;
      if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
      is_open = ReadLine(line, is_open, profile);
      has_begun |= is_open;
    }
  } catch (const std::invalid_argument& error) {
    return {.error = "line " + std::to_string(number) + ": " + error.what()};
  }
  if (!has_begun) return {.error = "it is empty"};
  if (is_open) return {.error = "it is cut short: no 'end' follows line " + std::to_string(number)};
  return profile;
}

std::string FormatProfile(const Profile& profile) {
  std::string text =
      std::string(kProfileHeading) + " version " + std::to_string(kProfileVersion) + "\n";
  for (const std::string& comment : profile.comments) text += comment + "\n";
  for (const auto& [key, winner] : profile.winners)
    text += "winner " + Spelled(key) + " " + Spelled(winner) + "\n";
  for (const auto& [key, launches] : profile.launches) {
    for (const auto& [name, launch] : launches)
      text += "launch " + Spelled(key) + " name " + FormatHash(name) + " " + Spelled(launch) + "\n";
  }
  return text + "end\n";
}

}  // namespace coopt
