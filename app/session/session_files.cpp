// The files that a session saves: pictures, dumps, caught events, and what it leaves at its end.
#include "app/session/caught_files.h"
#include "app/session/outputs.h"
#include "app/session/session.h"
#include "app/session/unmatched_names.h"
#include "base/system/messages.h"
#include "base/system/output_file.h"

namespace ringside {
namespace {

Result<Answer> save_picture(const Result<Image>& image, const std::string& path) {
    if (!image) {
        return std::unexpected(image.error());
    }
    return Answer{TRY(save_beside(path, TRY(encode_png(*image)), Readers::anyone))};
}

Result<Answer> save_dump(const Dump& dump, const std::string& path, bool compress) {
    Answer answer{.remark = dump.shortfall.value_or("")};
    if (path == "-") {
        // The caller copies it at its own pace, so a slow one holds nothing up.
        answer.file = std::make_shared<UniqueFd>(TRY(dump.to_memory_file()));
        return answer;
    }
    const Contents contents = [&](int fd) {
        const auto written = dump.write_to(fd, compress);
        return written ? Result<>{} : std::unexpected(written.error());
    };
    answer.text = TRY(save_beside(path, contents, Readers::owner));
    return answer;
}

}  // namespace

void Session::save_report(const Summary& summary) {
    saver_.add(
        [text = text_report(summary), path = dated_path(options_, "txt"), reply = announce()] {
            const auto saved = save_beside(path, bytes_of(text), Readers::anyone);
            reply(saved ? Result<Answer>{Answer{*saved}} : std::unexpected(saved.error()));
        });
}

// It runs on the display's thread.
void Session::start_screenshot(Presenter& presenter, const std::string& path, const Reply& reply,
                               std::optional<Interval> caught) {
    if (auto develop = presenter.photograph(caught)) {
        saver_.add(
            [develop = std::move(*develop), path, reply] { reply(save_picture(develop(), path)); });
    } else {
        reply(std::unexpected(develop.error()));
    }
}

void Session::start_dump(Dump dump, const std::string& path, bool compress, const Reply& reply) {
    saver_.add([dump = std::move(dump), path, reply, compress] {
        reply(save_dump(dump, path, compress));
    });
}

void Session::watch_triggers() {
    save_caught_events(false);
    if (events_saved_ < options_.trigger_rules().max_dumps) {
        loop_.after(100ms, [this] { watch_triggers(); });
    }
}

// It gets no picture, which a build for servers could not draw.
void Session::save_for_server(Dump dump) {
    if (saver_.is_full()) {
        say("it is not saved, because earlier ones are still being written");
        return;
    }
    const std::string path = path_for_caught(options_);
    start_dump(std::move(dump), path, true,
               [path, reply = announce(), bytes = options_.max_disk](const Result<Answer>& saved) {
                   reply(saved);
                   keep_caught_within(saved ? saved->text : path, bytes);
               });
}

void Session::save_caught_events(bool is_last) {
    for (CaughtEvent& caught : capture_.take_caught(is_last)) {
        say("caught {}", caught.alarm.what);
        ++events_saved_;
        if (options_.verb == Verb::serve) {
            save_for_server(std::move(caught.dump));
            continue;
        }
        const std::string recording = dated_path(options_, "data");
        start_dump(std::move(caught.dump), recording, true, announce());
        if (!HudWindow::is_built()) {
            continue;
        }
        display_.post([this, recording, frame = caught.alarm.frame](Presenter& presenter) {
            start_screenshot(presenter, recording.substr(0, recording.rfind('.')) + ".png",
                             announce(), frame);
        });
    }
}

// It also closes the window, and waits until all files are saved.
Result<> Session::leave_picture(bool stands_in) {
    Result<> outcome;
    const auto on_saved = [&](const Result<Answer>& saved) {
        // A picture that nobody asked for is not worth the workload's exit status.
        if (saved || !options_.screenshot) {
            announce()(saved);
        } else {
            outcome = std::unexpected(saved.error());
        }
    };
    if (options_.screenshot || stands_in) {
        const std::string path = options_.screenshot.value_or(dated_path(options_, "png"));
        display_.insist_on(
            [&](Presenter& presenter) { start_screenshot(presenter, path, on_saved); });
    }
    display_.stop();
    saver_.wait_until_idle();
    return outcome;
}

Result<> Session::leave_results() {
    TRY(check_warm_up());
    save_caught_events(true);
    const Result<> benchmark = benchmarks_.conclude();
    display_.insist_on([](Presenter& /*presenter*/) {});  // A stalled window is gone after this.
    const bool stands_in = wanted_window_ && !display_.has_window();
    const Result<> picture = leave_picture(stands_in && HudWindow::is_built());
    options_.attention = attention_;
    options_.capture.counters = capture_.counters();
    std::vector<std::string> warnings;
    std::ignore = capture_.read(
        [&](const Model& model) { warnings = explain_unmatched_names(model, options_); });
    std::ranges::for_each(warnings, say_line);

    const bool asked = options_.verb == Verb::report || options_.format || options_.output ||
                       options_.lists_stutters;
    if ((asked || stands_in) && !options_.interval) {
        const Summary summary = TRY(capture_.summary(Detail::all));
        TRY(write_report(summary, capture_, options_));
    }
    return benchmark ? picture : benchmark;
}

}  // namespace ringside
