#include "sources/symbols/running_kernel.h"

#include <sys/utsname.h>

#include <fstream>

#include "base/system/files.h"
#include "base/text.h"
#include "perf/decode/mapping_decoder.h"
#include "sources/binaries/elf_file.h"

namespace ringside {
namespace {

std::string build_id_of_kernel() {
    const std::string notes = read_file("/sys/kernel/notes").value_or("");
    ByteReader reader{bytes_of(notes)};
    const auto take_padded = [&reader](std::uint32_t size) {
        const Bytes bytes = reader.take(size);
        reader.take((4 - size % 4) % 4);
        return bytes;
    };
    while (!reader.rest().empty()) {
        const auto note = reader.read<Elf32_Nhdr>();
        const std::string_view owner = c_string_in(take_padded(note.n_namesz));
        const Bytes description = take_padded(note.n_descsz);
        if (owner == "GNU" && note.n_type == NT_GNU_BUILD_ID) {
            return build_id_text(description);
        }
    }
    return "";
}

// 0 where addresses are hidden. It reads no further than the symbol, which is near the start.
std::uint64_t address_in_kallsyms(const std::string& symbol) {
    std::ifstream kallsyms{"/proc/kallsyms"};
    const std::string ending = " " + symbol;
    for (std::string line; std::getline(kallsyms, line);) {
        if (line.ends_with(ending)) {
            return parse_number<std::uint64_t>(split_once(line, ' ').first, 16).value_or(0);
        }
    }
    return 0;
}

}  // namespace

// perf writes no build ids into a pipe.
bool is_running_build(const RecordedKernel& recorded) {
    if (!recorded.build_id.empty()) {
        return is_same_build(recorded.build_id, build_id_of_kernel());
    }
    utsname running{};
    return uname(&running) == 0 && recorded.release == running.release &&
           recorded.host == running.nodename;
}

bool is_running_boot(const RecordedKernel& recorded) {
    return recorded.reference_address != 0 && is_running_build(recorded) &&
           address_in_kallsyms(recorded.reference) == recorded.reference_address;
}

}  // namespace ringside
