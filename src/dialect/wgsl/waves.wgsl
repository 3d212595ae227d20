// The dialect for WebGPU, part four: waves, and the entry point of a kernel that uses them.
//
// WebGPU cannot pin the size of a subgroup, and AMD's and Intel's compilers choose one for each kernel. So a
// wave is WAVE_SIZE adjacent lanes of a subgroup, which may hold several. The backend picks a WAVE_SIZE that
// no subgroup falls short of, and at most 32, so that a wave's ballot is one word.
//
//     subgroup of 16:   | 0 1 2 3 4 5 6 7 | 8 9 10 11 12 13 14 15 |
//     WAVE_SIZE 8:      |      wave 0     |         wave 1        |    wave 1 has first_lane 8

const WAVE_SIZE = CONSTANT_0;
alias Flag = ptr<function, bool>;

var<private> own_lane: u32;
var<private> own_wave: u32;
var<private> first_lane: u32;

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3<u32>,
        @builtin(num_workgroups) groups: vec3<u32>, @builtin(subgroup_id) subgroup: u32,
        @builtin(subgroup_size) lanes: u32, @builtin(subgroup_invocation_id) lane: u32) {
    own_thread = thread;
    own_group = group.x;
    grid_groups = groups.x;
    own_lane = select(lane % WAVE_SIZE, lane, WAVE_IS_SUBGROUP);
    own_wave = select((subgroup * lanes + lane) / WAVE_SIZE, subgroup, WAVE_IS_SUBGROUP);
    first_lane = select(lane - own_lane, 0u, WAVE_IS_SUBGROUP);
    kernel_body();
}

fn lane_index() -> u32 { return own_lane; }
fn wave_index() -> u32 { return own_wave; }

// A smaller group may fill its last subgroup only in part. It uses no collectives, so any numbering will do.
fn thread_index() -> u32 {
    return select(own_thread, own_wave * WAVE_SIZE + own_lane, GROUP_THREADS % 128u == 0u);
}

// WGSL has no barrier for a subgroup. Every array that a wave passes data through is atomic, which keeps
// compilers from moving the accesses, and this vote makes the lanes wait for each other. It is never won, but
// a compiler cannot know that. wgpu has a real barrier, and the backend then defines subgroup_barrier() as
// that.
fn wave_sync() {
    if HAS_SUBGROUP_BARRIER {
        subgroup_barrier();
    } else if subgroupAny(own_lane == call.no_lane) {
        agreed_flag = 0u;
    }
}
fn wave_sync_shared() { wave_sync(); }

fn ballot(flag: bool) -> u32 {
    let votes = subgroupBallot(flag);
    if WAVE_IS_SUBGROUP { return votes.x; }
    return (votes[first_lane / 32u] >> (first_lane % 32u)) & (0xffffffffu >> (32u - WAVE_SIZE));
}
fn lanes_below() -> u32 { return (1u << own_lane) - 1u; }

fn wave_any(flag: bool) -> bool {
    if WAVE_IS_SUBGROUP { return subgroupAny(flag); }
    return ballot(flag) != 0u;
}
fn wave_count(flag: bool) -> u32 { return countOneBits(ballot(flag)); }
fn wave_exclusive_count(flag: bool) -> u32 { return countOneBits(ballot(flag) & lanes_below()); }
fn wave_last_flagged(flag: bool) -> u32 { return firstLeadingBit(ballot(flag) & (2u * lanes_below() + 1u)); }
fn wave_read(value: u32, lane: u32) -> u32 { return subgroupShuffle(value, first_lane + lane); }
fn wave_broadcast(value: u32, lane: u32) -> u32 { return wave_read(value, lane); }

// The subgroup's sum includes those of its lower waves that are here too, which the first lane can take out.
fn wave_inclusive_add(value: u32) -> u32 {
    let sum = subgroupInclusiveAdd(value);
    if WAVE_IS_SUBGROUP { return sum; }
    return sum - wave_read(sum - value, 0u);
}

fn agree_on_bit(digit: u32, bit: u32) -> u32 {
    let is_set = (digit & bit) != 0u;
    let votes = ballot(is_set);
    return select(~votes, votes, is_set);
}

fn wave_rank(digit: u32, last: Flag) -> u32 {
    let same = ballot(true) & agree_on_bit(digit, 1u) & agree_on_bit(digit, 2u) & agree_on_bit(digit, 4u) &
               agree_on_bit(digit, 8u) & agree_on_bit(digit, 16u) & agree_on_bit(digit, 32u) &
               agree_on_bit(digit, 64u) & agree_on_bit(digit, 128u);
    *last = (same >> own_lane) == 1u;
    return countOneBits(same & lanes_below());
}

// A byte costs two atomic operations. So where four lanes have the bytes of a whole word, the first of them
// gathers those, and stores the word. Only the lanes at a row's ragged ends store single bytes.
fn store8_in_row(address: U64, value: u32) {
    let present = ballot(true);
    let pair = (value & 255u) | ((subgroupShuffleDown(value, 1u) & 255u) << 8u);
    let word = pair | (subgroupShuffleDown(pair, 2u) << 16u);
    let place = address.x % 4u;
    if (place > own_lane) | (((present >> ((own_lane - place) & 31u)) & 15u) != 15u) {
        store8(address, value);
    } else if place == 0u {
        store32_relaxed(address, word);
    }
}
fn store8_in_group(address: U64, value: u32) { store8_in_row(address, value); }
