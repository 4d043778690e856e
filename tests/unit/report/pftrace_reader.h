// Reads a Perfetto trace into tables like those of its trace processor. It shares no code and no
// field numbers with the export: these are from Perfetto's .proto files.
#pragma once

#include <protozero/pbf_reader.hpp>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ringside {

// Any message, by the numbers of its fields.
class WireMessage {
public:
    explicit WireMessage(std::string_view bytes) {
        for (protozero::pbf_reader reader{bytes.data(), bytes.size()}; reader.next();) {
            const std::uint32_t field = reader.tag();
            if (reader.wire_type() == protozero::pbf_wire_type::varint) {
                numbers_[field].push_back(reader.get_int64());
            } else if (reader.wire_type() == protozero::pbf_wire_type::fixed64) {
                reals_[field] = reader.get_double();
            } else {
                texts_[field].push_back(reader.get_string());
            }
        }
    }

    [[nodiscard]] bool has(std::uint32_t field) const { return texts_.contains(field); }
    [[nodiscard]] std::vector<std::int64_t> numbers(std::uint32_t field) const {
        return numbers_.contains(field) ? numbers_.at(field) : std::vector<std::int64_t>{};
    }
    [[nodiscard]] std::int64_t number(std::uint32_t field) const {
        return numbers_.contains(field) ? numbers_.at(field).back() : 0;
    }
    [[nodiscard]] double real(std::uint32_t field) const { return reals_.at(field); }
    [[nodiscard]] std::vector<std::string> texts(std::uint32_t field) const {
        return has(field) ? texts_.at(field) : std::vector<std::string>{};
    }
    [[nodiscard]] std::string text(std::uint32_t field) const {
        return has(field) ? texts_.at(field).back() : "";
    }
    [[nodiscard]] WireMessage child(std::uint32_t field) const { return WireMessage{text(field)}; }
    [[nodiscard]] std::vector<WireMessage> children(std::uint32_t field) const {
        std::vector<WireMessage> messages;
        for (const std::string& bytes : texts(field)) {
            messages.emplace_back(bytes);
        }
        return messages;
    }
    [[nodiscard]] std::vector<std::int64_t> packed(std::uint32_t field) const {
        const std::string bytes = text(field);
        const char* end = bytes.data() + bytes.size();
        std::vector<std::int64_t> values;
        for (const char* at = bytes.data(); at != end;) {
            values.push_back(static_cast<std::int64_t>(protozero::decode_varint(&at, end)));
        }
        return values;
    }

private:
    std::map<std::uint32_t, std::vector<std::int64_t>> numbers_;
    std::map<std::uint32_t, double> reals_;
    std::map<std::uint32_t, std::vector<std::string>> texts_;
};

class ReadTrace {
public:
    struct Stay {
        std::int64_t start;
        std::int64_t end;  // -1 if no switch ended it.
        std::int64_t tid;
        std::string name;
        std::int64_t end_state = -1;
    };
    struct Wake {
        std::int64_t time;
        std::int64_t tid;
        std::int64_t waker;
        bool by_interrupt;
    };
    struct Span {
        std::int64_t start;
        std::int64_t end;
        std::string category;
        std::string name;
        std::string track;
        std::int64_t pid;
    };
    struct Profiled {
        std::int64_t time;
        std::int64_t tid;
        std::int64_t mode;
        std::vector<std::string> stack;  // Outermost first.
    };

    explicit ReadTrace(std::string_view file) {
        for (const WireMessage& packet : WireMessage{file}.children(1)) {
            for (const WireMessage& inner : WireMessage{inflated(packet.text(50))}.children(1)) {
                read_packet(inner);
            }
        }
        // Those of one time stay in the file's order.
        for (const auto& [time, happen] : queue_) {
            happen();
        }
        queue_.clear();
    }

    [[nodiscard]] std::vector<Span> spans_of(std::string_view category) const {
        std::vector<Span> found = spans;
        std::erase_if(found, [category](const Span& span) { return span.category != category; });
        return found;
    }

    std::map<std::int64_t, std::vector<Stay>> cpus;
    std::vector<Wake> wakes;
    std::vector<Span> spans;
    std::vector<Profiled> samples;
    std::map<std::string, std::vector<double>> counters;
    std::map<std::int64_t, std::string> process_names;
    std::map<std::int64_t, std::int64_t> process_of_thread;
    std::vector<std::int64_t> freed_threads;

private:
    struct Described {
        std::string name;
        std::int64_t pid;
        std::vector<std::size_t> open{};
    };

    static std::string inflated(const std::string& bytes) {
        std::string plain(512 << 10, '\0');
        uLongf size = plain.size();
        if (uncompress(reinterpret_cast<Bytef*>(plain.data()), &size,
                       reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK) {
            throw std::runtime_error{"a packet is not deflated, or is too large"};
        }
        return plain.substr(0, size);
    }

    void read_packet(const WireMessage& packet) {
        if (packet.has(1)) {
            read_bundle(packet.child(1));
        } else if (packet.has(2)) {
            for (const WireMessage& process : packet.child(2).children(1)) {
                process_names[process.number(1)] = process.text(3);
            }
            for (const WireMessage& thread : packet.child(2).children(2)) {
                process_of_thread[thread.number(1)] = thread.number(3);
            }
        } else if (packet.has(60)) {
            const WireMessage track = packet.child(60);
            const std::int64_t parent = track.number(5);
            tracks_[track.number(1)] = {
                track.text(2), parent != 0 ? tracks_.at(parent).pid : track.child(3).number(1)};
        } else if (packet.has(11)) {
            queue_.emplace(packet.number(8), [this, time = packet.number(8),
                                              event = packet.child(11)] { track(time, event); });
        } else if (packet.has(6)) {
            sample_time_ = packet.child(6).children(1).at(0).number(2);
            sample_unit_ = packet.child(6).children(1).at(1).number(4);
        } else if (packet.has(66)) {
            read_sample(packet);
        }
    }

    void read_bundle(const WireMessage& bundle) {
        const std::int64_t cpu = bundle.number(1);
        const WireMessage compact = bundle.child(4);
        const std::vector<std::string> names = compact.texts(5);
        const auto states = compact.packed(2);
        const auto tids = compact.packed(3);
        const auto comms = compact.packed(6);
        std::int64_t time = 0;
        for (std::size_t row = 0; const std::int64_t step : compact.packed(1)) {
            time += step;
            const Stay next{time, -1, tids.at(row),
                            names.at(static_cast<std::size_t>(comms.at(row)))};
            queue_.emplace(
                time, [this, cpu, next, state = states.at(row++)] { switch_to(cpu, next, state); });
        }
        time = 0;
        const auto woken = compact.packed(8);
        const auto flags = compact.packed(12);
        for (std::size_t row = 0; const std::int64_t step : compact.packed(7)) {
            time += step;
            queue_.emplace(time, [=, this, tid = woken.at(row), flag = flags.at(row)] {
                wakes.push_back({time, tid, cpus.at(cpu).back().tid, (flag & 0x18) != 0});
            });
            ++row;
        }
        for (const WireMessage& event : bundle.children(2)) {
            if (event.has(20)) {
                const Wake wake{event.number(1), event.child(20).number(2), event.number(2), false};
                queue_.emplace(wake.time, [this, wake] { wakes.push_back(wake); });
            } else {
                freed_threads.push_back(event.child(240).number(2));
            }
        }
    }

    // Perfetto drops each CPU's first switch.
    void switch_to(std::int64_t cpu, const Stay& next, std::int64_t state) {
        const auto [entry, is_first] = cpus.try_emplace(cpu);
        if (!entry->second.empty()) {
            entry->second.back().end = next.start;
            entry->second.back().end_state = state;
        }
        if (!is_first) {
            entry->second.push_back(next);
        }
    }

    void track(std::int64_t time, const WireMessage& event) {
        Described& on = tracks_.at(event.number(11));
        const std::int64_t type = event.number(9);
        if (type == 4) {
            counters[on.name].push_back(event.real(44));
        } else if (type == 2) {
            spans.at(on.open.at(on.open.size() - 1)).end = time;
            on.open.pop_back();
        } else {
            if (type == 1) {
                on.open.push_back(spans.size());
            }
            spans.push_back({time, time, event.text(22), event.text(23), on.name, on.pid});
        }
    }

    void read_sample(const WireMessage& packet) {
        const WireMessage news = packet.child(12);
        for (const WireMessage& name : news.children(5)) {
            functions_[name.number(1)] = name.text(2);
        }
        for (const WireMessage& frame : news.children(6)) {
            frames_[frame.number(1)] = functions_.at(frame.number(2));
        }
        for (const WireMessage& stack : news.children(7)) {
            for (const std::int64_t frame : stack.numbers(2)) {
                stacks_[stack.number(1)].push_back(frames_.at(frame));
            }
        }
        const WireMessage sample = packet.child(66);
        sample_time_ += packet.number(8) * sample_unit_;
        samples.push_back(
            {sample_time_, sample.number(3), sample.number(5), stacks_.at(sample.number(4))});
    }

    std::multimap<std::int64_t, std::function<void()>> queue_;
    std::map<std::int64_t, Described> tracks_;
    std::map<std::int64_t, std::string> functions_;
    std::map<std::int64_t, std::string> frames_;
    std::map<std::int64_t, std::vector<std::string>> stacks_;
    std::int64_t sample_time_ = 0;  // Their clock is an incremental one.
    std::int64_t sample_unit_ = 1;
};

}  // namespace ringside
