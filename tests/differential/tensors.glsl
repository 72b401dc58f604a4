// Accesses to the same words as coopMatLoad and coopMatStore make, through tensor layouts.
#extension GL_NV_cooperative_matrix2 : require
#extension GL_EXT_buffer_reference : require

#define TENSOR(stride) setTensorLayoutStrideNV(setTensorLayoutDimensionNV(createTensorLayoutNV(2), 8, 8), stride, 1)
#define VIEW_OF_ROWS createTensorViewNV(2, false, 0, 1)
#define VIEW_OF_COLUMNS createTensorViewNV(2, false, 1, 0)
// The tile keeps its last rows, so the load depends on what that held.
#define CLIPPED(view) setTensorViewClipNV(view, 0, 5, 0, 8)

layout(buffer_reference, buffer_reference_align = 4) buffer Encoded { uint word; };
uint decode(const in Encoded block, const in uint at[2], const in uint within[2]) { return block.word * global + at[0]; }
uint by_place(const in uint row, const in uint column, const in uint element, const in uint more) { return element * 3u + row + column * more + global; }
uint add(const in uint a, const in uint b) { return a + b; }
