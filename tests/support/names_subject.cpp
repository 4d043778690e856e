// Burns CPU time in code of each kind that a profile has to name. It uses only the C library.
//
//   test-names [title NAME | leave | pause FILE]... KIND MILLISECONDS [ARGUMENT...]
//
// `title` renames the main thread, `leave` ends it and goes on in another, and `pause` makes
// FILE.waiting and then waits for FILE.

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <string_view>
#include <tuple>

// NOLINTBEGIN(misc-use-internal-linkage): the tests know these by their symbols.
extern "C" {
void planted_spin();
void rust_legacy() asm("_ZN5arena5Actor13tick$LT$T$GT$17h5f3a9c0e71b2d846E");
void rust_v0() asm("_RNvNtCsg7Xq2_5arena6render9draw_quad");
void aliased() asm("__aliased_inner");
void aliased_weakly() __attribute__((weak, alias("__aliased_inner")));
void aliased_a() __attribute__((alias("__aliased_inner")));
void aliased_at_length() __attribute__((alias("__aliased_inner")));
}

// Each copy has a count of its own, or the compiler would merge them.
template <int Turns>
[[gnu::always_inline]] inline void turn() {
    for (int count = 0; count < Turns; ++count) {
        asm volatile("");
    }
}

[[gnu::noinline]] void planted_spin() {
    turn<1000001>();
}
void rust_legacy() {
    turn<1000002>();
}
void rust_v0() {
    turn<1000003>();
}
void aliased() {
    turn<1000004>();
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

using Function = void (*)();

long thread_milliseconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

void repeat(Function chosen, long milliseconds) {
    const volatile Function function = chosen;  // So that it is called, and not copied.
    for (const long end = thread_milliseconds() + milliseconds; thread_milliseconds() < end;) {
        function();
    }
}

void read_clock() {
    timespec time{};
    for (int count = 0; count < 20000; ++count) {
        clock_gettime(CLOCK_MONOTONIC, &time);
    }
}

void read_zeros() {
    static const int zeros = open("/dev/zero", O_RDONLY);
    static std::array<char, 1 << 20> buffer;
    std::ignore = read(zeros, buffer.data(), buffer.size());
}

void* map_memory(void* address, std::size_t size, int protection) {
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address == nullptr ? 0 : MAP_FIXED);
    return mmap(address, size, protection, flags, -1, 0);
}

// As a JIT compiler does. It prints the path of its perf map.
Function compile(const char* name) {
    constexpr std::size_t kSize = 64;
    char* code = static_cast<char*>(map_memory(nullptr, kSize, PROT_READ | PROT_WRITE | PROT_EXEC));
    std::memcpy(code, reinterpret_cast<const void*>(planted_spin), kSize);
    __builtin___clear_cache(code, code + kSize);
    const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
    const int map = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
    dprintf(map, "%lx %zx %s\n", reinterpret_cast<unsigned long>(code), kSize, name);
    dprintf(STDERR_FILENO, "%s\n", path.c_str());
    return reinterpret_cast<Function>(code);
}

// Parent and child each compile another function at the same address.
void compile_after_fork(long milliseconds) {
    const bool is_child = fork() == 0;
    repeat(compile(is_child ? "script::child" : "script::parent"), milliseconds);
    wait(nullptr);
}

// As Wine loads a file whose sections are not aligned to pages: the header is mapped, and the
// first section is copied. Up to Wine 8 the header is executable for a moment.
Function load_windows_program(const char* path, long function_rva, bool is_like_wine_8) {
    constexpr std::size_t kPage = 0x1000;
    constexpr off_t kFirstSection = 0x400;
    const int file = open(path, O_RDONLY);
    char* image = static_cast<char*>(
        map_memory(reinterpret_cast<void*>(0x7E000000), 16 * kPage, PROT_READ | PROT_WRITE));
    const int protection = PROT_READ | (is_like_wine_8 ? PROT_EXEC : 0);
    std::ignore = mmap(image, kPage, protection, MAP_PRIVATE | MAP_FIXED, file, 0);
    std::ignore = pread(file, image + kPage, kPage, kFirstSection);
    mprotect(image, kPage, PROT_READ);
    mprotect(image + kPage, kPage, PROT_READ | PROT_EXEC);
    return reinterpret_cast<Function>(image + function_rva);
}

void work(char** words) {
    const std::string_view kind = words[0];
    const long milliseconds = std::strtol(words[1], nullptr, 10);
    if (kind == "spin") {
        repeat(planted_spin, milliseconds);
    } else if (kind == "rust") {
        repeat(rust_legacy, milliseconds);
        repeat(rust_v0, milliseconds);
    } else if (kind == "alias") {
        repeat(aliased, milliseconds);
    } else if (kind == "clock") {
        repeat(read_clock, milliseconds);
    } else if (kind == "kernel") {
        repeat(read_zeros, milliseconds);
    } else if (kind == "jit") {
        repeat(compile("script::alone"), milliseconds);
    } else if (kind == "jit-fork") {
        compile_after_fork(milliseconds);
    } else if (kind.starts_with("wine")) {
        const long rva = std::strtol(words[3], nullptr, 0);
        repeat(load_windows_program(words[2], rva, kind == "wine8"), milliseconds);
    }
}

void pause_until(const std::string& path) {
    close(creat((path + ".waiting").c_str(), 0644));
    while (access(path.c_str(), F_OK) != 0) {
        usleep(5000);
    }
}

void* obey(void* argument) {
    for (char** words = static_cast<char**>(argument);; words += 2) {
        const std::string_view word = words[0];
        if (word == "title") {
            prctl(PR_SET_NAME, words[1]);
        } else if (word == "pause") {
            pause_until(words[1]);
        } else if (word == "leave") {
            pthread_t heir{};
            pthread_create(&heir, nullptr, obey, static_cast<void*>(words + 1));
            pthread_exit(nullptr);
        } else {
            work(words);
            return nullptr;
        }
    }
}

}  // namespace

int main(int count, char** words) {
    if (count < 3) {
        return 2;
    }
    obey(static_cast<void*>(words + 1));
}
