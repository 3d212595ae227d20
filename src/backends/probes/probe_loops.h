// Finds out whether a driver cuts long loops short. In and out: one word, which a single thread counts down
// by one in each iteration. It ends as 0 unless the loop was cut.

struct ProbeArgs {
    Address word;
};

KERNEL(probe_loops, ProbeArgs, 1) {
    for (uint left = load32_relaxed(args.word); left != 0; left = load32_relaxed(args.word)) {
        store32_relaxed(args.word, left - 1);
    }
}
