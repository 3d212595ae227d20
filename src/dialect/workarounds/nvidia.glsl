// What glsl.glsl does to get good code from NVIDIA's Vulkan driver (580). These faults cost time, and never a result.

// Fault: it ignores [[unroll]] on a loop that holds a collective. The loop's arrays are then indexed at run time,
// which moves them from registers to memory.
//
// So REPEAT writes each iteration out, under a test that the compiler settles. Lavapipe is slow to compile
// that much code, and gets the loop.
#define WRITE_OUT_1(i, first, count, body) if (first < count) { uint i = first; body }
#define WRITE_OUT_2(i, first, count, body) WRITE_OUT_1(i, first, count, body) WRITE_OUT_1(i, first + 1, count, body)
#define WRITE_OUT_4(i, first, count, body) WRITE_OUT_2(i, first, count, body) WRITE_OUT_2(i, first + 2, count, body)
#define WRITE_OUT_8(i, first, count, body) WRITE_OUT_4(i, first, count, body) WRITE_OUT_4(i, first + 4, count, body)
#define WRITE_OUT_16(i, first, count, body) WRITE_OUT_8(i, first, count, body) WRITE_OUT_8(i, first + 8, count, body)
#define WRITE_OUT_48(i, count, body) \
    WRITE_OUT_16(i, 0u, count, body) WRITE_OUT_16(i, 16u, count, body) WRITE_OUT_16(i, 32u, count, body)
#define WRITE_OUT_OR_LOOP(i, count, body, written_out) \
    if (!WRITTEN_OUT_REPEATS) { for (uint i = 0; i < count; ++i) body } else { written_out }

// Fault: it does not know that all lanes get the same value from a broadcast. In every loop that depends on one,
// it then keeps track of which lanes are present.
//
// It does know that of a reduction, so the other lanes contribute zeros to a maximum. The same form in WGSL gives
// wrong results (wgsl/waves.wgsl), so run the suite on NVIDIA after changing a kernel that broadcasts.
#define BROADCAST_BY_REDUCTION(value, lane) subgroupMax(lane_index() == lane ? value : 0)

// Fault: its own scan is a function call, which allows for absent lanes and so takes twice the shuffles.
//
// The dialect promises that all 32 lanes are present, and five shuffles do.
#define SCAN_BY_SHUFFLES(value)                           \
    REPEAT(i, 5, {                                        \
        uint earlier = subgroupShuffleUp(value, 1u << i); \
        if (lane_index() >= 1u << i) value += earlier;    \
    });

// Fault: in a loop whose trip count comes from memory it also keeps track of the lanes, so a vote there is slow.
//
// A kernel that can do without the vote asks this.
const bool COSTLY_VOTES = NVIDIA;

// Fault: it loads 8 and 16 bits with their sign. Clearing that takes an instruction, which waits for the load and
// so keeps the next load from being issued.
//
// So load8_in_group() returns a signed byte on every target, and cells hold their values signed.
