#pragma once

#include <array>
#include <string_view>

namespace ga {

/// Gives `append` the pieces of UTF-8 `text` as they stand inside a JSON string.
template <class Append>
void escapeJson(std::string_view text, Append append) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  size_t done = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte >= ' ' && byte != '"' && byte != '\\') continue;
    append(text.substr(done, i - done));
    done = i + 1;
    const std::array brief{'\\', byte == '\n' ? 'n' : text[i]};
    const std::array numbered{'\\', 'u', '0', '0', kDigits[byte / kDigits.size()], kDigits[byte % kDigits.size()]};
    append(byte >= ' ' || byte == '\n' ? std::string_view(brief.data(), brief.size())
                                       : std::string_view(numbered.data(), numbered.size()));
  }
  append(text.substr(done));
}

/// At most that many bytes, and no part of a character.
inline std::string_view beginningOf(std::string_view text, size_t most) {
  constexpr unsigned kKindBits = 0xc0;
  constexpr unsigned kContinuation = 0x80;
  while (most > 0 && most < text.size() && (static_cast<unsigned char>(text[most]) & kKindBits) == kContinuation)
    --most;
  return text.substr(0, most);
}

}  // namespace ga
