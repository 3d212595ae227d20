// Loads and stores that only some lanes make. The address of a lane that does not may be anything.
//
// They are plain branches, except where a prelude has a form of its own. On WebGPU a load branches on its
// slot anyway, and the guard joins that test. There and on Direct3D 12, a row of bytes is gathered by
// collectives, which are slow where only some lanes are present.
#ifndef ZLANE_DIALECT_GUARDED_H
#define ZLANE_DIALECT_GUARDED_H

// A byte comes as part of a word on those two, and taking it out waits for the load. So a kernel that wants
// many in flight starts all of them before it finishes any. Only the three functions below know what a
// StartedLoad holds.
#define StartedLoad uvec4

FN StartedLoad start_load8_in_group(Address address, bool wanted, int instead) {
    StartedLoad load = {0, 0, 0, uint(instead)};
    if (wanted) load.w = uint(load8_in_group(address));
    return load;
}
// The byte. If none was wanted, this is either any byte or `instead`.
FN int finish_load8(StartedLoad load) { return int(load.w); }
// The load's `instead`. It is valid only if no byte was wanted.
FN int value_instead(StartedLoad load) { return int(load.w); }

FN u64 load64_or_zero(Address address, bool wanted) { return wanted ? load64(address) : u64(0); }

FN uvec4 load128_or_zeros(Address address, bool wanted) {
    uvec4 vector = {0, 0, 0, 0};
    if (wanted) vector = load128(address);
    return vector;
}

FN void store8_in_row_if(Address address, uint value, bool wanted) {
    if (wanted) store8_in_row(address, value);
}

FN void store8_in_group_if(Address address, int value, bool wanted) {
    if (wanted) store8_in_group(address, value);
}

#endif
