#include "perf/records/pmu.h"

#include <algorithm>
#include <cerrno>

#include "base/cpu_list.h"
#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr std::string_view kPmuFolder = "/sys/bus/event_source/devices";

__u64* config_word(perf_event_attr& attributes, std::string_view name) {
    if (name == "config") {
        return &attributes.config;
    }
    if (name == "config1") {
        return &attributes.config1;
    }
    return name == "config2" ? &attributes.config2 : nullptr;
}

}  // namespace

std::optional<Pmu> Pmu::find(const std::string& root, const std::string& name) {
    std::string folder = fmt::format("{}{}/{}", root, kPmuFolder, name);
    const auto type = read_number(folder + "/type");
    if (!type) {
        return std::nullopt;
    }
    return Pmu{std::move(folder), static_cast<std::uint32_t>(*type)};
}

std::vector<std::string> Pmu::names(const std::string& root) {
    return entries_of(root + std::string{kPmuFolder});
}

std::vector<std::string> Pmu::events() const {
    std::vector<std::string> names = entries_of(folder_ + "/events");
    std::erase_if(names, [](const std::string& name) { return name.contains('.'); });
    return names;
}

std::vector<CpuId> Pmu::cpus() const {
    const std::string list = read_line(folder_ + "/cpumask") + read_line(folder_ + "/cpus");
    return parse_cpu_list(list).value_or(std::vector<CpuId>{});
}

bool Pmu::is_shared() const {
    return exists(folder_ + "/cpumask");
}

// A format such as "config:0-7,32-35" names the bits that take the value, lowest first.
Result<> Pmu::set_field(perf_event_attr& attributes, std::string_view term) const {
    const auto [name, text] = split_once(term, '=');
    auto value = text.empty() ? 1 : parse_integer(text);
    const std::string format = config_word(attributes, name) != nullptr
                                   ? fmt::format("{}:0-63", name)
                                   : read_line(fmt::format("{}/format/{}", folder_, name));
    const auto [word_name, ranges] = split_once(format, ':');
    __u64* word = config_word(attributes, word_name);
    const auto bits = parse_cpu_list(ranges);
    if (word == nullptr || !bits || !value || number(bits->back()) > 63) {
        return std::unexpected(
            Error{fmt::format("the PMU has no event or field '{}'", term), ENOENT});
    }
    for (const CpuId bit : *bits) {
        *word = (*word & ~(1ULL << number(bit))) | (*value & 1U) << number(bit);
        *value >>= 1U;
    }
    return *value == 0 ? Result<>{} : fail("the value in '{}' is too large for its field", term);
}

Result<perf_event_attr> Pmu::encode(std::string_view terms) const {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    attributes.type = type_;
    for (const std::string_view term : split(terms, ',')) {
        const std::string meaning = read_line(fmt::format("{}/events/{}", folder_, term));
        for (const std::string_view field : split(meaning.empty() ? term : meaning, ',')) {
            TRY(set_field(attributes, field));
        }
    }
    return attributes;
}

double Pmu::scale_of(std::string_view event) const {
    const std::string text = read_line(fmt::format("{}/events/{}.scale", folder_, event));
    double scale = 1;
    std::from_chars(text.data(), text.data() + text.size(), scale);
    return scale;
}

Result<PmuCounter> PmuCounter::open(const Pmu& pmu, std::string_view terms, Rights& rights,
                                    std::optional<CpuId> cpu) {
    const std::vector<CpuId> cpus = pmu.cpus();
    return PmuCounter{TRY(rights.open_event(TRY(pmu.encode(terms)), kNoTid,
                                            cpu.value_or(cpus.empty() ? CpuId{0} : cpus.front())))};
}

std::optional<std::int64_t> PmuCounter::advance() {
    std::int64_t count = 0;
    if (read(fd_.get(), &count, sizeof count) != sizeof count) {
        return std::nullopt;
    }
    // A count that is estimated while the hardware runs can step back.
    const std::int64_t highest = std::max(count, highest_.value_or(count));
    const auto before = std::exchange(highest_, highest);
    return before ? std::optional{highest - *before} : std::nullopt;
}

}  // namespace ringside
