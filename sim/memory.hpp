#pragma once

#include <cstddef>
#include <vector>

namespace schedcast {

// Asks the system for huge pages. Faulting a column in by 4 KiB pages takes longer than filling it.
void prefer_huge_pages(void* begin, std::size_t bytes);

// For columns with an entry per job.
template <class T>
void reserve_large(std::vector<T>& column, std::size_t count) {
  column.reserve(count);
  prefer_huge_pages(column.data(), count * sizeof(T));
}

}  // namespace schedcast
