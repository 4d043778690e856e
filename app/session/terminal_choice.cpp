#include "app/session/terminal_choice.h"

#include <clocale>

#include "base/system/files.h"

namespace ringside {
namespace {

bool is_run_by_hand() {
    return isatty(STDOUT_FILENO) != 0 && tcgetpgrp(STDIN_FILENO) == getpgrp() &&
           environment("TERM").value_or("dumb") != "dumb";
}

}  // namespace

bool prepare_for_terminal(const Options& options) {
    const bool is_plain = options.verb == Verb::hud && options.command.empty();
    if (!options.terminal && !(is_plain && is_run_by_hand())) {
        return false;
    }
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread has been started yet.
    std::ignore = std::setlocale(LC_CTYPE, "");
    return true;
}

Result<HeldOutput> HeldOutput::create() {
    HeldOutput held;
    held.nothing_ = TRY(open_file("/dev/null", O_RDONLY));
    held.file_ = TRY(create_nameless_file());
    return held;
}

void HeldOutput::take_over(Redirections& streams) const {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (isatty(streams.contains(stream) ? streams[stream] : stream) != 0) {
            streams[stream] = stream == STDIN_FILENO ? nothing_.get() : file_.get();
        }
    }
}

// A command that is still running shares the file's position, so that is left alone.
void HeldOutput::print() const {
    const int terminal = isatty(STDERR_FILENO) != 0 ? STDERR_FILENO : STDOUT_FILENO;
    const off_t end = lseek(file_.get(), 0, SEEK_CUR);
    ByteBuffer piece(1 << 16);
    for (off_t offset = 0; offset < end;) {
        const ssize_t size = pread(file_.get(), piece.data(), piece.size(), offset);
        if (size <= 0 || !write_all(terminal, Bytes{piece}.first(static_cast<std::size_t>(size)))) {
            return;
        }
        offset += size;
    }
}

}  // namespace ringside
