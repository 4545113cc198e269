#pragma once

#include <string>
#include <string_view>

namespace warpgrade {

// Untrusted bytes as valid UTF-8 that no terminal acts on. Tabs and line ends stay; other control
// characters and invalid bytes are spelt out, such as \x1b.
std::string harmless_text(std::string_view bytes);

}  // namespace warpgrade
