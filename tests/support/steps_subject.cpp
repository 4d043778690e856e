// A service to try --step on. It keeps its own account of its calls.
//
//   test-steps serve THREADS REQUESTS [GATE]   Then three slow requests, each printed as four
//   times. test-steps flood REQUESTS                  50,000 a second. Prints the longest, in ns.
//
// With a GATE, it makes the file "ready" once its threads exist, and they wait for that file.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csetjmp>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

// As <sys/sdt.h> makes them.
#define USDT_PROBE(name)                             \
    asm volatile(                                    \
        "990: nop\n"                                 \
        ".pushsection .note.stapsdt,\"\",\"note\"\n" \
        ".balign 4\n"                                \
        ".4byte 992f-991f, 994f-993f, 3\n"           \
        "991: .asciz \"stapsdt\"\n"                  \
        "992: .balign 4\n"                           \
        "993: .8byte 990b, 0, query_semaphore\n"     \
        ".asciz \"shop\", \"" name                   \
        "\", \"\"\n"                                 \
        "994: .balign 4\n"                           \
        ".popsection\n")

extern "C" {
[[gnu::used, gnu::section(".probes")]] volatile unsigned short query_semaphore = 0;
int library_step(int value);
}

namespace {

std::int64_t now() {
    return std::chrono::steady_clock::now().time_since_epoch() / 1ns;
}

}  // namespace

struct Times {
    std::int64_t first;
    std::int64_t last;
};

extern "C" Times handle_request(std::chrono::milliseconds delay) {
    const std::int64_t start = now();
    std::this_thread::sleep_for(delay);
    return {start, now()};
}

namespace shop {

// NOLINTBEGIN(misc-use-internal-linkage,misc-no-recursion): that is what is tested.
// With `escape`, the innermost call never returns.
void descend(int depth, std::jmp_buf* escape) {
    if (depth > 1) {
        descend(depth - 1, escape);
    } else if (escape != nullptr) {
        std::longjmp(*escape, 1);
    }
}
// NOLINTEND(misc-use-internal-linkage,misc-no-recursion)

}  // namespace shop

namespace {

void serve(int requests, const std::string& gate) {
    while (!gate.empty() && access(gate.c_str(), F_OK) != 0) {
        std::this_thread::sleep_for(5ms);
    }
    for (int request = 0; request < requests; request = library_step(request)) {
        handle_request(0ms);
        shop::descend(3, nullptr);
        if (query_semaphore != 0) {
            USDT_PROBE("query__start");
            USDT_PROBE("query__done");
        }
    }
}

void abandon_calls() {
    std::jmp_buf escape;
    if (setjmp(escape) == 0) {
        shop::descend(5, &escape);
    }
}

void serve_on_threads(int count, int requests, const std::string& gate) {
    abandon_calls();
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(count));
    for (int thread = 0; thread < count; ++thread) {
        threads.emplace_back(serve, requests, gate);
    }
    std::ofstream{"ready"}.flush();
    threads.clear();
    for (int slow = 0; slow < 3; ++slow) {
        const std::int64_t before = now();
        const Times inside = handle_request(100ms);
        const std::int64_t after = now();
        std::cout << before << ' ' << inside.first << ' ' << inside.last << ' ' << after << '\n';
    }
}

void flood(int requests) {
    const std::int64_t start = now();
    std::int64_t longest = 0;
    for (std::int64_t request = 0; request < requests; ++request) {
        while (now() < start + 20'000 * request) {
        }
        const std::int64_t before = now();
        handle_request(0ms);
        longest = std::max(longest, now() - before);
    }
    std::cout << longest << '\n';
}

}  // namespace

int main(int count, char** values) {
    const std::vector<std::string> words{values, values + count};
    if (count == 3 && words[1] == "flood") {
        flood(std::stoi(words[2]));
    } else if (count >= 4 && words[1] == "serve") {
        serve_on_threads(std::stoi(words[2]), std::stoi(words[3]), count > 4 ? words[4] : "");
    } else {
        return 2;
    }
    return 0;
}
