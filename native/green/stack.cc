#include "green/stack.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace ga {
namespace {

size_t pageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

Stack::Stack(size_t size) {
  const size_t page = pageSize();
  const size_t length = (size + page - 1) / page * page + page;
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mapping a green stack");
  if (mprotect(start, page, PROT_NONE) != 0) {
    const int cause = errno;
    munmap(start, length);
    throw std::system_error(cause, std::generic_category(), "guarding a green stack");
  }
  mapping_ = {static_cast<std::byte*>(start), length};
}

Stack::~Stack() { munmap(mapping_.data(), mapping_.size()); }

std::span<std::byte> Stack::usable() const { return mapping_.subspan(pageSize()); }

}  // namespace ga
