#include "sim/memory.hpp"

#include <sys/mman.h>

#include <memory>

namespace schedcast {

void prefer_huge_pages(void* begin, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, begin, bytes) != nullptr) madvise(begin, bytes, MADV_HUGEPAGE);
}

}  // namespace schedcast
