#include "src/runner/machine_code/main_loop.hpp"

#include <gmock/gmock.h>

namespace coopt::runner {
namespace {

using testing::FieldsAre;
using testing::Optional;
using testing::SizeIs;

TEST(MainLoop, IsTheInnermostThatMultipliesOnRadv) {
  const std::string listing = R"(BB0:
	buffer_load_b32 v1, v0, s[0:3], 0 offen   ; e0500000
BB1:
	s_barrier                                 ; bfbd0000
BB2:
	ds_load_b128 v[4:7], v2                   ; dbfc0000
	ds_swizzle_b32 v3, v2 offset:swizzle(SWAP,16)
	s_cbranch_execz BB4
BB3:
	global_load_b32 v1, v0, s[0:1]
	s_cbranch_scc0 BB3
BB4:
	s_barrier_signal -1
	s_barrier_wait 0xffff
	v_wmma_f32_16x16x16_f16 v[8:15], v[4:7], v[4:7], v[8:15]
	s_cbranch_scc1 BB2
BB5:
	s_branch BB1
BB6:
	s_endpgm
)";
  EXPECT_THAT(CountMainLoop({{"Assembly", listing}}),
              Optional(FieldsAre(FieldsAre(1, 9, 1, 1, 1), SizeIs(1))));
  EXPECT_EQ(CountMainLoop({{"ACO IR", listing}}).has_value(), false);
}

TEST(MainLoop, AddsUpSeveralOnNvk) {
  const std::string listing = R"(block.u 0 L2 [] -> {
      r0       = ld.global.a64.b32 [r6..8], pT      // delay=2 wr:0
} -> [1]
block.u 1 L3 [0, 1] -> {
      r4..8    = ldsm.16.m8n8.x4 [r1]               // delay=2
      r8..12   = hmma.m16n8k16.f32 r4..8 r2..4 r8..12 // delay=15
@!p0             bra pT L3                          // delay=1
} -> [1, 2]
block 2 L4 [1, 2] -> {
@p1              st.shared.strong.cta.b32 [r0] r8   // delay=2
                 st.local.strong.cta.b128 [rZ] r8..12
                 bar.sync                           // delay=1
                 bra !up1 L6                        // delay=1
} -> [3, 4]
block 3 L5 [2] -> {
                 st.global.a64.b32 [r6..8] r8
                 exit
} -> []
block 4 L6 [2] -> {
      r8..12   = imma.m16n8k32.i8.i8 r4..8 r2..4 r8..12
                 bra pT L4                          // delay=1
} -> [2]
)";
  EXPECT_THAT(CountMainLoop({{"NAK assembly", listing}}),
              Optional(FieldsAre(
                  FieldsAre(2, 9, 2, 1, 1),
                  testing::ElementsAre(FieldsAre(1, 3, 1, 0, 0), FieldsAre(1, 6, 1, 1, 1)))));
}

TEST(MainLoop, IsTheWholeKernelIfNoLoopMultiplies) {
  const std::string loop = "BB0:\n ds_load_b32 v0, v1\n s_branch BB0\nBB1:\n";
  EXPECT_THAT(CountMainLoop({{"Assembly", loop + " v_wmma_f16 v0"}}),
              Optional(FieldsAre(FieldsAre(1, 3, 1, 0, 0), SizeIs(0))));
  EXPECT_EQ(CountMainLoop({{"Assembly", loop}}).has_value(), false);
}

}  // namespace
}  // namespace coopt::runner
