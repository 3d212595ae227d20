// The dialect for WebGPU, part two: device memory.
//
// An address has an offset in its low word, and a buffer's number in its high word. For each dispatch the
// backend binds a few views of buffers to slots, and an access tries each slot in turn. An address that is
// in none reads as 0, and is not written.
//
// WGSL can reach an array either with atomics or without them, and a view may be bound only once. So there
// are two kinds of slot, and a view in which the kernel stores bytes or races on words gets an atomic one.
// The backend repeats each line that has ATOMIC or PLAIN between dollar signs, with the block that the line
// opens, for each slot of that kind. The slot's number takes the word's place.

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

fn argument32(offset: u32) -> u32 { return call.arguments[offset / 16u][offset / 4u % 4u]; }
fn argument64(offset: u32) -> U64 { return U64(argument32(offset), argument32(offset + 4u)); }

fn holds(slot: u32, address: U64) -> bool {
    let view = call.views[slot];
    return (address.y == view.start.y) & (address.x - view.start.x < view.size);
}
fn word_in(slot: u32, address: U64) -> u32 { return (address.x - call.views[slot].start.x) / 4u; }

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

fn load32(a: U64) -> u32 {
    if holds($ATOMIC$, a) { return atomicLoad(&slot$ATOMIC$[word_in($ATOMIC$, a)]); }
    if holds($PLAIN$, a) { return slot$PLAIN$[word_in($PLAIN$, a)]; }
    return 0u;
}

fn store32(a: U64, value: u32) {
    if holds($ATOMIC$, a) { atomicStore(&slot$ATOMIC$[word_in($ATOMIC$, a)], value); return; }
    if holds($PLAIN$, a) { slot$PLAIN$[word_in($PLAIN$, a)] = value; return; }
}

// Views start and end on multiples of 16 bytes, or at a buffer's end. So an aligned vector is in one.
fn load64(a: U64) -> U64 {
    if holds($ATOMIC$, a) {
        let i = word_in($ATOMIC$, a);
        return U64(atomicLoad(&slot$ATOMIC$[i]), atomicLoad(&slot$ATOMIC$[i + 1u]));
    }
    if holds($PLAIN$, a) {
        let i = word_in($PLAIN$, a);
        return U64(slot$PLAIN$[i], slot$PLAIN$[i + 1u]);
    }
    return U64();
}

fn store64(a: U64, value: U64) {
    if holds($ATOMIC$, a) {
        let i = word_in($ATOMIC$, a);
        atomicStore(&slot$ATOMIC$[i], value.x);
        atomicStore(&slot$ATOMIC$[i + 1u], value.y);
        return;
    }
    if holds($PLAIN$, a) {
        let i = word_in($PLAIN$, a);
        slot$PLAIN$[i] = value.x;
        slot$PLAIN$[i + 1u] = value.y;
        return;
    }
}

// Rounding the index down changes nothing, but tells a driver that it may join the four words.
fn vector_in(slot: u32, address: U64) -> u32 { return word_in(slot, address) & ~3u; }

fn load128(a: U64) -> vec4<u32> {
    if holds($ATOMIC$, a) {
        let i = vector_in($ATOMIC$, a);
        return vec4(atomicLoad(&slot$ATOMIC$[i]), atomicLoad(&slot$ATOMIC$[i + 1u]),
                    atomicLoad(&slot$ATOMIC$[i + 2u]), atomicLoad(&slot$ATOMIC$[i + 3u]));
    }
    if holds($PLAIN$, a) {
        let i = vector_in($PLAIN$, a);
        return vec4(slot$PLAIN$[i], slot$PLAIN$[i + 1u], slot$PLAIN$[i + 2u], slot$PLAIN$[i + 3u]);
    }
    return vec4<u32>();
}

fn store128(a: U64, value: vec4<u32>) {
    if holds($ATOMIC$, a) {
        let i = vector_in($ATOMIC$, a);
        atomicStore(&slot$ATOMIC$[i], value.x);
        atomicStore(&slot$ATOMIC$[i + 1u], value.y);
        atomicStore(&slot$ATOMIC$[i + 2u], value.z);
        atomicStore(&slot$ATOMIC$[i + 3u], value.w);
        return;
    }
    if holds($PLAIN$, a) {
        let i = vector_in($PLAIN$, a);
        slot$PLAIN$[i] = value.x;
        slot$PLAIN$[i + 1u] = value.y;
        slot$PLAIN$[i + 2u] = value.z;
        slot$PLAIN$[i + 3u] = value.w;
        return;
    }
}

// The whole word is loaded. It is inside the buffer, and its other bytes go no further.
fn load8(address: U64) -> u32 { return (load32(address) >> (address.x % 4u * 8u)) & 255u; }

// The word's other bytes may be another item's, which another thread is storing.
fn store8(a: U64, value: u32) {
    let others = ~(255u << (a.x % 4u * 8u));
    let own = (value & 255u) << (a.x % 4u * 8u);
    if holds($ATOMIC$, a) {
        atomicAnd(&slot$ATOMIC$[word_in($ATOMIC$, a)], others);
        atomicOr(&slot$ATOMIC$[word_in($ATOMIC$, a)], own);
        return;
    }
}

fn atomic_add32(a: U64, value: u32) -> u32 {
    if holds($ATOMIC$, a) { return atomicAdd(&slot$ATOMIC$[word_in($ATOMIC$, a)], value); }
    return 0u;
}

fn atomic_min32(a: U64, value: u32) -> u32 {
    if holds($ATOMIC$, a) { return atomicMin(&slot$ATOMIC$[word_in($ATOMIC$, a)], value); }
    return 0u;
}

// A view that is written while these use it has an atomic slot, so nothing more is needed.
fn load32_relaxed(address: U64) -> u32 { return load32(address); }
fn load32_in_group(address: U64) -> u32 { return load32(address); }
fn load8_in_group(address: U64) -> u32 {
    return u32(i32(load32(address) << (24u - address.x % 4u * 8u)) >> 24u);
}
fn store32_in_group(address: U64, value: u32) { store32_relaxed(address, value); }
fn store32_relaxed(a: U64, value: u32) {
    if holds($ATOMIC$, a) { atomicStore(&slot$ATOMIC$[word_in($ATOMIC$, a)], value); return; }
}
