// The inputs that libzstd 1.5.7 accepts and RFC 8878 does not, or lets a decoder refuse.
#pragma once

#include "zlane/decode.hpp"

namespace zlane::fuzz {

/// Looks again at the header or block that zlane refused, for each known difference in turn.
bool breaks_a_rule_that_libzstd_waives(Bytes input, const ItemResult& refusal, Bytes dictionary);

/// Of a trained dictionary that libzstd accepts.
bool has_long_codes(Bytes dictionary);

}  // namespace zlane::fuzz
