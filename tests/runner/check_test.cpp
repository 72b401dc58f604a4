// `check`, as a user runs it. It needs no device.
#include <nlohmann/json.hpp>

#include "src/formats/npy.hpp"
#include "tests/runner/bench_fixture.hpp"

namespace coopt::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class CheckTest : public BenchTest {
 protected:
  void SetUp() override {}

  std::string Check(int status, const std::string& arguments) const {
    return Run(status, "check --push 3,0,1,5 " + arguments, "VK_LOADER_DRIVERS_DISABLE='*'");
  }

  // With tiles as GPUs have them, and the body on the lines from 100.
  void Large(const std::string& name, const std::string& body, const std::string& globals = "",
             int invocations = 32) const {
    const Words words = CompileGlsl(
        "#version 450\n#extension GL_KHR_cooperative_matrix : require\n#extension "
        "GL_KHR_memory_scope_semantics : require\n"
        "#extension GL_KHR_shader_subgroup_arithmetic : require\n#extension "
        "GL_EXT_shader_explicit_arithmetic_types : require\n"
        "#define Matrix(type, use) coopmat<type, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>\n"
        "layout(local_size_x = " +
            std::to_string(invocations) +
            ") in; layout(push_constant) uniform P { uint three, zero, one, five; };"
            "layout(binding = 0) readonly buffer S { float src[]; }; layout(binding = 1) buffer D "
            "{ float dst[]; };" +
            globals + "\nvoid main() { uint i = gl_LocalInvocationIndex;\n#line 100\n" + body +
            "\n}",
        {.debug_info = DebugInfo::kLines});
    io::WriteFile(folder_ / name, io::AsBytes(words));
  }

  nlohmann::json Launch(int status, const std::string& arguments) const {
    return nlohmann::json::parse(Check(status, arguments + " --json -"))["launches"][0];
  }
};

constexpr const char* kStage = "shared float stage[128];";

TEST_F(CheckTest, CountsWhatTheOptimizerRemoved) {
  Shader("a.spv", "Tile a, b; LOAD(a, src, 0); LOAD(b, src, 0); OUTPUT(a + b, gl_WorkGroupID.x);");
  EXPECT_THAT(Check(0, "a.spv --subgroup-size 8 --groups 9 --sample 3 --json r.json"),
              AllOf(HasSubstr("equal outputs, bit for bit, and adds no fault"),
                    HasSubstr("3 of 9 workgroups")));
  const auto report = nlohmann::json::parse(Get("r.json"));
  EXPECT_EQ(report["version"], 1);
  EXPECT_EQ(report["outcome"], "equal");
  const auto& variants = report["launches"][0]["variants"];
  EXPECT_EQ(variants[0]["counts"]["global_load_bytes"], 3 * 2 * 2 * 256);
  EXPECT_EQ(variants[1]["counts"]["global_load_bytes"], 3 * 2 * 256);
  EXPECT_EQ(nlohmann::json::parse(Check(0, "a.spv --json -"))["launches"][0]["subgroup_size"], 16);
}

TEST_F(CheckTest, FindsADifferenceThatOnlyOneMappingShows) {
  Shader("a.spv", "Tile t; LOAD(t, src, 0); dst[i] = t[0];");
  Shader("b.spv", "dst[i] = src[gl_SubgroupInvocationID];");
  Check(0, "a.spv b.spv --mapping strided");
  EXPECT_THAT(Check(2, "a.spv b.spv"),
              AllOf(HasSubstr("b.spv differs from a.spv in 15 elements"),
                    HasSubstr("With --mapping strided the outputs are equal")));
}

TEST_F(CheckTest, TellsTheInputsFaultsFromThoseThatAreAdded) {
  const std::string racy = "stage[0] = 1; barrier(); dst[i] = stage[0];";
  Shader("clean.spv", "dst[i] = 1;", kStage);
  Shader("racy.spv", racy, kStage);
  Shader("same.spv", "dst[i] = 0;" + racy, kStage);
  Shader("worse.spv", "stage[1] = 1;" + racy, kStage);
  EXPECT_THAT(Check(2, "clean.spv racy.spv"),
              AllOf(HasSubstr("racy.spv adds"), HasSubstr("data-race: OpStore")));
  EXPECT_THAT(Check(0, "racy.spv same.spv --only-added"),
              AllOf(HasSubstr("racy.spv has already"), Not(HasSubstr("adds:"))));
  EXPECT_THAT(Check(2, "racy.spv worse.spv"), HasSubstr("byte 4 of shared stage"));
  EXPECT_THAT(Check(3, "racy.spv clean.spv --json r.json"),
              testing::StartsWith("racy.spv has 1 fault of its own."));
  EXPECT_EQ(nlohmann::json::parse(Get("r.json"))["outcome"], "own-fault");
}

TEST_F(CheckTest, TakesAnyBytesWhereTheInputsAreUndefined) {
  Shader("a.spv", "dst[i] = i < 4 ? stage[i] : 1;", kStage);
  Shader("b.spv", "dst[i] = i < 4 ? 7 : 1;");
  EXPECT_THAT(Check(3, "a.spv b.spv"), HasSubstr("unwritten-read: OpLoad"));
  Check(2, "b.spv a.spv");
}

TEST_F(CheckTest, DoesNotBlameARewriteForAFaultThatItKeeps) {
  Large("past.spv",
        "Matrix(float, Accumulator) t; coopMatLoad(t, src, 0, 16, 0); for (int e = 0; e < 12; e++) "
        "dst[e * 32 + i] = t[e];");
  EXPECT_THAT(Check(3, "past.spv --target unlimited"),
              AllOf(HasSubstr("has 1 fault"), HasSubstr("adds no fault")));
  const auto racy = [&](const std::string& name, int row) {
    Large(name, "stage[i / 2 * " + std::to_string(row) + "] = 1; barrier(); dst[i] = 1;",
          "shared float stage[16 * " + std::to_string(row) + "];");
  };
  racy("tight.spv", 32);
  racy("padded.spv", 33);
  Check(3, "tight.spv padded.spv");
}

TEST_F(CheckTest, HoldsAModuleAgainstItsTarget) {
  Large("a.spv", "stage[i] = 1; dst[i] = stage[i];", "shared float stage[14336];");
  EXPECT_THAT(Check(0, "a.spv"), HasSubstr("a device's limits (--target)"));
  EXPECT_THAT(Check(3, "a.spv --target nvidia"),
              HasSubstr("57344 bytes, and nvidia takes at most 49152"));
  Check(0, "a.spv --target radv-rdna3");
  Shader("small.spv", "Tile t; LOAD(t, src, 0); OUTPUT(t, 0);");
  EXPECT_THAT(Check(3, "small.spv --target amd-rdna4"), HasSubstr("its matrix is 8x8"));
}

TEST_F(CheckTest, RunsAKernelWithItsTargetsMapping) {
  const std::string load = "Matrix(float, Accumulator) t; coopMatLoad(t, src, 0, 16, 0);";
  Large("a.spv", load + "for (int e = 0; e < 8; e++) dst[(i / 16 * 8 + e) * 16 + i % 16] = t[e];");
  Large("portable.spv", load + "coopMatStore(t, dst, 0, 16, 0);");
  EXPECT_THAT(Check(0, "a.spv portable.spv --target amd-rdna4"),
              HasSubstr("depend on the mapping"));
  EXPECT_THAT(Check(2, "a.spv portable.spv --target amd-rdna3"),
              HasSubstr("With --mapping rdna4 the outputs are equal"));
}

TEST_F(CheckTest, OneBufferDoesNotHideThatAnotherDependsOnTheSubgroupSize) {
  const std::string more =
      "layout(binding = 2) buffer M { uint n; uint order[64]; }; layout(binding = 3) buffer K { "
      "float mask[]; };";
  Large("a.spv", "dst[i] = subgroupAdd(1.0); mask[i] = -1e30; order[i] = atomicAdd(n, 1);", more,
        64);
  EXPECT_THAT(Check(3, "a.spv --subgroup-sizes 16"),
              AllOf(HasSubstr("subgroup-size, with subgroups of 16"),
                    HasSubstr("since it depends on the schedule")));
}

TEST_F(CheckTest, OnlyTheSecondKindOfRobustnessPromisesZero) {
  Large("guarded.spv", "dst[i] = i < 16 ? src[i] : 0.0;");
  Large("bare.spv", "dst[i] = src[i];");
  for (const auto& [feature, status] :
       {std::pair{"robustBufferAccess", 2}, {"robustBufferAccess2", 0}}) {
    io::WriteFile(
        folder_ / "w.json",
        std::string(
            R"({"version": 1, "buffers": [{"binding": 0, "count": 16}], "robustness": [")") +
            feature + "\"]}");
    Check(status, "guarded.spv bare.spv --workload w.json");
  }
}

TEST_F(CheckTest, AtomicsOrderOnlyWithinTheirScope) {
  const std::string counter = "layout(binding = 2) buffer M { uint n; };";
  Large("near.spv", "atomicAdd(n, 1, gl_ScopeWorkgroup, 0, 0);", counter);
  Large("far.spv", "atomicAdd(n, 1, gl_ScopeQueueFamily, 0, 0);", counter);
  Check(0, "near.spv");
  EXPECT_THAT(Check(3, "near.spv --groups 3"), HasSubstr("between workgroups"));
  Check(0, "far.spv --groups 3");
}

TEST_F(CheckTest, ASubgroupBarrierIsForTheActiveAndADivisorMustBeDefined) {
  Large("some.spv", "if (i < 16) { stage[i] = src[i]; subgroupBarrier(); dst[i] = stage[i ^ 1]; }",
        kStage);
  Check(0, "some.spv");
  Large("divisor.spv", "dst[i] = (100u / words[i]) & zero;", "shared uint words[32];");
  EXPECT_THAT(Check(3, "divisor.spv"), HasSubstr("is a divisor"));
}

TEST_F(CheckTest, AReferenceIsNeitherReplacedNorMisread) {
  Large("a.spv", "if (i == 0) halves[gl_WorkGroupID.x] = float16_t(2);",
        "layout(binding = 2) buffer H { float16_t halves[8]; };");
  Check(0, "a.spv --groups 8 --save gold");
  Check(0, "a.spv --groups 8 --sample 2 --expect 2=gold/halves.npy");
  EXPECT_THAT(Check(1, "a.spv --groups 8 --expect 2=gold/halves.npy --save gold"),
              HasSubstr("is an input"));
  EXPECT_THAT(Check(1, "a.spv --expect 2=gold/halves.npy --expect halves=gold/halves.npy"),
              HasSubstr("twice"));
  std::string columns = Get("gold/halves.npy");
  io::WriteFile(folder_ / "columns.npy", columns.replace(columns.find("False"), 5, "True "));
  EXPECT_THAT(Check(1, "a.spv --expect 2=columns.npy"), HasSubstr("Fortran order"));
}

TEST_F(CheckTest, FindsWhatBreaksAtAnotherSubgroupSize) {
  Large("sums.spv",
        "float sum = subgroupAdd(abs(src[i])); if (gl_SubgroupID == 0) dst[i] = 1; if (i == 0) "
        "dst[99] = sum;");
  EXPECT_THAT(Check(3, "sums.spv --subgroup-sizes 16,64"),
              HasSubstr("subgroup-size, with subgroups of 16"));
  Large(
      "fits.spv",
      "float sum = subgroupAdd(src[i]); if (subgroupElect()) parts[gl_SubgroupID] = sum; barrier();"
      "sum = 0; for (uint s = 0; s < gl_NumSubgroups; s++) sum += parts[s]; dst[i] = sum;",
      "shared float parts[4];");
  Check(0, "fits.spv --subgroup-sizes 8,16,64");
  EXPECT_THAT(Check(3, "fits.spv --subgroup-sizes 4"),
              HasSubstr("out-of-bounds, with subgroups of 4"));
}

TEST_F(CheckTest, HoldsOutputsAgainstAReferenceAndSavesThem) {
  Large("a.spv", "dst[gl_GlobalInvocationID.x] = i * 0.1;");
  std::vector<double> tenths(64);
  for (std::size_t i = 0; i < tenths.size(); ++i) tenths[i] = static_cast<float>(i % 32) * 0.1F;
  const auto write = [&] {
    io::WriteFile(folder_ / "ref.npy", formats::FormatNpy({ir::Scalar::kF64, ToBytes(tenths)}));
  };
  write();
  EXPECT_THAT(Check(0, "a.spv --groups 2 --expect dst=ref.npy --save out"),
              HasSubstr("All 64 elements"));
  EXPECT_EQ(FromBytes<float>(formats::ParseNpy(Get("out/dst.npy")).bytes)[33], 0.1F);
  EXPECT_THAT(Check(0, "a.spv --groups 2 --sample 1 --expect 1=ref.npy --save out"),
              HasSubstr("All 32 elements"));
  Check(2, "a.spv --expect dst=ref.npy");
  tenths[40] += 0.01;
  write();
  EXPECT_THAT(Check(2, "a.spv --groups 2 --expect dst=ref.npy"), HasSubstr("dst[40]"));
  Check(0, "a.spv --groups 2 --expect dst=ref.npy --absolute-tolerance 0.02");
  EXPECT_THAT(Check(1, "a.spv --expect out=ref.npy"), HasSubstr("binding 1 (dst)"));
  io::WriteFile(folder_ / "out/dst.npy", "\x93NUMPY of the user's");
  EXPECT_THAT(Check(1, "a.spv --save out"), HasSubstr("would replace"));
}

TEST_F(BenchTest, CompareHoldsOutputsAgainstAReferenceAndSavesThem) {
  Shader("a.spv", "dst[i] = 2;");
  Shader("b.spv", "dst[i] = 3;");
  Compare(0, "a.spv --save out");
  Compare(0, "a.spv --expect dst=out/dst.npy");
  EXPECT_THAT(Compare(2, "b.spv --expect dst=out/dst.npy"), HasSubstr("16 elements differ"));
}

TEST_F(CheckTest, ReachesCodeThatOnlySpecialValuesDo) {
  Large("a.spv",
        "dst[gl_GlobalInvocationID.x] = 1;\nif (subgroupMax(src[gl_GlobalInvocationID.x]) < "
        "-1e30)\ndst[9999] = 2;");
  EXPECT_THAT(Check(0, "a.spv --groups 64"), testing::ContainsRegex("never ran:\n.*:102\n"));
  EXPECT_THAT(Check(3, "a.spv --groups 64 --special src=-inf"),
              AllOf(HasSubstr("data-race"), Not(HasSubstr("never ran"))));
  for (const std::string contents :
       {R"("constant": "-inf")", R"("random": {"special": ["-inf"], "row": 32})"}) {
    io::WriteFile(
        folder_ / "w.json",
        R"({"version": 1, "groups": [64, 1, 1], "buffers": [{"binding": 0, )" + contents + "}]}");
    Check(3, "a.spv --workload w.json");
  }
  EXPECT_THAT(Check(1, "a.spv --special mask=0"), HasSubstr("no buffer is called 'mask'"));
}

TEST_F(CheckTest, CountsWhatEachAccessWastesAndWhatARemedyLeaves) {
  const auto transposing = [&](const std::string& name, const std::string& index, int row) {
    Large(name,
          "for (uint k = 0; k < 32; k++)\ntile[i][k] =\nsrc[" + index +
              "];\nbarrier(); dst[i] = tile[0][i]; // <b>",
          "shared float tile[32][" + std::to_string(row) + "];");
  };
  transposing("a.spv", "i * 32 + k", 32);
  const nlohmann::json accesses = Launch(0, "a.spv --html a.html")["accesses"];
  EXPECT_EQ(accesses[0]["array"], "tile");
  EXPECT_EQ(accesses[0]["bank_conflicts"], 32 * 31);
  EXPECT_EQ(accesses[0]["remedies"][0]["change"], "add 4 bytes of padding after every 128");
  EXPECT_EQ(accesses[0]["remedies"][0]["after"], 0);
  EXPECT_EQ(accesses[1]["site"]["line"], 102);
  EXPECT_EQ(accesses[1]["sectors"], 1024);
  EXPECT_EQ(accesses[1]["fewest_sectors"], 128);
  EXPECT_EQ(accesses[1]["remedies"][0]["after"], 128);
  EXPECT_EQ(accesses[1]["remedies"][1]["after"], 8);
  EXPECT_THAT(Get("a.html"), AllOf(HasSubstr("tile[i][k] ="), HasSubstr("992 bank conflicts"),
                                   Not(HasSubstr("<b>"))));
  // The remedies, once made, give those counts.
  transposing("b.spv", "k * 32 + i", 33);
  const nlohmann::json mended = Launch(0, "b.spv");
  EXPECT_EQ(mended["variants"][0]["counts"]["bank_conflicts"], 0);
  EXPECT_EQ(mended["accesses"][0]["sectors"], 128);
}

TEST_F(CheckTest, IsStrictOnlyWhenAsked) {
  Shader("a.spv",
         "Tile t = Tile(1); STORE(t, stage, gl_SubgroupID * 64); LOAD(t, stage, gl_SubgroupID * "
         "64); OUTPUT(t, 0);",
         kStage);
  EXPECT_THAT(Check(0, "a.spv"),
              AllOf(Not(HasSubstr("data-race")), HasSubstr("Not checked: coherence")));
  EXPECT_THAT(Check(3, "a.spv --strict"), HasSubstr("data-race"));
}

TEST_F(CheckTest, ExplainsWhatItCannotDoAndLosesNothing) {
  Shader("a.spv", "Tile t = Tile(1); while (five > 0) OUTPUT(t, 0);");
  Shader("idle.spv", "");
  const std::string module = Get("a.spv");
  const std::string earlier = R"({"kind": "check"})";
  io::WriteFile(folder_ / "r.json", earlier);
  EXPECT_THAT(Check(1, "a.spv --step-limit 1000 --json r.json"), HasSubstr("--step-limit"));
  EXPECT_EQ(Get("r.json"), earlier);
  EXPECT_THAT(Check(1, "--json a.spv idle.spv"), HasSubstr("would replace a.spv"));
  EXPECT_EQ(Get("a.spv"), module);
  EXPECT_THAT(Check(1, "a.spv --subgroup-size 32"), HasSubstr("full subgroups"));
  EXPECT_THAT(Check(1, "a.spv --subgroup-size 3"), HasSubstr("power of two"));
  EXPECT_THAT(Check(1, "a.spv --sample 0"), HasSubstr("--sample"));
  EXPECT_THAT(Check(1, "idle.spv"), HasSubstr("wrote nothing"));
}

}  // namespace
}  // namespace coopt::test
