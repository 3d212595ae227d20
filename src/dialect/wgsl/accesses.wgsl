// The dialect for WebGPU, part two continued: loads and stores. An address that is in no slot reads as 0, and
// is not written.
//
// The lowering ends the name of each access with its address's provenances, between dollar signs: bit k for the
// argument at 8 * k, and bit 16 for memory. The backend puts in their place the set of the slots that such an
// address can lie in, and writes this file once for each SET. Lines are repeated as in memory.wgsl: for each
// SLOT of the set, for each that is WRITTEN, or for each that is ATOMIC.
//
// No function returns early, as NVIDIA's compiler then keeps track of which lanes are present.

fn load32_$SET$(a: U64) -> u32 {
    var word = 0u;
    if holds($SLOT$, a) { word = word$SLOT$(word_in($SLOT$, a)); }
    return word;
}

// Loads into one register wait for each other, except after the last. That slot has the view that is only read.
fn load64_or_zero_$SET$(a: U64, wanted: bool) -> U64 {
    var pair = U64();
    if wanted & holds($SLOT$, a) {
        pair = U64(word$SLOT$(word_in($SLOT$, a)), word$SLOT$(word_in($SLOT$, a) + 1u));
    }
    return pair;
}
fn load64_$SET$(a: U64) -> U64 { return load64_or_zero_$SET$(a, true); }

fn load128_or_zeros_$SET$(a: U64, wanted: bool) -> vec4<u32> {
    var vector = vec4<u32>();
    if wanted & holds($SLOT$, a) { vector = vector$SLOT$(vector_in($SLOT$, a)); }
    return vector;
}
fn load128_$SET$(a: U64) -> vec4<u32> { return load128_or_zeros_$SET$(a, true); }

// The whole word is loaded. It is inside the buffer, and its other bytes go no further.
fn load8_$SET$(a: U64) -> u32 { return (load32_$SET$(a) >> (a.x % 4u * 8u)) & 255u; }

// The lanes of a wave often load from different slots here, so three slots in a row get a register each.
fn start_load8_in_group_$SET$(a: U64, wanted: bool, instead: u32) -> vec4<u32> {
    var words = array<u32, 3>();
    if wanted & holds($SLOT$, a) { words[$SLOT$ % 3] = word$SLOT$(word_in($SLOT$, a)); }
    return vec4(words[0], words[1], words[2], select(instead, a.x, wanted));
}
fn load8_in_group_$SET$(a: U64) -> u32 { return finish_load8(vec4(load32_$SET$(a), 0u, 0u, a.x)); }

fn store32_$SET$(a: U64, value: u32) {
    if holds($WRITTEN$, a) { set_word$WRITTEN$(word_in($WRITTEN$, a), value); }
}

fn store64_$SET$(a: U64, value: U64) {
    if holds($WRITTEN$, a) {
        set_word$WRITTEN$(word_in($WRITTEN$, a), value.x);
        set_word$WRITTEN$(word_in($WRITTEN$, a) + 1u, value.y);
    }
}

fn store128_$SET$(a: U64, value: vec4<u32>) {
    if holds($WRITTEN$, a) {
        let i = vector_in($WRITTEN$, a);
        set_word$WRITTEN$(i, value.x);
        set_word$WRITTEN$(i + 1u, value.y);
        set_word$WRITTEN$(i + 2u, value.z);
        set_word$WRITTEN$(i + 3u, value.w);
    }
}

// The word's other bytes may be another item's, which another thread is storing.
fn store8_$SET$(a: U64, value: u32) {
    let shift = a.x % 4u * 8u;
    if holds($ATOMIC$, a) {
        atomicAnd(&slot$ATOMIC$[word_in($ATOMIC$, a)], ~(255u << shift));
        atomicOr(&slot$ATOMIC$[word_in($ATOMIC$, a)], (value & 255u) << shift);
    }
}

fn atomic_add32_$SET$(a: U64, value: u32) -> u32 {
    var before = 0u;
    if holds($ATOMIC$, a) { before = atomicAdd(&slot$ATOMIC$[word_in($ATOMIC$, a)], value); }
    return before;
}

fn atomic_min32_$SET$(a: U64, value: u32) -> u32 {
    var before = 0u;
    if holds($ATOMIC$, a) { before = atomicMin(&slot$ATOMIC$[word_in($ATOMIC$, a)], value); }
    return before;
}

// A view that is written while these use it has an atomic slot, so nothing more is needed.
fn load32_relaxed_$SET$(a: U64) -> u32 { return load32_$SET$(a); }
fn load32_in_group_$SET$(a: U64) -> u32 { return load32_$SET$(a); }
fn store32_in_group_$SET$(a: U64, value: u32) { store32_relaxed_$SET$(a, value); }
fn store32_relaxed_$SET$(a: U64, value: u32) {
    if holds($ATOMIC$, a) { set_word$ATOMIC$(word_in($ATOMIC$, a), value); }
}
