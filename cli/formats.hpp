// Recognising other compressed formats by their first bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace zlane::cli {

constexpr std::size_t longest_signature = 6;

/// A message that names the format and its tool, if it is one of them.
std::optional<std::string> other_format(std::string_view first_bytes);

}  // namespace zlane::cli
