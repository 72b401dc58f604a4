#include "tests/differential/setting.hpp"

namespace coopt::differential {
namespace {

void Define(Program& program, const std::string& macro, bool wanted = true) {
  if (wanted) program.declarations += "#define " + macro + "\n";
}

void ChooseConstants(Program& program, Random& random) {
  program.scalars = {{"three", kPushConstants[0]},
                     {"zero", kPushConstants[1]},
                     {"one", kPushConstants[2]},
                     {"five", kPushConstants[3]},
                     {"outputs", 0},
                     {"global", 1},
                     {"varied", 0},
                     {"agreed", 2},
                     {"mine", 0}};
  const auto give = [&](std::uint32_t id, const char* name, std::uint32_t value) {
    program.specializations[id] = program.scalars[name] = value;
  };
  program.scalars["rows"] = program.scalars["columns"] = 2;
  if (random.Percent(85)) give(0, "rows", random.Pick({0U, 1U, 3U, 3U}));
  if (random.Percent(85)) give(1, "columns", random.Pick({2U, 3U}));
  if (!program.dialect.shared_spec_id) return;
  Define(program, "FIRST " + std::to_string(program.scalars["first"] = random.Below(4)));
  Define(program, "SECOND " + std::to_string(program.scalars["second"] = random.Below(4)));
  if (random.Percent(40)) give(2, "first", program.scalars["second"] = random.Below(4));
}

void ChooseCoherence(Program& program, Random& random) {
  program.omits_subgroup_barriers = random.Percent(30);
  program.omits_coherence = program.omits_subgroup_barriers && random.Percent(50);
  std::string qualifier = random.Pick({"workgroupcoherent", "queuefamilycoherent"});
  if (program.omits_coherence) {
    qualifier.clear();
  } else if (random.Percent(12)) {
    program.dialect.glsl450 = true;
  } else if (random.Percent(5)) {
    qualifier = "volatile";
  } else if (random.Percent(25)) {
    qualifier = "nonprivate";
    program.relies_on_publishing = true;
  }
  Define(program, "COHERENT " + qualifier);
  Define(program, "PUBLISHING",
         program.relies_on_publishing || (!program.dialect.glsl450 && random.Percent(10)));
}

}  // namespace

Program ChooseSetting(Random& random, std::uint32_t subgroup_size) {
  Program program = {
      .declarations = "#version 450\n#extension GL_GOOGLE_include_directive : require\n",
      .binds_work_twice = random.Percent(12),
      .addresses = random.Percent(20) ? random.Pick({Addresses::kOfWork, Addresses::kOfAll})
                                      : Addresses::kNone,
      .has_shared_blocks = random.Percent(15),
      .has_narrow_buffer = random.Percent(12),
      .dialect = {.ssa = random.Percent(30),
                  .merged_blocks = random.Percent(25),
                  .bare_jumps = random.Percent(35),
                  .pointer_steps = random.Percent(25),
                  .hinted_loads = random.Percent(50),
                  .shared_spec_id = random.Percent(15),
                  .two_entry_points = random.Percent(12)},
      .subgroup_size = subgroup_size};
  Define(program, "INVOCATIONS " + std::to_string(program.invocations()));
  ChooseConstants(program, random);
  ChooseCoherence(program, random);
  Define(program, "SHARED_BLOCKS", program.has_shared_blocks);
  Define(program, "NARROW", program.has_narrow_buffer);
  Define(program, "ADDRESSES", program.addresses != Addresses::kNone);
  Define(program, "ONLY_ADDRESSES", program.addresses == Addresses::kOfAll);
  Define(program, "AS_INTEGERS", program.addresses != Addresses::kNone && random.Percent(50));
  program.declarations += "#include \"differential/prelude.glsl\"\n";
  program.has_tensors =
      program.addresses == Addresses::kNone && !program.dialect.glsl450 && random.Percent(15);
  if (program.has_tensors) program.declarations += "#include \"differential/tensors.glsl\"\n";
  // For a struct in an included file, glslang's debug information does not validate.
  program.declarations += "struct Pair { Tile head; uint weight; Tile rest[2]; };\n";
  return program;
}

std::vector<View> ChooseViews(const Program& program, Random& random) {
  const View work = {"work", Root::kWork};
  std::vector<View> all = {
      {"stage", Root::kStage},
      {"stage", Root::kStage},
      {"other_stage", program.has_shared_blocks ? Root::kStage : Root::kOtherStage},
      work,
      {"wide_work", Root::kWork, 4},
      {"spare", program.binds_work_twice ? Root::kWork : Root::kSpare}};
  if (program.has_shared_blocks) all.push_back({"wide_stage", Root::kStage, 4});
  std::vector<View> views(2 + random.Below(3));
  for (View& view : views) view = random.Pick(all);
  if (program.binds_work_twice || program.addresses != Addresses::kNone) views[0] = work;
  if (program.relies_on_publishing) views.insert(views.end(), 4, work);
  if (program.binds_work_twice) views.push_back({"spare", Root::kWork});
  if (program.addresses == Addresses::kOfWork) views.push_back({"far.at", Root::kWork});
  return views;
}

Scope GlobalScope(const Program& program, Random& random) {
  Scope scope = {.scalars = {{"gl_SubgroupID", Level::kSubgroup},
                             {"subgroup", Level::kSubgroup},
                             {"gl_SubgroupInvocationID", Level::kInvocation},
                             {"global", Level::kWorkgroup, true},
                             {"varied", Level::kInvocation, true}}};
  for (const char* name : {"three", "zero", "one", "five", "rows", "columns", "first", "second"}) {
    if (program.scalars.contains(name)) scope.scalars.push_back({name, Level::kWorkgroup});
  }
  if (random.Percent(25)) scope.tiles.push_back({"kept"});
  return scope;
}

}  // namespace coopt::differential
