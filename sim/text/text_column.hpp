#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace schedcast {

// Many short texts in one buffer. Adding one invalidates earlier views.
class TextColumn {
 public:
  void push_back(std::string_view text) {
    bytes_ += text;
    offsets_.push_back(bytes_.size());
  }
  void reserve(std::size_t count) { offsets_.reserve(count + 1); }
  void clear() {
    bytes_.clear();
    offsets_.resize(1);
  }
  [[nodiscard]] std::string_view operator[](std::size_t row) const {
    return {bytes_.data() + offsets_[row], offsets_[row + 1] - offsets_[row]};
  }
  [[nodiscard]] std::size_t size() const { return offsets_.size() - 1; }

 private:
  std::string bytes_;
  std::vector<std::size_t> offsets_{0};
};

}  // namespace schedcast
