// libFuzzer's entry points. FUZZ_TARGET names the target; without it, the names are printed. The
// target's seeds are written into the folder FUZZ_SEEDS. It runs in the project's root.

#include <algorithm>

#include "base/system/files.h"
#include "base/system/output_file.h"
#include "tests/fuzz/targets.h"

namespace ringside {
namespace {

const FuzzTarget& chosen_target() {
    static const FuzzTarget& chosen = []() -> const FuzzTarget& {
        std::string names;
        for (const auto targets : {file_targets(), message_targets(), symbol_targets()}) {
            for (const FuzzTarget& target : targets) {
                if (target.name == environment("FUZZ_TARGET")) {
                    return target;
                }
                names += fmt::format("{}\n", target.name);
            }
        }
        std::ignore = write_all(STDOUT_FILENO, bytes_of(names));
        _exit(environment("FUZZ_TARGET") ? 2 : 0);
    }();
    return chosen;
}

void write_seeds(const FuzzTarget& target, const std::string& folder) {
    for (int count = 0; const std::string& seed : target.seeds()) {
        std::ignore = save_replacing(fmt::format("{}/seed-{}", folder, ++count), bytes_of(seed),
                                     Readers::owner);
    }
}

}  // namespace

Seeds corpus_seeds(const std::string& folder, std::size_t size) {
    const std::string path =
        environment("RINGSIDE_CORPUS").value_or("../shared/corpus") + "/" + folder + "/";
    Seeds seeds;
    for (const std::string& name : entries_of(path)) {
        seeds.push_back(read_file(path + name).value_or("").substr(0, size));
    }
    return seeds;
}

}  // namespace ringside

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    const ringside::FuzzTarget& target = ringside::chosen_target();
    if (const auto folder = ringside::environment("FUZZ_SEEDS")) {
        ringside::write_seeds(target, *folder);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    ringside::chosen_target().run(std::as_bytes(std::span{data, size}));
    return 0;
}
// NOLINTEND(readability-identifier-naming)
