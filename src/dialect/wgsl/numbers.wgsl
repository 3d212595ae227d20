// The dialect for WebGPU, part one: numbers. docs/kernels.md says what each name means.
// A function in this folder takes the place of the one in glsl.glsl that has its name and parameters.

// WGSL has no 64-bit integers. `x` is the low word.
// The rest of the arithmetic is in pairs.wgsl or wide.wgsl.
alias U64 = vec2<u32>;

fn widen_signed(value: u32) -> U64 { return U64(value, u32(i32(value) >> 31u)); }

fn equal64(a: U64, b: U64) -> bool { return all(a == b); }
fn less64(a: U64, b: U64) -> bool { return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x)); }
fn min64(a: U64, b: U64) -> U64 { return select(b, a, less64(a, b)); }
fn max64(a: U64, b: U64) -> U64 { return select(a, b, less64(a, b)); }

// Most divisors are constant powers of two, for which the compiler drops all but the first line.
fn divide64(a: U64, b: U64) -> U64 {
    if (b.y == 0u) & (countOneBits(b.x) == 1u) { return shift_right64(a, firstLeadingBit(b.x)); }
    if (a.y | b.y) == 0u { return U64(a.x / b.x, 0u); }
    var rest = a;
    var quotient = U64();
    for (var done = 0u; done < 64u; done++) {
        let bit = 63u - done;
        if less64(shift_right64(rest, bit), b) { continue; }
        rest = subtract64(rest, shift_left64(b, bit));
        quotient |= shift_left64(U64(1u, 0u), bit);
    }
    return quotient;
}
fn remainder64(a: U64, b: U64) -> U64 { return subtract64(a, multiply64(divide64(a, b), b)); }

fn count_ones(value: u32) -> u32 { return countOneBits(value); }
fn leading_zeros(value: u32) -> u32 { return countLeadingZeros(value); }

fn float_of(bits: u32) -> f32 { return bitcast<f32>(bits); }
fn bits_of(value: f32) -> u32 { return bitcast<u32>(value); }

fn funnel_left(high: u32, low: u32, shift: u32) -> u32 { return shift_in(high, low, shift & 31u); }
