// The stores of accesses.wgsl that use waves. The backend writes this file for each SET too.

// A byte costs two atomic operations. So where four lanes have the bytes of a whole word, the first of them
// gathers those, and stores the word. Only the lanes at a row's ragged ends store single bytes.
fn store8_in_row_if_$SET$(a: U64, value: u32, wanted: bool) {
    let present = ballot(wanted);
    let pair = (value & 255u) | ((subgroupShuffleDown(value, 1u) & 255u) << 8u);
    let word = pair | (subgroupShuffleDown(pair, 2u) << 16u);
    let place = a.x % 4u;
    let is_whole = (place <= own_lane) & (((present >> ((own_lane - place) & 31u)) & 15u) == 15u);
    if is_whole & (place == 0u) { store32_relaxed_$SET$(a, word); }
    if wanted & !is_whole { store8_$SET$(a, value); }
}
fn store8_in_row_$SET$(a: U64, value: u32) { store8_in_row_if_$SET$(a, value, true); }
fn store8_in_group_if_$SET$(a: U64, value: u32, wanted: bool) { store8_in_row_if_$SET$(a, value, wanted); }
fn store8_in_group_$SET$(a: U64, value: u32) { store8_in_row_if_$SET$(a, value, true); }
