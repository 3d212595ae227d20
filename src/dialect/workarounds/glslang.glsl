// What glsl.glsl does to get valid SPIR-V from glslang 12 to 15.

// Fault: only types in buffers may have a stated layout (VUID-StandaloneSpirv-None-10684). But these versions give
// a local or shared array the first type of its shape that they made, whether that has a layout or not.
//
// They make the types in function signatures first, in the order of the source. So this function, declared ahead
// of a buffer, makes the plain forms of a type's arrays before the buffer's. Taking a length counts as a call,
// which keeps the function from being dropped, and yet compiles to a constant.
#define PLAIN_TYPES_FIRST(name, Type)               \
    Type[1] name() { Type unset[1]; return unset; } \
    const int name##_length = name().length();
