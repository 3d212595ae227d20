// The rest of numbers.wgsl, for a device that has wgpu's extension for 64-bit integers. A GPU makes one or two
// instructions of each of these, where the same function in pairs.wgsl takes four or more.

fn joined(a: U64) -> u64 { return (u64(a.y) << 32u) | u64(a.x); }
fn halved(a: u64) -> U64 { return U64(u32(a), u32(a >> 32u)); }

fn add64(a: U64, b: U64) -> U64 { return halved(joined(a) + joined(b)); }
fn subtract64(a: U64, b: U64) -> U64 { return halved(joined(a) - joined(b)); }
fn multiply64(a: U64, b: U64) -> U64 { return halved(joined(a) * joined(b)); }
fn shift_left64(a: U64, count: u32) -> U64 { return halved(joined(a) << count); }
fn shift_right64(a: U64, count: u32) -> U64 { return halved(joined(a) >> count); }

fn shift_in(high: u32, low: u32, shift: u32) -> u32 { return shift_left64(U64(low, high), shift).y; }
fn funnel_right(high: u32, low: u32, shift: u32) -> u32 { return shift_right64(U64(low, high), shift & 31u).x; }
