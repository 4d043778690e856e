#include "sources/symbols/debuginfod.h"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "base/owned.h"
#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

// libdebuginfod is loaded only when it is needed, because it brings curl and a TLS library.
class DebuginfodClient {
public:
    explicit DebuginfodClient(std::atomic<bool>& is_cancelled) {
        const auto begin = function<void*()>("debuginfod_begin");
        client_ =
            begin != nullptr && function<void()>("debuginfod_get_user_data") ? begin() : nullptr;
        if (client_ != nullptr) {
            function<void(void*, void*)>("debuginfod_set_user_data")(client_, &is_cancelled);
            function<void(void*, decltype(&on_progress))>("debuginfod_set_progressfn")(client_,
                                                                                       on_progress);
        }
    }
    DebuginfodClient(const DebuginfodClient&) = delete;
    DebuginfodClient& operator=(const DebuginfodClient&) = delete;
    ~DebuginfodClient() {
        if (client_ != nullptr) {
            function<void(void*)>("debuginfod_end")(client_);
        }
    }

    // The path of the file, or "". A length of 0 tells the library that the id is text.
    std::string find(const char* function_name, const std::string& build_id) {
        if (client_ == nullptr) {
            return "";
        }
        char* path = nullptr;
        const UniqueFd fd{function<int(void*, const char*, int, char**)>(function_name)(
            client_, build_id.c_str(), 0, &path)};
        const Owned<char, free> owned{path};
        return path != nullptr ? path : "";
    }

private:
    template <class Function>
    static Function* function(const char* name) {
        static void* const library = dlopen("libdebuginfod.so.1", RTLD_NOW);
        return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
    }

    // It is called at least once a second, and ends the download by returning 1.
    static int on_progress(void* client, long /*done*/, long /*total*/) {
        void* is_cancelled = function<void*(void*)>("debuginfod_get_user_data")(client);
        return *static_cast<std::atomic<bool>*>(is_cancelled) ? 1 : 0;
    }

    void* client_ = nullptr;
};

}  // namespace

struct Debuginfod::Queue {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::pair<std::string, bool>> waiting;
    std::map<std::string, std::optional<Files>> answers;
    bool is_working = false;
    std::atomic<bool> is_cancelled = false;

    void download_all();
    void work();
};

void Debuginfod::Queue::download_all() {
    DebuginfodClient client{is_cancelled};
    std::unique_lock lock{mutex};
    while (!waiting.empty() && !is_cancelled) {
        const auto [build_id, needs_executable] = waiting.front();
        waiting.pop_front();
        lock.unlock();
        Files files{client.find("debuginfod_find_debuginfo", build_id)};
        if (needs_executable && !is_cancelled) {
            files.executable = client.find("debuginfod_find_executable", build_id);
        }
        lock.lock();
        answers[build_id] = std::move(files);
    }
}

void Debuginfod::Queue::work() {
    pthread_setname_np(pthread_self(), "ringside-fetch");
    std::unique_lock lock{mutex};
    while (!waiting.empty() && !is_cancelled) {
        lock.unlock();
        download_all();
        lock.lock();
    }
    is_working = false;
    changed.notify_all();
}

// Only a name look-up that hangs outlasts this wait.
Debuginfod::~Debuginfod() {
    if (queue_) {
        queue_->is_cancelled = true;
        wait(1500ms);
    }
}

std::optional<Debuginfod::Files> Debuginfod::ask(const std::string& build_id,
                                                 bool needs_executable) {
    constexpr std::size_t kMostQuestions = 4096;
    if (build_id.empty() || trim(environment("DEBUGINFOD_URLS").value_or("")).empty()) {
        return Files{};
    }
    if (!queue_) {
        queue_ = std::make_shared<Queue>();
    }
    const std::scoped_lock lock{queue_->mutex};
    if (const auto known = queue_->answers.find(build_id); known != queue_->answers.end()) {
        return known->second;
    }
    if (queue_->answers.size() >= kMostQuestions) {
        return Files{};
    }
    queue_->answers[build_id] = std::nullopt;
    queue_->waiting.emplace_back(build_id, needs_executable);
    if (!std::exchange(queue_->is_working, true)) {
        std::thread{[queue = queue_] { queue->work(); }}.detach();
    }
    return std::nullopt;
}

void Debuginfod::wait(Duration limit) const {
    if (queue_) {
        std::unique_lock lock{queue_->mutex};
        queue_->changed.wait_for(lock, limit, [this] { return !queue_->is_working; });
    }
}

}  // namespace ringside
