// The dialect for WebGPU, part four: waves, and the entry point of a kernel that uses them.
//
// WebGPU cannot pin the size of a subgroup, and AMD's and Intel's compilers choose one for each kernel. So a
// wave is WAVE_SIZE adjacent lanes of a subgroup, which may hold several. The backend picks a WAVE_SIZE that
// no subgroup falls short of, and at most 32, so that a wave's ballot is one word.
//
//     subgroup of 16:   | 0 1 2 3 4 5 6 7 | 8 9 10 11 12 13 14 15 |
//     WAVE_SIZE 8:      |      wave 0     |         wave 1        |    wave 1 has first_lane 8
//
// The backend keeps a line that has a name between dollar signs only if that is true of the device: a wave is
// a WHOLE subgroup or may be a PART, and so on. An `if` would stay in the code: see tools/lowering/constants.py.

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
    own_lane = lane;  // $WHOLE$
    own_wave = subgroup;  // $WHOLE$
    own_lane = lane % WAVE_SIZE;  // $PART$
    own_wave = (subgroup * lanes + lane) / WAVE_SIZE;  // $PART$
    first_lane = lane - own_lane;  // $PART$
    kernel_body();
}

fn lane_index() -> u32 { return own_lane; }
fn wave_index() -> u32 { return own_wave; }

// A smaller group may fill its last subgroup only in part. It uses no collectives, so any numbering will do.
fn thread_index() -> u32 {
    return select(own_thread, own_wave * WAVE_SIZE + own_lane, GROUP_THREADS % 128u == 0u);
}

// WGSL has no barrier for a subgroup, though wgpu adds one. Elsewhere, every array that a wave passes data
// through is atomic, which keeps compilers from moving the accesses, and a vote makes the lanes wait for each
// other. It is never won, but a compiler cannot know that.
fn wave_sync() {
    subgroupBarrier();  // $BARRIER$
    if subgroupAny(own_lane == call.no_lane) { agreed_flag = 0u; }  // $NO_BARRIER$
}
fn wave_sync_shared() { wave_sync(); }

fn ballot(flag: bool) -> u32 {
    let votes = subgroupBallot(flag);
    return votes.x;  // $WHOLE$
    return (votes[first_lane / 32u] >> (first_lane % 32u)) & (0xffffffffu >> (32u - WAVE_SIZE));  // $PART$
}
fn lanes_below() -> u32 { return (1u << own_lane) - 1u; }

fn wave_any(flag: bool) -> bool {
    return subgroupAny(flag);  // $WHOLE$
    return ballot(flag) != 0u;  // $PART$
}
fn wave_count(flag: bool) -> u32 { return countOneBits(ballot(flag)); }
fn wave_exclusive_count(flag: bool) -> u32 { return countOneBits(ballot(flag) & lanes_below()); }
fn wave_last_flagged(flag: bool) -> u32 { return firstLeadingBit(ballot(flag) & (2u * lanes_below() + 1u)); }
fn wave_read(value: u32, lane: u32) -> u32 { return subgroupShuffle(value, first_lane + lane); }

// This must stay a shuffle. With the reduction of workarounds/nvidia.glsl, NVIDIA's driver (580) compiles
// expand_segments wrongly from WGSL, and long matches get the wrong bytes.
fn wave_broadcast(value: u32, lane: u32) -> u32 { return wave_read(value, lane); }

// The subgroup's sum includes those of its lower waves that are here too, which the first lane can take out.
fn wave_inclusive_add(value: u32) -> u32 {
    let sum = subgroupInclusiveAdd(value);
    return sum;  // $WHOLE$
    return sum - wave_read(sum - value, 0u);  // $PART$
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
