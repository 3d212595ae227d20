// The rest of numbers.wgsl, in words of 32 bits. wide.wgsl has the same functions.

fn add64(a: U64, b: U64) -> U64 {
    let low = a.x + b.x;
    return U64(low, a.y + b.y + u32(low < a.x));
}
fn subtract64(a: U64, b: U64) -> U64 { return U64(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }

fn shift_left64(a: U64, count: u32) -> U64 {
    let low = a.x << (count & 31u);
    return select(U64(low, funnel_left(a.y, a.x, count)), U64(0u, low), count >= 32u);
}
fn shift_right64(a: U64, count: u32) -> U64 {
    let high = a.y >> (count & 31u);
    return select(U64(funnel_right(a.y, a.x, count), high), U64(high, 0u), count >= 32u);
}

// WGSL cannot give the high word of a product, so that is summed from the products of 16-bit halves.
fn multiply64(a: U64, b: U64) -> U64 {
    let a0 = a.x & 0xffffu;
    let a1 = a.x >> 16u;
    let b0 = b.x & 0xffffu;
    let b1 = b.x >> 16u;
    let first = a1 * b0 + ((a0 * b0) >> 16u);
    let second = a0 * b1 + (first & 0xffffu);
    return U64(a.x * b.x, a1 * b1 + (first >> 16u) + (second >> 16u) + a.x * b.y + a.y * b.x);
}

fn shift_in(high: u32, low: u32, shift: u32) -> u32 {
    return (high << shift) | ((low >> 1u) >> (31u - shift));
}
fn funnel_right(high: u32, low: u32, shift: u32) -> u32 {
    return ((high << 1u) << (~shift & 31u)) | (low >> (shift & 31u));
}
