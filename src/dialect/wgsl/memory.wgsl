// The dialect for WebGPU, part two: device memory. accesses.wgsl has the loads and stores.
//
// An address has an offset in its low word, and a buffer's number in its high word. For each dispatch the
// backend binds a few views of buffers to slots, and an access looks for the slot that holds its address.
//
// WGSL gives an array one type, and a view may be bound only once. So there are three kinds of slot:
//
//     ATOMIC    for a view in which the kernel stores bytes or races on words
//     PLAIN     for any other. WORDS stands for both of these kinds.
//     VECTORS   for one that is only read, in an exact pipeline. A vector is then one load, and not four.
//
// The backend repeats each line that has such a name between dollar signs, with the block that the line
// opens, for each slot of that kind. The slot's number takes the name's place.

struct View {
    start: U64,
    size: u32,
    listed: u32,  // 1 if a table may name it for reading, and 2 if for writing too.
}

// zlane::detail::webgpu::Call.
struct Call {
    arguments: array<vec4<u32>, 8>,
    views: array<View, 16>,
    no_lane: u32,  // See wave_sync.
}

@group(0) @binding(0) var<uniform> call: Call;
@group(0) @binding(1 + $ATOMIC$) var<storage, read_write> slot$ATOMIC$: array<atomic<u32>>;
@group(0) @binding(1 + $PLAIN$) var<storage, read_write> slot$PLAIN$: array<u32>;
@group(0) @binding(1 + $VECTORS$) var<storage, read_write> slot$VECTORS$: array<vec4<u32>>;

fn word$ATOMIC$(i: u32) -> u32 { return atomicLoad(&slot$ATOMIC$[i]); }
fn word$PLAIN$(i: u32) -> u32 { return slot$PLAIN$[i]; }
fn word$VECTORS$(i: u32) -> u32 { return slot$VECTORS$[i / 4u][i % 4u]; }

fn set_word$ATOMIC$(i: u32, value: u32) { atomicStore(&slot$ATOMIC$[i], value); }
fn set_word$PLAIN$(i: u32, value: u32) { slot$PLAIN$[i] = value; }

fn vector$WORDS$(i: u32) -> vec4<u32> {
    return vec4(word$WORDS$(i), word$WORDS$(i + 1u), word$WORDS$(i + 2u), word$WORDS$(i + 3u));
}
fn vector$VECTORS$(i: u32) -> vec4<u32> { return slot$VECTORS$[i / 4u]; }

fn argument32(offset: u32) -> u32 { return call.arguments[offset / 16u][offset / 4u % 4u]; }
fn argument64(offset: u32) -> U64 { return U64(argument32(offset), argument32(offset + 4u)); }

fn holds(slot: u32, address: U64) -> bool {
    let view = call.views[slot];
    return (address.y == view.start.y) & (address.x - view.start.x < view.size);
}
fn word_in(slot: u32, address: U64) -> u32 { return (address.x - call.views[slot].start.x) / 4u; }

// Views start and end on multiples of 16 bytes, or at a buffer's end. So an aligned vector is in one.
// Rounding the index down changes nothing, but tells a driver that it may join the four words.
fn vector_in(slot: u32, address: U64) -> u32 { return word_in(slot, address) & ~3u; }

// A long range lies in several views, each of which starts where the one before it ends.
fn is_listed(address: U64, size: U64, writes: bool) -> bool {
    var at = address;
    var left = size;
    for (var tries = 0u; (tries < SLOTS * SLOTS) & any(left != U64()); tries++) {
        let view = call.views[tries % SLOTS];
        if !holds(tries % SLOTS, at) | (view.listed <= u32(writes)) { continue; }
        let inside = min64(left, U64(view.start.x + view.size - at.x, 0u));
        at = add64(at, inside);
        left = subtract64(left, inside);
    }
    return all(left == U64());
}

fn prefetch(address: U64) {}

// The byte is in whichever of the three words was loaded, and the fourth is its address.
fn finish_load8(load: vec4<u32>) -> u32 {
    return u32(i32((load.x | load.y | load.z) << (24u - load.w % 4u * 8u)) >> 24u);
}
