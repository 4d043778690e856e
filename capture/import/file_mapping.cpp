#include "capture/import/file_mapping.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>

namespace ringside {
namespace {

// The signal's handler uses these, on whichever thread has touched the page.
std::atomic<std::int64_t> living_mappings;
std::atomic<std::uint64_t> lost_pages;

std::uint64_t start_of_page(std::uint64_t place) {
    return place - place % static_cast<std::uint64_t>(getpagesize());
}

void replace_lost_page(int signal, siginfo_t* fault, void* /*context*/) {
    const auto address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
    void* page = static_cast<char*>(fault->si_addr) - (address - start_of_page(address));
    if (living_mappings > 0 && fault->si_code == BUS_ADRERR &&
        mmap(page, 1, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == page) {
        ++lost_pages;
        return;
    }
    std::ignore = std::signal(signal, SIG_DFL);
    std::ignore = std::raise(signal);
}

void catch_lost_pages() {
    struct sigaction action{};
    action.sa_sigaction = replace_lost_page;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, nullptr);
}

}  // namespace

std::shared_ptr<const FileMapping> FileMapping::create(int fd, std::uint64_t start,
                                                       std::uint64_t end) {
    static std::once_flag once;
    std::call_once(once, catch_lost_pages);
    start = start_of_page(start);
    void* address = mmap(nullptr, end - start, PROT_READ, MAP_SHARED | MAP_POPULATE, fd,
                         static_cast<off_t>(start));
    if (address == MAP_FAILED) {
        return nullptr;
    }
    return std::shared_ptr<const FileMapping>{
        new FileMapping{Mapping::adopt(address, end - start), start}};
}

std::uint64_t FileMapping::pages_lost() {
    return lost_pages;
}

FileMapping::FileMapping(Mapping mapping, std::uint64_t start)
    : mapping_(std::move(mapping)), start_(start) {
    ++living_mappings;
}

FileMapping::~FileMapping() {
    --living_mappings;
}

}  // namespace ringside
