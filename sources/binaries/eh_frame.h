// Lists the functions in an .eh_frame section. libdw tells only the rules at an address, and not
// where its function begins.
#pragma once

#include "sources/binaries/code_layout.h"

namespace ringside {

[[nodiscard]] std::vector<UnwindRange> read_eh_frame(int fd, const Segment& section,
                                                     bool is_64_bit);

// The address of the .eh_frame that an .eh_frame_hdr belongs to, or 0.
[[nodiscard]] std::uint64_t find_eh_frame(int fd, const Segment& header, bool is_64_bit);

}  // namespace ringside
