// The dialect for Direct3D 12, part one: numbers. docs/kernels.md says what each name means.
// A function in this folder takes the place of the one in glsl.glsl that has its name and parameters.

uint64_t join_words(uint low, uint high) { return uint64_t(high) << 32 | low; }

uint count_ones(uint value) { return countbits(value); }
uint leading_zeros(uint value) { return 31 - firstbithigh(value); }

float float_of(uint bits) { return asfloat(bits); }
uint bits_of(float value) { return asuint(value); }

uint shift_in(uint high, uint low, uint shift) {
    return uint(join_words(low, high) << shift >> 32);  // GPUs make one instruction of it.
}
uint funnel_left(uint high, uint low, uint shift) { return shift_in(high, low, shift & 31); }
uint funnel_right(uint high, uint low, uint shift) { return high << 1 << (~shift & 31) | low >> (shift & 31); }
