// test-stacks WHAT [MILLISECONDS]: uses that much CPU time below known callers. It is built with no
// frame pointers, also for 32 bits.
//
//   nested      main > outer > aligned > spin, and the same in a second thread
//   callback    main > qsort > compare > spin
//   signal      main > raise > on_signal > spin
//   generated   main > through_generated > code with a frame pointer and no unwind table > spin
//   trampoline  the same with no frame pointer either, as Python writes it
//   deep        spin, below a megabyte of frames
//   secret      spin, with the environment's SECRET on the stack
//   faults      most page faults in `burst`, and most time in `trickle`
#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string_view>

namespace {

long g_milliseconds = 500;

long cpu_milliseconds() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 + used.tv_nsec / 1'000'000;
}

// The compiler must assume that this reads the memory, so no call before it becomes a jump.
[[gnu::always_inline]] inline void keep(const void* memory = nullptr) {
    asm volatile("" : : "r"(memory) : "memory");
}

[[gnu::always_inline]] inline void count_to(int end) {
    for (int step = 0; step < end; ++step) {
        keep();
    }
}

[[gnu::always_inline]] inline void touch_pages(std::size_t count, int steps_between) {
    constexpr std::size_t kPage = 4096;
    auto* pages = static_cast<char*>(
        mmap(nullptr, count * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(pages, count * kPage, MADV_NOHUGEPAGE);
    for (std::size_t page = 0; page < count; ++page) {
        pages[page * kPage] = 1;
        count_to(steps_between);
    }
}

}  // namespace

extern "C" {

[[gnu::noinline]] void spin() {
    for (const long end = cpu_milliseconds() + g_milliseconds; cpu_milliseconds() < end;) {
        count_to(1'000'000);
    }
}

// Its frame has no fixed size.
[[gnu::noinline]] void aligned() {
    alignas(256) const std::array<char, 300> local{};
    keep(local.data());
    keep(__builtin_alloca(static_cast<std::size_t>(g_milliseconds) % 100));
    spin();
    keep();
}

[[gnu::noinline]] void* outer(void* /*unused*/) {
    aligned();
    keep();
    return nullptr;
}

[[gnu::noinline]] int compare(const void* /*left*/, const void* /*right*/) {
    spin();
    return 0;
}

[[gnu::noinline]] void on_signal(int /*number*/) {
    spin();
    keep();
}

[[gnu::noinline]] void through_generated([[maybe_unused]] bool keeps_frame_pointer) {
#if defined(__x86_64__)
    // push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret
    constexpr std::string_view kWithFrame = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
    // sub $8, %rsp; call *%rdi; add $8, %rsp; ret
    constexpr std::string_view kWithPadding = "\x48\x83\xec\x08\xff\xd7\x48\x83\xc4\x08\xc3";
    const std::string_view bytes = keeps_frame_pointer ? kWithFrame : kWithPadding;
    void* code = mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bytes.copy(static_cast<char*>(code), bytes.size());
    reinterpret_cast<void (*)(void (*)())>(code)(spin);
#endif
    keep();
}

// NOLINTNEXTLINE(misc-no-recursion): that is its purpose.
[[gnu::noinline]] void deep(int levels) {
    const std::array<char, 8192> local{};
    keep(local.data());
    if (levels > 0) {
        deep(levels - 1);
    } else {
        spin();
    }
    keep(local.data());
}

[[gnu::noinline]] void secret() {
    std::array<char, 64> local{};
    const char* text =
        std::getenv("SECRET");  // NOLINT(concurrency-mt-unsafe): there is one thread.
    std::string_view{text == nullptr ? "" : text}.copy(local.data(), local.size());
    keep(local.data());
    spin();
    keep(local.data());
}

[[gnu::noinline]] void trickle() {
    touch_pages(1000, 600'000);
}

[[gnu::noinline]] void burst() {
    touch_pages(39'000, 0);
}
}

int main(int count, char** words) {
    const char* what = count > 1 ? words[1] : "";
    g_milliseconds = count > 2 ? std::strtol(words[2], nullptr, 10) : g_milliseconds;
    const auto is = [what](const char* name) { return std::strcmp(what, name) == 0; };
    if (is("nested")) {
        pthread_t thread{};
        pthread_create(&thread, nullptr, outer, nullptr);
        outer(nullptr);
        pthread_join(thread, nullptr);
    } else if (is("callback")) {
        std::array<int, 2> items{};
        std::qsort(items.data(), items.size(), sizeof(int), compare);
    } else if (is("signal")) {
        return std::signal(SIGUSR1, on_signal) == SIG_ERR || std::raise(SIGUSR1) != 0 ? 1 : 0;
    } else if (is("generated") || is("trampoline")) {
        through_generated(is("generated"));
    } else if (is("deep")) {
        deep(128);
    } else if (is("secret")) {
        secret();
    } else if (is("faults")) {
        trickle();
        burst();
    } else {
        return 2;
    }
    return 0;
}
