#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/ids.hpp"

namespace schedcast {

// A bit per node. Sets that meet must be of the same cluster. Assignment reuses the buffer.
class NodeSet {
 public:
  using Word = std::uint64_t;
  static constexpr std::size_t word_bits = 64;

  NodeSet() = default;
  explicit NodeSet(std::size_t nodes) : words_((nodes + word_bits - 1) / word_bits) {}

  auto operator<=>(const NodeSet&) const = default;

  [[nodiscard]] bool has(NodeId node) const { return (words_[index(node) / word_bits] & bit(node)) != 0; }
  void set(NodeId node, bool member = true) {
    Word& word = words_[index(node) / word_bits];
    word = member ? word | bit(node) : word & ~bit(node);
  }
  void set_range(NodeId first, std::size_t count) {
    for (std::size_t at = index(first), end = at + count; at < end;) {
      const std::size_t bits = std::min(end - at, word_bits - at % word_bits);
      words_[at / word_bits] |= ~Word{0} >> (word_bits - bits) << (at % word_bits);
      at += bits;
    }
  }
  void clear() { std::ranges::fill(words_, 0); }

  NodeSet& operator&=(const NodeSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }
  NodeSet& operator|=(const NodeSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  NodeSet& operator-=(const NodeSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
    return *this;
  }

  [[nodiscard]] std::int64_t count() const {
    std::int64_t members = 0;
    for (const Word word : words_) members += std::popcount(word);
    return members;
  }
  [[nodiscard]] bool empty() const {
    return std::ranges::all_of(words_, [](Word word) { return word == 0; });
  }

  [[nodiscard]] bool covers(const NodeSet& other) const {
    return std::ranges::equal(words_, other.words_, [](Word own, Word others) { return (others & ~own) == 0; });
  }

  // Visits the nodes that are also in `other`, in index order, until `visit` returns true. Returns whether it did.
  template <class Visit>
  bool any_shared_with(const NodeSet& other, Visit visit) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (Word word = words_[i] & other.words_[i]; word != 0; word &= word - 1) {
        if (visit(to_id<NodeId>(i * word_bits + std::countr_zero(word)))) return true;
      }
    }
    return false;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    any_shared_with(*this, [&](NodeId node) {
      visit(node);
      return false;
    });
  }

  [[nodiscard]] std::span<const Word> words() const { return words_; }
  [[nodiscard]] std::span<Word> words() { return words_; }

 private:
  static Word bit(NodeId node) { return Word{1} << (index(node) % word_bits); }

  std::vector<Word> words_;
};

}  // namespace schedcast
