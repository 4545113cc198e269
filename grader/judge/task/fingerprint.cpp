#include "judge/task/fingerprint.hpp"

#include "common/sha256.hpp"
#include "judge/task/tokens.hpp"

namespace warpgrade::judge {

std::string fingerprint(std::string_view source) {
  std::string code;
  for (const Token& token : tokens_of(source)) code += token.text;
  return sha256(code).substr(0, 16);
}

}  // namespace warpgrade::judge
