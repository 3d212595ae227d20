// What each literal length code and match length code stands for (RFC 8878, 3.1.1.3.2.1.1).
#ifndef ZLANE_ZSTD_FORMAT_LENGTH_CODES_H
#define ZLANE_ZSTD_FORMAT_LENGTH_CODES_H

// The tables below have the 36 literal length codes, and then the 53 match length codes.
const uint FIRST_MATCH_LENGTH_CODE = 36;
const uint LENGTH_CODES = FIRST_MATCH_LENGTH_CODE + 53;
const uint SEQUENCE_SYMBOLS = LENGTH_CODES + 32;  // With the offset codes.

// clang-format off
TABLE uint LENGTH_BASELINES[LENGTH_CODES] = {
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
    16, 18, 20, 22, 24, 28, 32, 40, 48, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536,

    3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
    19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34,
    35, 37, 39, 41, 43, 47, 51, 59, 67, 83, 99, 131, 259, 515, 1027, 2051, 4099, 8195, 16387, 32771, 65539};

TABLE uint LENGTH_EXTRA_BITS[LENGTH_CODES] = {
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,

    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
// clang-format on

// A code's baseline and its number of extra bits in one word, for one look-up. That number is at the bottom,
// so the whole word can serve as a shift's count.
FN uint pack_length_code(uint code) { return LENGTH_BASELINES[code] << 8 | LENGTH_EXTRA_BITS[code]; }

// The numbers of extra bits again, by arithmetic, since stepping to the next sequence would have to wait for
// a look-up. Each table is flat, then rises by one for about every two codes, and then by about one a code.
// So it is the highest of three lines, rounded down. The constants are fitted, and a test checks every code.
FN uint literal_length_bits(int code) { return uint(max(max(code, 8 * code - 128), 17 * code - 329)) / 16; }
FN uint match_length_bits(int code) { return uint(max(max(code, 16 * code - 512), 34 * code - 1238)) / 32; }

#endif
