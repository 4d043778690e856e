#include "sources/steps/step_sites.h"

#include <algorithm>
#include <set>

#include "base/system/plain_elf.h"
#include "base/text.h"
#include "sources/binaries/demangle.h"
#include "sources/binaries/elf_symbols.h"

namespace ringside {
namespace {

constexpr std::size_t kMostSitesOfAStep = 32;
constexpr std::size_t kMostProbesListed = 12;

// The compiler's copies of a whole function are that function. Its parts, such as ".cold", are not.
std::string_view without_clone_suffix(std::string_view symbol) {
    if (symbol.contains(".cold") || symbol.contains(".part.")) {
        return symbol;
    }
    for (const std::string_view suffix : {".isra.", ".constprop.", ".lto_priv.", ".llvm."}) {
        symbol = symbol.substr(0, symbol.find(suffix));
    }
    return symbol;
}

// As the linker has it, or as the programmer does, with or without its parameters.
bool is_symbol_of(std::string_view symbol, std::string_view function) {
    const std::string_view whole = without_clone_suffix(symbol);
    if (whole == function) {
        return true;
    }
    // Demangling is slow, and a mangled name holds the function's last word, such as "run".
    const std::string_view path = function.substr(0, function.find_first_of("(<"));
    const std::string_view last_word = path.substr(path.find_last_of(":~") + 1);
    if (!whole.starts_with('_') || whole.find_first_of(".@") != std::string_view::npos ||
        !whole.contains(last_word)) {
        return false;
    }
    const std::string plain = demangle(whole);
    return plain == function ||
           (!plain.contains(")::") && brief_function_name(plain) == function) ||
           plain.starts_with(fmt::format("(anonymous namespace)::{}(", function));
}

std::vector<StepSite> function_sites(const StepRequest& request, const WorkloadFile& file, int fd) {
    const SymbolTable table = read_elf_symbols(fd, {file.path, file.root}).table;
    std::vector<StepSite> sites;
    for (const std::uint64_t offset : table.starts_of(
             [&](std::string_view symbol) { return is_symbol_of(symbol, request.function); })) {
        sites.push_back({StepEdge::call, offset});
        sites.push_back({StepEdge::function_return, offset});
    }
    return sites;
}

// None unless both probes are there. `others` gets the names of all that are.
std::vector<StepSite> usdt_sites(const StepRequest& request, int fd,
                                 std::set<std::string>& others) {
    // DTrace writes a dash where the source has two underscores.
    const auto is_called = [](const UsdtSite& site, std::string name) {
        for (std::size_t dash = 0; (dash = name.find('-')) != std::string::npos;) {
            name.replace(dash, 1, "__");
        }
        return site.name == name;
    };
    std::vector<StepSite> sites;
    for (const UsdtSite& site : usdt_sites_in(fd)) {
        others.insert(site.provider + ":" + site.name);
        const bool begins = is_called(site, request.begin);
        if (site.provider == request.provider && (begins || is_called(site, request.end))) {
            sites.push_back(
                {begins ? StepEdge::usdt_begin : StepEdge::usdt_end, site.offset, site.semaphore});
        }
    }
    const auto begins = std::ranges::count(sites, StepEdge::usdt_begin, &StepSite::edge);
    return begins > 0 && begins < std::ssize(sites) ? sites : std::vector<StepSite>{};
}

std::string describe_search(std::span<const WorkloadFile> files) {
    if (files.empty()) {
        return "the workload";
    }
    return files.size() == 1 ? files.front().path
                             : fmt::format("{} or the workload's {} other files",
                                           files.front().path, files.size() - 1);
}

std::unexpected<Error> fail_for_probes(const StepRequest& request, const std::string& where,
                                       const std::set<std::string>& others) {
    std::vector<std::string> listed{others.begin(), others.end()};
    std::ranges::stable_partition(listed, [&](const std::string& probe) {
        return probe.starts_with(request.provider + ":");
    });
    listed.resize(std::min(listed.size(), kMostProbesListed));
    return fail("there are no USDT probes {0}:{1} and {0}:{2} in {3}; {4}", request.provider,
                request.begin, request.end, where,
                listed.empty() ? "there are none at all; give their file, as FILE:usdt:..."
                               : "among the probes are " + list_names(listed, std::identity{}));
}

Result<> check_sites(const StepRequest& request, int fd, const std::vector<StepSite>& sites) {
    if (sites.size() > kMostSitesOfAStep) {
        return fail(
            "it would take {} probes, and {} are the most; give the whole name as `nm` has it",
            sites.size(), kMostSitesOfAStep);
    }
    if (request.function.contains('.') && has_section(fd, ".go.buildinfo")) {
        return fail("{} is a function of Go's, and a return probe would crash the program",
                    request.function);
    }
    return {};
}

}  // namespace

Result<LocatedStep> locate_step(const StepRequest& request, std::span<const WorkloadFile> files) {
    std::set<std::string> probes;
    for (const WorkloadFile& file : files) {
        UniqueFd fd = file.open();
        if (!fd && !request.file.empty()) {
            return fail("cannot read {}; give the path of a program or a library", file.path);
        }
        if (!fd) {
            continue;
        }
        std::vector<StepSite> sites = request.is_usdt() ? usdt_sites(request, fd.get(), probes)
                                                        : function_sites(request, file, fd.get());
        if (!sites.empty()) {
            TRY(check_sites(request, fd.get(), sites));
            return LocatedStep{request.name, std::move(fd), std::move(sites)};
        }
    }
    if (request.is_usdt()) {
        return fail_for_probes(request, describe_search(files), probes);
    }
    return fail("there is no function {} in {}; it may be inlined or stripped{}", request.function,
                describe_search(files),
                request.file.empty()
                    ? ", or in a file that is loaded later, which FILE:FUNCTION names"
                    : "; `nm -C` lists those that there are");
}

}  // namespace ringside
