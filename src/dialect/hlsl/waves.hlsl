// The dialect for Direct3D 12, part four: waves, and the entry point of a kernel that uses them.
//
// Before shader model 6.6 a driver picks the width of each kernel. So, as in wgsl/waves.wgsl, one of the
// dialect's waves is WAVE_SIZE adjacent lanes of the driver's, which may hold several. WAVE_SIZE is at most 32.

#define WAVE_SIZE CONSTANT_0
#define NVIDIA CONSTANT_16

static uint own_lane;
static uint own_wave;
static uint first_lane;  // Of this wave, in the driver's.

// A constant, by the time that the driver compiles the kernel.
bool wave_is_whole() { return PINNED || WaveGetLaneCount() == WAVE_SIZE; }

uint wave_read(uint value, uint lane) { return WaveReadLaneAt(value, first_lane + lane); }

// workarounds/nvidia.glsl has the reason for the reduction.
uint wave_broadcast(uint value, uint lane) {
    if (!NVIDIA) return wave_read(value, lane);
    return wave_is_whole() ? WaveActiveMax(own_lane == lane ? value : 0) : wave_read(value, lane);
}

#if PINNED
[WaveSize(WAVE_SIZE)]
#endif
[numthreads(GROUP_THREADS, 1, 1)]
void main(uint thread : SV_GroupIndex, uint3 group : SV_GroupID) {
    own_thread = thread;
    own_group = group.x;
    own_lane = WaveGetLaneIndex() % WAVE_SIZE;
    first_lane = wave_is_whole() ? 0 : WaveGetLaneIndex() - own_lane;
    // HLSL neither numbers waves nor says which threads share one. The probes check that this numbers each once.
    own_wave = (wave_is_whole() ? WaveReadLaneFirst(thread) : wave_read(thread, 0)) / WAVE_SIZE;
    kernel_body();
}

uint lane_index() { return own_lane; }
uint wave_index() { return own_wave; }

// A smaller group may fill its last wave only in part. It uses no collectives, so any numbering will do.
uint thread_index() { return GROUP_THREADS % 128 == 0 ? own_wave * WAVE_SIZE + own_lane : own_thread; }

// A wave's lanes run in step, so it is enough to order their accesses.
void wave_sync() { AllMemoryBarrier(); }
void wave_sync_shared() { GroupMemoryBarrier(); }

uint ballot(bool flag) {
    uint4 votes = WaveActiveBallot(flag);
    uint word = first_lane < 64 ? (first_lane < 32 ? votes.x : votes.y) : (first_lane < 96 ? votes.z : votes.w);
    return word >> first_lane % 32 & 0xffffffffu >> (32 - WAVE_SIZE);
}
uint lanes_below() { return (1u << own_lane) - 1; }

bool wave_any(bool flag) { return wave_is_whole() ? WaveActiveAnyTrue(flag) : ballot(flag) != 0; }
uint wave_count(bool flag) { return countbits(ballot(flag)); }
uint wave_exclusive_count(bool flag) { return countbits(ballot(flag) & lanes_below()); }
uint wave_last_flagged(bool flag) { return firstbithigh(ballot(flag) & (2 * lanes_below() + 1)); }

// The driver's sum includes those of the lower waves that are here too, which the first lane can take out.
uint wave_inclusive_add(uint value) {
    uint before = WavePrefixSum(value);
    return before + value - (wave_is_whole() ? 0 : wave_read(before, 0));
}

uint wave_rank(uint digit, inout bool last) {
    uint same = ballot(true);
    [unroll] for (uint bit = 0; bit < 8; ++bit) {
        bool is_set = (digit >> bit & 1) != 0;
        same &= ballot(is_set) ^ (is_set ? 0u : ~0u);
    }
    last = same >> own_lane == 1;
    return countbits(same & lanes_below());
}

// A byte costs two atomic operations. So where four lanes have the bytes of a whole word, the first of them
// gathers those, and stores the word. Only the lanes at a row's ragged ends store single bytes.
void store8_in_row_if(uint64_t address, uint value, bool wanted, uint provenance) {
    uint present = ballot(wanted);
    uint pair = value & 255 | (wave_read(value, (own_lane + 1) % WAVE_SIZE) & 255) << 8;
    uint word = pair | wave_read(pair, (own_lane + 2) % WAVE_SIZE) << 16;
    uint place = uint(address) % 4;
    bool is_whole = place <= own_lane && (present >> (own_lane - place) & 15) == 15;
    if (is_whole && place == 0) store32(address, word, provenance);
    if (wanted && !is_whole) store8(address, value, provenance);
}
void store8_in_group_if(uint64_t address, uint value, bool wanted, uint provenance) {
    store8_in_row_if(address, value, wanted, provenance);
}
void store8_in_row(uint64_t address, uint value, uint provenance) { store8_in_row_if(address, value, true, provenance); }
void store8_in_group(uint64_t address, uint value, uint provenance) { store8_in_row(address, value, provenance); }
