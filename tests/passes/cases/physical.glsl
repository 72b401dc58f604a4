// common.glsl, with two buffer addresses at offsets 16 and 24 of the push constants.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(buffer_reference) buffer Floats { float at[]; };

#define five five; Floats first, second
#include "common.glsl"
#undef five
