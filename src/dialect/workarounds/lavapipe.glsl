// What glsl.glsl does to run on lavapipe (Mesa 26.2). On a GPU, SOFTWARE is false and none of it is compiled.

// Fault: it loads from an address that it knows to be uniform even where no lane is active, as after a loop's exit
// test. So it crashes on an address that a guard has ruled out.
//
// per_lane() adds a zero that the compiler cannot see through, and so hides that the value is uniform.
#define HIDE_UNIFORMITY(value) (SOFTWARE ? value + flat_thread_index() * gl_WorkGroupID.z : value)

// Fault: it runs a subgroup's barrier as a workgroup's, and drops the other waves when one of them ends.
//
// Its lanes are always in step, so ordering their memory accesses is enough.
#define WAVE_BARRIER(storage, order_memory) \
    if (SOFTWARE) order_memory();           \
    else controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, storage, gl_SemanticsAcquireRelease);

// Fault: at wave size 16 its compiler aborts with "stack smashing" on anything that packs two words into one value.
//
// There backends/tuning.cpp turns WIDE_SHIFTS off, and the funnel shifts work on 32 bits at a time.
