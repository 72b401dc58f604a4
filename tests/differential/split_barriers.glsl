// Apart from the prelude, because declaring these makes the module need their capability.
#extension GL_EXT_spirv_intrinsics : require
spirv_instruction(extensions = ["SPV_INTEL_split_barrier"], capabilities = [6141], id = 6142)
void barrier_arrive(int execution, int memory, int semantics);
spirv_instruction(extensions = ["SPV_INTEL_split_barrier"], capabilities = [6141], id = 6143)
void barrier_wait(int execution, int memory, int semantics);
#define ARRIVE() barrier_arrive(gl_ScopeWorkgroup, gl_ScopeWorkgroup, SHARED | BUFFERS | RELEASE)
#define WAIT() barrier_wait(gl_ScopeWorkgroup, gl_ScopeWorkgroup, SHARED | BUFFERS | ACQUIRE)
