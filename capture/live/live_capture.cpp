#include "capture/live/live_capture.h"

#include "base/text.h"
#include "gpu/poll/gpu_poller.h"
#include "perf/decode/record_batcher.h"
#include "sources/presents/frame_fifo.h"

namespace ringside {
namespace {

Duration cpu_time_of(const std::function<void()>& work) {
    const Duration before = thread_cpu_time();
    work();
    return thread_cpu_time() - before;
}

std::vector<Task> living_threads_of_workload(const Model& model) {
    std::vector<Task> threads;
    for (const auto& [pid, process] : model.census.processes()) {
        if (!process.lineage.in_workload) {
            continue;
        }
        for (const ThreadIndex index : process.threads) {
            if (!model.threads[index].exited) {
                threads.push_back({pid, model.threads[index].tid});
            }
        }
    }
    return threads;
}

}  // namespace

class LiveCapture::DecodingSink final : public RecordSink {
public:
    explicit DecodingSink(Decoders& decoders) : batcher_(decoders.records(), decoders.sink()) {}

    void take(Bytes records) override { batcher_.add(records); }

    // The timeline's clock moves only with records, as it will when they are replayed. The pump's
    // notes keep it going on a quiet machine.
    void settle(Timestamp /*horizon*/) override { batcher_.flush(); }

private:
    RecordBatcher batcher_;
};

LiveCapture::LiveCapture(LiveSources sources, const LiveUses& uses)
    : sources_(std::move(sources)),
      scanner_(sources_.proc_duty(), sources_.cpus(), sources_.command_tree()),
      analyses_(uses.analyses),
      warm_up_(uses.warm_up),
      decoders_(uses.timeline),
      symboliser_(sources_.symbol_options()),
      decoding_(std::make_unique<DecodingSink>(decoders_)) {
    sources_.counters()->set_inspector(
        [this](const Reader& reader) { pump_->visit([&] { reader(decoders_.model()); }); });
}

Result<std::unique_ptr<LiveCapture>> LiveCapture::create(LiveSources sources,
                                                         const LiveUses& uses) {
    std::unique_ptr<LiveCapture> capture{new LiveCapture{std::move(sources), uses}};
    for (EventDescription event : capture->sources_.events()) {
        if (!uses.analyses && event.format && !is_listed(event.format->system, "cgroup kvm")) {
            event.format.reset();
        }
        TRY(capture->decoders_.add(event));
    }
    std::vector<RecordSink*> sinks{capture->decoding_.get(), &capture->stretches_};
    if (uses.analyses) {
        sinks.push_back(&capture->recent_);
    }
    if (uses.recording != nullptr) {
        sinks.push_back(uses.recording);
    }
    capture->pump_ =
        std::make_unique<Pump>(capture->sources_.channels(), std::move(sinks),
                               capture->sources_.note_encoder(), TRY(Doorbell::create()));
    return capture;
}

// /proc is read once forks and exits are followed, so that nothing falls between the two. What it
// says is dated before, so that any record of a change comes later and wins. The busy channels wait
// until after that, because their rings would overflow meanwhile.
Result<Timestamp> LiveCapture::open_window(const Notes& first_readings) {
    const Timestamp before = monotonic_now();
    TRY(sources_.enable(ChannelKind::tasks));
    pump_->post_at(sources_.preamble(), before);
    pump_->post_at(scanner_.scan(before), before);
    pump_->post_at(first_readings, before);
    TRY(sources_.enable());
    return pump_->post({WindowOpened{kTimeZero, warm_up_}, SelfUsage{kTimeZero, own_cpu_time()}});
}

Result<> LiveCapture::start() {
    sources_.add_to_procfs_thread(make_chore(CpuWatch::kPeriod, 1, [this] { follow_machine(); }));
    sources_.add_to_procfs_thread(
        make_chore(MissedExits::kPeriod, 1000, [this] { find_missed_exits(); }));
    Notes first_readings;
    for (const Poller& poller : sources_.pollers()) {
        std::ranges::move(poller.start(monotonic_now()), std::back_inserter(first_readings));
    }

    // On a machine that is overloaded already, the rings fill before an ordinary thread runs again.
    const Tid pump = pump_->start_thread([this] { after_drain(); });
    has_priority_ = sources_.rights().raise_priority(pump).has_value();
    Result<Timestamp> opening;
    pump_->visit([&] { opening = open_window(first_readings); });
    const Timestamp opened = TRY(std::move(opening));
    last_scan_ = drivers_checked_ = opened;
    sources_.gpus()->set_tracer([this] { return trace_new_drivers(); });

    if (FrameFifo* fifo = sources_.frame_fifo()) {
        const auto tell_of_loss = [this](Timestamp since, std::uint64_t lines) {
            pump_->post({GapBegan{kTimeZero, kNoCpu, ChannelKind::frames, GapReason::lost, since},
                         GapEnded{kTimeZero, kNoCpu, ChannelKind::frames,
                                  lines + std::exchange(presents_dropped_, 0)}});
        };
        fifo->start({[this](Note line) { relay(std::move(line)); }, tell_of_loss});
    }
    if (StackWatch* stacks = sources_.stacks()) {
        TRY(stacks->start([this](Notes notes) { relay_stacks(std::move(notes)); }));
    }
    if (StepWatch* steps = sources_.steps()) {
        start_steps(*steps);
    }
    start_polling();
    symbolising_ = repeat_on_thread("ringside-names", opened + kFirstNaming,
                                    [this] { return find_symbols(); });
    return {};
}

void LiveCapture::follow_machine() {
    trace_new_drivers();
    const std::scoped_lock lock{opening_mutex_};
    CpuWatch& watch = sources_.cpu_watch();
    const auto [gaps, waiting] = watch.look(monotonic_now());
    pump_->post({gaps.begin(), gaps.end()});
    pump_->post(sources_.review_rights());
    const std::size_t living_before = watch.living().size();
    for (const CpuId cpu : waiting) {
        if (const auto revived = revive(cpu)) {
            watch.revive(cpu);
        } else {
            pump_->post(
                {SourceStatus{"hotplug", Availability::unavailable, revived.error().message}});
        }
    }
    if (watch.living().size() > living_before) {
        pump_->post(sources_.counters()->move_to(watch.living()));
    }
}

Result<> LiveCapture::revive(CpuId cpu) {
    std::vector<Channel> fresh = TRY(sources_.open_again(cpu));
    Result<> outcome;
    pump_->visit_present([&] { outcome = take_over(cpu, fresh); });  // That empties the dead rings.
    return outcome;
}

Result<> LiveCapture::take_over(CpuId cpu, std::vector<Channel>& fresh) {
    for (std::size_t position = 0; position < fresh.size(); ++position) {
        Channel& channel = sources_.channels()[position];
        TRY(fresh[position].set_paused(sources_.states()[channel.kind()] == ChannelState::paused));
        TRY(fresh[position].enable());
        pump_->add_ring(channel, channel.renew(fresh[position]));
    }
    pump_->post(sources_.admit(cpu));
    return {};
}

// A writer to the FIFO can be faster than the pump, and must not be held up.
void LiveCapture::relay(Note line) {
    if (pump_->has_backlog()) {
        if (presents_dropped_++ == 0) {
            pump_->post({GapBegan{kTimeZero, kNoCpu, ChannelKind::frames}});
        }
        return;
    }
    if (presents_dropped_ > 0) {
        pump_->post({GapEnded{kTimeZero, kNoCpu, ChannelKind::frames,
                              std::exchange(presents_dropped_, 0)}});
        if (auto* present = std::get_if<Present>(&line)) {
            present->timing = Timing::unknown;
        }
    }
    pump_->post({std::move(line)});
}

void LiveCapture::start_steps(StepWatch& steps) {
    steps.start([this](Notes notes, bool is_last) {
        const bool has_room = is_last || !pump_->has_backlog();
        if (has_room) {
            pump_->post(std::move(notes));
        }
        return has_room;
    });
    if (steps.probes_each_thread()) {
        probing_ = repeat_on_thread("ringside-probes", monotonic_now(),
                                    [this, &steps] { return probe_new_threads(steps); });
    }
}

Timestamp LiveCapture::probe_new_threads(StepWatch& steps) {
    constexpr Duration kProbingPeriod = 20ms;
    std::vector<Task> threads;
    Duration cost{};
    pump_->visit_present([&] {
        cost = cpu_time_of([&] { threads = living_threads_of_workload(decoders_.model()); });
    });
    pump_->post(steps.follow(threads));
    // With very many processes, look less often: at most 1 % of a CPU.
    return monotonic_now() + std::max(kProbingPeriod, cost * 100);
}

// The stacks that are told stand for those that are not.
void LiveCapture::relay_stacks(Notes stacks) {
    if (!pump_->has_backlog()) {
        pump_->post(std::move(stacks));
    }
}

void LiveCapture::start_polling() {
    polling_.clear();
    if (sources_.proc_duty() != ProcDuty::first_names) {
        polling_.push_back(repeat_on_thread("ringside-proc", last_scan_ + kPollPeriod,
                                            [this] { return poll_proc(); }));
    }
    for (const Poller& poller : sources_.pollers()) {
        if (poller.due() != kNever) {
            polling_.push_back(repeat_on_thread(poller.thread_name, poller.due(),
                                                [this, &poller] { return poll(poller); }));
        }
    }
}

// A short-lived program may take its files with it, so this does not wait for someone to look.
Timestamp LiveCapture::find_symbols() {
    const Timestamp began = monotonic_now();
    Duration cost{};
    pump_->visit(
        [&] { cost = cpu_time_of([this] { symboliser_.collect(decoders_.model(), false); }); });
    cost += cpu_time_of([this] { pump_->post(symboliser_.resolve()); });
    stretches_.note_named(began);
    // On the HUD's beat, one drain serves both.
    return next_multiple_of(kNamingPeriod, monotonic_now() + std::min(cost * 4, kNamingPeriod));
}

void LiveCapture::find_missed_exits() {
    pump_->visit([&] { missed_exits_.collect(decoders_.model()); });
    pump_->post(missed_exits_.check());
}

// Counters are cumulative, so a poll that is skipped loses only detail.
Timestamp LiveCapture::poll(const Poller& poller) {
    if (pump_->has_backlog()) {
        return monotonic_now() + kPollPeriod;
    }
    pump_->post(poller.poll(monotonic_now(), false));
    return poller.due();
}

Timestamp LiveCapture::poll_proc() {
    const Duration cost_before = thread_cpu_time();
    if (!pump_->has_backlog()) {
        last_scan_ = pump_->post(scanner_.scan(last_scan_));
    }
    // With many thousands of processes, walk less often: at most 2 % of a CPU.
    return monotonic_now() + std::max(kPollPeriod, (thread_cpu_time() - cost_before) * 50);
}

void LiveCapture::stop_relaying() {
    probing_ = {};
    if (StepWatch* steps = sources_.steps()) {
        steps->stop();
    }
    if (FrameFifo* fifo = sources_.frame_fifo()) {
        fifo->stop();
    }
    if (StackWatch* stacks = sources_.stacks()) {
        stacks->stop();
    }
}

LiveCapture::~LiveCapture() {
    stop_relaying();
}

Result<> LiveCapture::stop() {
    stop_relaying();
    follow_machine();
    polling_.clear();
    for (const Poller& poller : sources_.pollers()) {
        pump_->post(poller.poll(monotonic_now(), true));
    }
    pump_->visit_present([this] { review_load(); });
    const bool scans = sources_.proc_duty() != ProcDuty::first_names;
    TRY(pump_->close(scans ? scanner_.scan(last_scan_, true) : Notes{}));
    symbolising_ = {};
    pump_->visit([this] { symboliser_.collect(decoders_.model(), true); });
    pump_->finish(symboliser_.resolve());
    pump_->visit([this] { stretches_.note_end_of_stream(); });
    return {};
}

Result<> LiveCapture::read(const Reader& reader) {
    if (!analyses_) {
        return fail("`ringside record` analyses nothing; replay its recording to see it");
    }
    pump_->visit([&] { reader(decoders_.model()); });
    return {};
}

void LiveCapture::after_drain() {
    if (shedder_.is_due(monotonic_now())) {
        review_load();
    }
    catcher_.review(decoders_.model(), recent_);
    recent_.trim();
    // Only frames and steps are explained.
    if (StackWatch* stacks = sources_.stacks()) {
        stacks->want_sleeps(decoders_.model().journal.is_on() &&
                            sources_.states()[ChannelKind::waits] == ChannelState::running);
    }
}

Result<> LiveCapture::mark(std::string text) {
    pump_->post({Mark{kTimeZero, std::move(text)}});
    return {};
}

Result<> LiveCapture::set_attention(const AttentionList& list) {
    pump_->post(notes_of(list));
    pump_->visit_present([] {});
    return {};
}

Result<> LiveCapture::choose_counter(const CounterChosen& choice) {
    pump_->post(TRY(sources_.counters()->choose(choice)));
    start_polling();  // The counters had no thread if none was on.
    return {};
}

}  // namespace ringside
