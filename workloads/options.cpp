#include "workloads/options.hpp"

namespace schedcast {

Options::Options(std::string_view text) {
  std::string item;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size() && text[at] != ' ') {
      item += text[at] == '\\' && at + 1 < text.size() ? text[++at] : text[at];
    } else if (!item.empty()) {
      const std::size_t equals = item.find('=');
      set(item.substr(0, equals), equals == std::string::npos ? "" : item.substr(equals + 1));
      item.clear();
    }
  }
}

std::optional<std::string_view> Options::find(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return std::nullopt;
  return found->second;
}

std::string Options::text() const {
  std::string text;
  for (const auto& [name, value] : values_) {
    if (!text.empty()) text += ' ';
    text += name;
    if (!value.empty()) text += '=';
    for (const char letter : value) {
      if (letter == ' ' || letter == '\\') text += '\\';
      text += letter;
    }
  }
  return text;
}

}  // namespace schedcast
