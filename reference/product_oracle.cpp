#include <warpgrade/oracle.hpp>

void warpgrade::oracle(Call& call) { call.expect_product("C", call.matrix("A"), call.matrix("B")); }
