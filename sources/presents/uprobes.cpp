#include "sources/presents/uprobes.h"

#include <sys/stat.h>

#include <set>

#include "base/system/files.h"
#include "base/system/online_cpus.h"
#include "base/text.h"
#include "perf/records/event_catalogue.h"
#include "perf/records/pmu.h"
#include "sources/binaries/elf_symbols.h"
#include "sources/symbols/process_maps.h"

namespace ringside {
namespace {

// Where there is a libGLX, libGL only passes calls on to it.
constexpr std::array kProbedLibraries{"libGLX.so.0", "libEGL.so.1", "libGL.so.1"};

constexpr std::string_view kLibraryFolders =
    "/usr/local/lib:/usr/lib/x86_64-linux-gnu:/usr/lib/aarch64-linux-gnu:/usr/lib/i386-linux-gnu:/"
    "usr/lib64:/usr/lib:/usr/lib32:/run/opengl-driver/lib";

std::set<std::string> folders_to_search(std::span<const Task> running) {
    std::set<std::string> folders;
    const std::string list =
        fmt::format("{}:{}", kLibraryFolders, environment("LD_LIBRARY_PATH").value_or(""));
    for (const std::string_view folder : split(list, ':')) {
        folders.emplace(folder);
    }
    for (const Task task : running) {
        for (const CodeMapped& mapped : task.tid == main_thread_of(task.pid)
                                            ? read_mapped_code(task.pid)
                                            : std::vector<CodeMapped>{}) {
            if (const std::string& path = mapped.code.path;
                path.contains("/libGL") || path.contains("/libEGL")) {
                folders.insert(fmt::format("/proc/{}/root{}", number(task.pid),
                                           path.substr(0, path.rfind('/'))));
            }
        }
    }
    return folders;
}

void add_probes(std::vector<EventDescription>& probes, std::uint32_t pmu, const std::string& path,
                const SymbolTable& symbols) {
    for (const std::string_view functions : {kSwapFunctions, kTeardownFunctions}) {
        for (const std::string_view function : split(functions, ' ')) {
            if (const auto offset = symbols.start_of(function)) {
                probes.push_back(describe_present_probe(std::string{function}, pmu, path, *offset));
            }
        }
    }
}

}  // namespace

bool may_use_uprobes(Rights& rights) {
    const auto cpus = online_cpus();
    perf_event_attr trial = describe_task_records(false).attributes;
    trial.read_format = 0;
    return Pmu::find("", "uprobe") && rights.is_root() && cpus &&
           rights.open_event(trial, kNoTid, cpus->front());
}

std::vector<EventDescription> describe_present_probes(std::span<const Task> running) {
    const auto pmu = Pmu::find("", "uprobe");
    std::vector<EventDescription> probes;
    std::set<std::pair<dev_t, ino_t>> seen;
    for (const std::string& folder : pmu ? folders_to_search(running) : std::set<std::string>{}) {
        for (const std::string_view library : kProbedLibraries) {
            const std::string path = fmt::format("{}/{}", folder, library);
            const auto file = library == "libGL.so.1" && exists(folder + "/libGLX.so.0")
                                  ? fail("")
                                  : open_regular_file(path);
            struct stat status{};
            if (!pmu || !file || fstat(file->get(), &status) != 0 ||
                !seen.emplace(status.st_dev, status.st_ino).second) {
                continue;
            }
            add_probes(probes, pmu->type(), path, read_elf_symbols(file->get(), {path}).table);
        }
    }
    return probes;
}

TraceHandler decode_present_probe(Binding& binding) {
    if (!is_listed(binding.format.name, "glXSwapBuffers eglSwapBuffers vkQueuePresentKHR")) {
        return {};
    }
    return [&sink = binding.sink](const TraceRecord& record) {
        sink.push(Present{record.time, record.current, FrameSource::uprobe});
    };
}

}  // namespace ringside
