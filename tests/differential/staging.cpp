#include "tests/differential/staging.hpp"

#include <algorithm>

#include "tests/differential/random.hpp"

namespace coopt::differential {
namespace {

using std::string;

string Unsigned(std::uint32_t value) { return std::to_string(value) + "u"; }

// Sizes are in elements.
struct SharedRows {
  string name;
  std::uint32_t element_words;
  std::uint32_t pitch;
  std::uint32_t rows;
  bool has_halves;  // An outer array of two, which the trips take in turn.

  // Lines may run on from the last row into the spare elements.
  std::uint32_t length() const { return rows * pitch + 8; }
  string type() const {
    return element_words == 1 ? "uint" : "uvec" + std::to_string(element_words);
  }
  string half() const { return has_halves ? name + "[k % 2u]" : name; }
  // How many elements a line of so many words must be aligned to.
  std::uint32_t grain(std::uint32_t words) const {
    return std::max(std::min(words, 4U) / element_words, 1U);
  }
};

class StagingGenerator {
 public:
  StagingGenerator(std::uint32_t seed, std::uint32_t subgroup_size) : random_(seed) {
    program_.family = "staging";
    program_.subgroup_size = subgroup_size;
  }

  Program Run() && {
    ChooseSetting();
    std::vector<SharedRows> arrays = {ChooseArray("left")};
    if (random_.Percent(60)) arrays.push_back(ChooseArray("right"));
    Declare(arrays);
    string opening =
        "void main() {\n  const uint lane = gl_LocalInvocationIndex;\n" + Ids() +
        "  const uint slot = 256u * " +
        (has_linear_id_
             ? "gl_WorkGroupID.x;\n"
             : "((gl_WorkGroupID.z * gl_NumWorkGroups.y + y) * gl_NumWorkGroups.x + x);\n") +
        "  const uint mine = slot + 128u + lane;\n"
        "  uint cursor = 7u * x + 31u * y, total = 0u, k = 0u;\n"
        "  Tile sum = Tile(0u);\n";
    for (const SharedRows& array : arrays) opening += Clear(array);
    opening += "  if (lane < 16u) gathered[lane] = src[lane + x] % 24u;\n";
    program_.functions.push_back({opening + "  barrier();\n"});
    for (std::uint32_t loops = random_.Pick({1, 1, 1, 2}); loops > 0; --loops)
      Add(MainLoop(arrays));
    AddResults();
    return std::move(program_);
  }

 private:
  void Add(const string& text) { program_.functions.back().body.push_back({.text = text}); }
  string Pick(std::initializer_list<string> texts) { return random_.Pick(texts); }
  string Maybe(std::uint32_t chance, const string& text) {
    return random_.Percent(chance) ? text : "";
  }
  string Hint() { return Pick({"", "", "", "[[unroll]] ", "[[unroll]] ", "[[dont_unroll]] "}); }

  void ChooseSetting() {
    if (random_.Percent(70)) {
      program_.groups = {random_.Pick({1U, 2U, 2U, 3U}), random_.Pick({1U, 2U, 3U, 3U, 5U}),
                         random_.Percent(10) ? 2U : 1U};
    }
    has_linear_id_ = random_.Percent(20);
    if (has_linear_id_) program_.groups = {random_.Pick({4U, 6U, 7U, 9U, 11U}), 1, 1};
    program_.specializations = {{0, random_.Below(4)}, {1, 2 + random_.Below(2)}};
    program_.dialect = {.ssa = random_.Percent(30),
                        .merged_blocks = random_.Percent(30),
                        .bare_jumps = random_.Percent(25),
                        .hinted_loads = random_.Percent(15),
                        .glsl450 = random_.Percent(5)};
    if (random_.Percent(5)) program_.addresses = Addresses::kOfAll;
    // Each invocation has words of its own there, if there is one workgroup.
    program_.binds_work_twice = program_.addresses == Addresses::kNone &&
                                program_.groups == std::array{1U, 1U, 1U} &&
                                program_.invocations() <= 64 && random_.Percent(40);
  }

  SharedRows ChooseArray(const string& name) {
    const std::uint32_t element_words = random_.Pick({1, 1, 1, 2, 4});
    const std::uint32_t words = random_.Pick({4, 8, 8, 12, 16, 16, 24, 32});
    const bool is_odd = element_words < 4 && random_.Percent(10);
    return {name, element_words, (words + (is_odd ? 2 : 0)) / element_words,
            random_.Pick({8U, 8U, 16U}), random_.Percent(20)};
  }

  void Declare(const std::vector<SharedRows>& arrays) {
    string& text = program_.declarations;
    text = "#version 450\n#define COHERENT\n#define INVOCATIONS " +
           std::to_string(program_.invocations()) + "\n";
    if (program_.addresses != Addresses::kNone)
      text += "#define ADDRESSES\n#define ONLY_ADDRESSES\n";
    text += "#include \"differential/prelude.glsl\"\nshared uint results[256], gathered[16];\n";
    if (program_.addresses == Addresses::kNone) {
      text +=
          "layout(binding = 0) buffer Halves { uint16_t src_halves[]; };\n"
          "layout(binding = 0) buffer Shorts { uvec4 skipped; int16_t src_shorts[]; };\n"
          "layout(binding = 0) buffer Octets { uint8_t src_bytes[]; };\n"
          "layout(binding = 0) buffer Pairs { uvec2 src_pairs[]; };\n";
    }
    for (const SharedRows& array : arrays) {
      text += "shared " + array.type() + " " + array.name + (array.has_halves ? "[2][" : "[") +
              Unsigned(array.length()) + "];\n";
    }
    text +=
        "uint fetch(uint at) { if (at % 5u == one) return 9u; return src[at]; }\n"
        "uint grid_row() { return gl_WorkGroupID.y; }\n";
  }

  string Ids() {
    if (has_linear_id_) {
      const string width = Pick({"2u", "three", "columns", "(five + 1u) / 2u", "five * 3u"});
      return "  const uint x = gl_WorkGroupID.x % " + width + ", y = gl_WorkGroupID.x / " + width +
             ";\n";
    }
    const string x = Pick({"gl_WorkGroupID.x", "gl_GlobalInvocationID.x / INVOCATIONS", "id.x"});
    const string y = Pick({"gl_WorkGroupID.y", "gl_GlobalInvocationID.y", "grid_row()", "id.y"});
    const bool copies = x == "id.x" || y == "id.y";
    return string(copies ? "  uvec3 id = gl_WorkGroupID;\n" : "") + "  const uint x = " + x +
           ", y = " + y + ";\n";
  }

  static string Clear(const SharedRows& array) {
    const string each = "  [[dont_unroll]] for (uint s = lane; s < " + Unsigned(array.length()) +
                        "; s += INVOCATIONS) ";
    const string value = " = " + array.type() + "(s);\n";
    if (!array.has_halves) return each + array.name + "[s]" + value;
    return each + array.name + "[0][s] = " + array.name + "[1][s]" + value;
  }

  // A word made from an element of the source, in one of its views.
  string Element(const string& at) {
    if (program_.addresses != Addresses::kNone) return "src[" + at + "]";
    return Pick({"src[" + at + "]", "uint(src_halves[" + at + "])",
                 "uint(int(src_shorts[" + at + "]))", "uint(src_bytes[" + at + "])",
                 "src_pairs[(" + at + ") % 1024u].y"});
  }

  // Sets `word` from rows of the source, in which neighbors read neighbors. The pitches, offsets
  // and bounds are multiples of 16, or of less, or odd.
  string LoadFromRows() {
    const auto size = [&] {
      return Pick({"16u", "16u * one", "16u * three", "16u * one", "8u * three", "4u * five",
                   "five", "17u"});
    };
    const string width = Pick({"16u", "16u", "8u", "4u", "32u"});
    const string row =
        Pick({"s / " + width, "s / " + width + " + y", "min(s / " + width + ", three)",
              "gathered[s / " + width + " % 16u] % 8u"});
    const string start = Pick({"k * 16u", "k * 16u", "k * 16u + 16u * x", "k", size()});
    const string element = Element("row % 16u * " + size() + " + column");
    const string bound = size();
    const string guard =
        Pick({"row < five", "column < " + bound, "row < three && column < " + bound,
              "column <= " + bound + " - 1u", "column <= " + bound,
              "int(column) >= int(" + bound + ")", "s % 2u == 0u"});
    return "uint row = " + row + ", column = " + start + " + s % " + width + ", word = 0u; " +
           Pick({"word = " + element + ";", "if (" + guard + ") word = " + element + ";",
                 "word = " + guard + " ? " + element + " * 3u + s : k;",
                 "word = " + element + " + src[row] + lane;",
                 "word = " + element + " + " + Pick({"gl_SubgroupID", "total", "src[s * 3u]"}) +
                     ";"});
  }

  // Sets `word`. Some of the guards alone keep the load within the buffer.
  string Load() {
    const string at = "uint at = " +
                      Pick({"cursor + s", "k * 64u + s + x", "(s * 3u + k) % 512u",
                            "cursor + k * five + s", "s"}) +
                      ", word = 1u; ";
    if (random_.Percent(6)) return at + "word = dst[mine] + src[at];";
    if (random_.Percent(10)) return at + "word = src[gathered[s / 8u % 16u] * 32u + at];";
    if (random_.Percent(12)) return at + "word = " + Element("at") + ";";
    if (program_.binds_work_twice && random_.Percent(70))
      return at + "word = spare[k * INVOCATIONS + lane];";
    if (random_.Percent(8)) {
      return at + Pick({"if (ROUGHLY(k) > float(k)) word = src[at]; else word = src[at + zero];",
                        ("uint up = uint(ROUGHLY(k)) - k; "
                         "word = src[at + up] * (1u - up) + src[at + 1u - up] * up;")});
    }
    return at +
           Pick({"word = src[at];", "word = src[at];", "word = src[at] * 3u + src[at + 1u];",
                 "if (at < 70u) word = src[at];", "word = fetch(at);",
                 "if (k < three) word = src[at % 64u + 1984u + 64u * (k / 3u)]; else word = k;",
                 "word = src[src[at] % 2048u];", "if (src[at] % 2u == 0u) word = src[at + 2u];",
                 "word = s % 3u == 0u && src[at] > 99u ? src[at + 5u] : at;",
                 ("switch (at % 4u) { case 0u: word = src[at]; case 1u: word += src[at + 1u]; "
                  "break; case 3u: word = 4u; }"),
                 "for (uint t = 0u; t < 3u; ++t) { if (t > s % 4u) break; word += src[at + t]; }",
                 "for (uint t = 0u; t < columns; ++t) word = word * 3u + src[at + t];",
                 "word = src[at]; total += word;", "word = src[(at + total) % 2048u];",
                 "word = src[subgroupElect() ? at : 0u];"});
  }

  string Stage(const SharedRows& array) {
    const std::uint32_t count =
        std::min(array.rows * array.pitch, program_.invocations() * random_.Pick({1, 2, 3, 5}));
    const string limit = Unsigned(count - random_.Pick({0, 0, 3})), pitch = Unsigned(array.pitch);
    const string trips = Unsigned((count + program_.invocations() - 1) / program_.invocations());
    // Each is a bijection of the rows' elements.
    const string rows = Unsigned(array.rows);
    const string index = Pick({"s", "s / " + pitch + " * " + pitch + " + s % " + pitch,
                               "s % " + rows + " * " + pitch + " + s / " + rows,
                               Unsigned(array.rows * array.pitch - 1) + " - s"});
    const string target = array.half() + "[" + Pick({index, index, "int(" + index + ")"}) + "]";
    const string load = random_.Percent(45) ? LoadFromRows() : Load();
    const string body = load + " " +
                        (array.element_words > 1 && random_.Percent(30)
                             ? target + ".y = word;"
                             : target + " = " + array.type() + "(word);");
    const string counted =
        "for (uint l = 0u; l < " + trips + "; ++l) { uint s = l * INVOCATIONS + lane; ";
    const string hint = Hint();
    return Pick({hint + "for (uint s = lane; s < " + limit + "; s += INVOCATIONS) { " + body + " }",
                 hint + counted + "if (s < " + limit + ") { " + body + " } }",
                 hint + counted + "if (s >= " + limit + ") " + Pick({"break", "continue"}) + "; " +
                     body + " }",
                 "if (lane < " + limit + ") { uint s = lane; " + body + " }",
                 "if (lane < " + limit + ") { uint s = lane; do { " + body +
                     " s += INVOCATIONS; } while (s < " + limit + "); }"}) +
           "\n";
  }

  // "array, index, stride, layout" for lines of so many words. `j` counts up to `steps`.
  string TileIn(const SharedRows& array, std::uint32_t line_words, std::uint32_t steps) {
    const std::uint32_t grain = array.grain(line_words), places = array.pitch / grain;
    const string step = Unsigned(grain), pitch = Unsigned(array.pitch);
    string column = Pick({"0u", "j % " + Unsigned(places) + " * " + step,
                          Unsigned(random_.Below(places) * grain),
                          "(j + k) % 2u * " + Unsigned(places > 1 ? grain : 0)});
    if (steps <= places && random_.Percent(60)) column = "j * " + step;
    if (random_.Percent(4)) column = "one * " + step;
    string row = "0u", stride = pitch;
    if (array.rows == 16 && random_.Percent(30)) {
      row = "gl_SubgroupID";
      stride = Unsigned(2 * array.pitch);
    } else if (array.rows == 16) {
      row = Pick({"gl_SubgroupID * 8u", "j % 2u * 8u", "3u"});
    }
    if (random_.Percent(8)) stride = Pick({"0u", "one * " + pitch, Unsigned(places / 2 * grain)});
    return array.half() + ", " + row + " * " + pitch + " + " + column + ", " + stride + ", " +
           Pick({"ROWS", "COLUMNS"});
  }

  string Multiply(const std::vector<SharedRows>& arrays) {
    const std::uint32_t steps = 1 + random_.Below(3);
    string text =
        Hint() + "for (uint j = 0u; j < " + Unsigned(steps) + "; ++j) { BytesA a; BytesB b;\n";
    text += "coopMatLoad(a, " + TileIn(arrays.front(), 2, steps) + ");\n";
    text += "coopMatLoad(b, " + TileIn(arrays.back(), 2, steps) + ");\n";
    text += "sum = coopMatMulAdd(a, b, sum);\n";
    const SharedRows& array = arrays[random_.Below(arrays.size())];
    // These lines are long enough to cross the end of a row.
    if (array.pitch % array.grain(8) == 0 && random_.Percent(20)) {
      text += "Tile c; coopMatLoad(c, " + TileIn(array, 8, steps) + "); sum = sum * 3u + c;\n";
    }
    text += "}\n";
    const string element = array.half() + "[(lane * 7u + k) % " + Unsigned(array.length()) + "]" +
                           (array.element_words > 1 ? ".x" : "");
    return text + Maybe(30, "total += " + element + ";\n") +
           Maybe(5, "cursor = " + element + " % 64u;\n");
  }

  string MainLoop(const std::vector<SharedRows>& arrays) {
    string body = Maybe(8, "if (k == " + Pick({"one", "three"}) + ") break;\n");
    const bool leads_with_barrier = random_.Percent(25);
    if (leads_with_barrier) body += "barrier();\n";
    body += Maybe(10, "cursor += 2u;\n");
    for (const SharedRows& array : arrays) {
      body += Maybe(10, "if (k != one) ");
      body += Stage(array);
      body += Maybe(10, "barrier();\n");
    }
    body += random_.Percent(90) ? "barrier();\n" : "if (three > one) barrier();\n";
    body += Maybe(8, "if (k != one) ");
    body += Multiply(arrays);
    if (random_.Percent(20)) {
      body += "barrier();\n" + Stage(arrays.back()) + "barrier();\n";
      body += Multiply(arrays);
    }
    if (!leads_with_barrier) body += "barrier();\n";
    body += Pick({"", "cursor += 16u;\n", "cursor += 16u;\n", "cursor += k * three;\n",
                  "cursor += src[k] % 8u;\n"});
    body += Maybe(4, "if (k == one) cursor += 5u;\n");
    body += Maybe(6, "dst[mine] += k + 1u;\n");
    if (program_.binds_work_twice) body += Maybe(70, "work[(k + 1u) * INVOCATIONS + lane] = k;\n");
    body +=
        Maybe(10, "if (k == " + Pick({"one", "gl_WorkGroupID.y", "src[k] % 3u"}) + ") break;\n");
    body += Maybe(2, "if (k == five) return;\n");

    const string trips =
        Pick({"three", "three", "five", "one", "zero", "2u", "rows", "gl_WorkGroupID.x + 1u"});
    const string skip = Maybe(6, "if (k == one) continue;\n"), hint = Hint();
    const string loop =
        Pick({hint + "for (k = 0u; k < " + trips + "; ++k) {\n" + skip + body + "}",
              hint + "for (k = 0u; k < " + trips + "; ++k) {\n" + body + "}",
              "for (k = " + trips + "; k != 0u; --k) {\n" + body + "}",
              "k = 0u; do {\n" + skip + body + "} while (++k < " + trips + ");",
              "k = 0u; while (true) {\n" + body + "if (++k >= " + trips + ") break; }"});
    const string earlier =
        program_.binds_work_twice ? Maybe(30, "work[lane] += total + 1u;\n") : "";
    return earlier +
           Pick(
               {"", "", "", "", "if (one == 1u) ", "for (uint again = 0u; again < 2u; ++again) "}) +
           "{ " + loop + " barrier(); }";
  }

  void AddResults() {
    if (random_.Percent(50)) {
      Add("coopMatStore(sum, dst, slot + gl_SubgroupID * 64u, 8u, ROWS);");
    } else {
      const bool is_wide = random_.Percent(50);
      Add(string("coopMatStore(sum, results, gl_SubgroupID * ") +
          (is_wide ? "8u, 16u, " : "64u, 8u, ") + Pick({"ROWS", "COLUMNS"}) + "); barrier();\n" +
          "for (uint s = lane; s < 128u; s += INVOCATIONS) dst[slot + s] = results[s];");
    }
    Add("dst[mine] += total + cursor;");
    if (random_.Percent(8)) Add("atomicAdd(buffer_cells[1], x + total);");
    // What these give depends on the order of workgroups, which only the simulator fixes.
    program_.takes_turns = random_.Percent(6);
    if (program_.takes_turns) {
      Add("if (lane == 0u) " +
          Pick({"dst[mine] = atomicAdd(buffer_cells[2], 1u);",
                "atomicExchange(buffer_cells[2], slot);",
                "{ atomicAdd(buffer_cells[2], slot); atomicXor(buffer_cells[2], y); }"}));
    }
  }

  Random random_;
  Program program_;
  bool has_linear_id_ = false;
};

}  // namespace

Program GenerateStaging(std::uint32_t seed, std::uint32_t subgroup_size) {
  return StagingGenerator(seed, subgroup_size).Run();
}

}  // namespace coopt::differential
