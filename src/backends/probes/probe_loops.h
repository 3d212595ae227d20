// Counts a word down to zero, one iteration at a time. A driver that cuts loops short leaves more than zero.

struct ProbeArgs {
    Address word;
};

KERNEL(probe_loops, ProbeArgs, 1) {
    for (uint left = load32_relaxed(args.word); left != 0; left = load32_relaxed(args.word)) {
        store32_relaxed(args.word, left - 1);
    }
}
