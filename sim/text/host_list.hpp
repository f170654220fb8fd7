#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace schedcast {

// "big1,c[001,003-004],r[1-2]n[01-02]" as single names, in the order written. Commas and spaces separate names.
// Throws ValueError for a bad list, or one of more than max_nodes names.
[[nodiscard]] std::vector<std::string> expand_host_list(std::string_view list);

}  // namespace schedcast
