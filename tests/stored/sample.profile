spirv-coopt-profile version 1
winner gpu "llvmpipe (LLVM 23.1.1, 256 bits)" vendor 65541 device 0 driver 109060099 module a64ebfc222917b59 entry "main" spec "0=8 1=8 2=8 3=8" subgroup 8 flags "--target amd-rdna3 --final-spec --subgroup-size 8 --assume-in-bounds" result 71c64e16aff04612 note "sample_wasteful.comp: time 0.540 [0.498, 0.582]"
end
