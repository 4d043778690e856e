#include "capture/ftrace/printed_event.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ringside {
namespace {

constexpr std::size_t kTextSize = 256;
// Bounds the search in a line that is made to be slow.
constexpr std::size_t kLongestValue = 256;

// {name} is a decimal number, {name:x} a hexadecimal one, {name:text} short text, {name:state} a
// task's state, {name:letter} 0 for A, {name:queue} 1 for R and 0 for B, {name:rest} all that is
// left, and {} anything. Text may follow the last of them.
struct Pattern {
    std::string_view system;
    std::string_view events;  // Separated by spaces.
    std::string_view text;
};

constexpr std::string_view kWakeups = "sched_waking sched_wakeup sched_wakeup_new";

constexpr std::string_view kRequests =
    "i915_request_queue i915_request_add i915_request_in i915_gem_request_queue "
    "i915_gem_request_add i915_gem_request_in";
constexpr std::string_view kRequestEnds = "i915_request_out i915_gem_request_out";
constexpr std::string_view kFences =
    "dma_fence_init dma_fence_emit dma_fence_signaled fence_init fence_emit fence_signaled";
constexpr std::string_view kDisplayEvents = "drm_vblank_event_queued drm_vblank_event_delivered";
constexpr std::string_view kPipeUpdates = "intel_pipe_update_end i915_pipe_update_end";

// Today's kernel's way comes first, and then those of older ones and of trace-cmd's plugins.
constexpr std::array kPatterns{
    Pattern{"sched", "sched_switch",
            "prev_comm={prev_comm:text} prev_pid={prev_pid} prev_prio={priority} "
            "prev_state={prev_state:state} {}next_comm={next_comm:text} next_pid={next_pid} "
            "next_prio={}"},
    Pattern{"sched", "sched_switch",
            "{prev_comm:text}:{prev_pid} [{priority}] {prev_state:state} ==> "
            "{next_comm:text}:{next_pid} [{}"},
    Pattern{"sched", kWakeups, "comm={comm:text} pid={pid} prio={}target_cpu={target_cpu}"},
    Pattern{"sched", kWakeups, "{comm:text}:{pid} [{}CPU:{target_cpu}"},
    Pattern{"sched", "sched_migrate_task", "comm={} pid={pid} prio={}dest_cpu={dest_cpu}"},
    Pattern{"irq", "irq_handler_entry", "irq={} name={name:text}"},
    Pattern{"irq", "softirq_entry", "vec={vec}"},
    Pattern{"kvm", "kvm_entry", "vcpu {vcpu_id}"},
    Pattern{"kvm", "kvm_entry", "PC: {}"},
    Pattern{"kvm", "kvm_exit", "{}reason {printed_reason:text} rip {}"},
    Pattern{"kvm", "kvm_exit", "{printed_reason:text}: {}"},
    Pattern{"kvm", "kvm_vcpu_wakeup", "{} time {ns}"},
    Pattern{"cgroup", "cgroup_attach_task",
            "dst_root={dst_root} {}dst_path={dst_path:text} pid={pid}"},
    Pattern{"gpu_scheduler", "drm_sched_job drm_run_job",
            "entity={entity:x}, {}fence={fence:x}, ring={name:text}, {}"},
    Pattern{"gpu_scheduler", "drm_sched_process_job", "fence={fence:x} {}"},
    Pattern{"gpu_scheduler", "drm_sched_job_queue drm_sched_job_run",
            "dev={dev:text}, fence={fence_context}:{fence_seqno}, ring={name:text}, {}"},
    Pattern{"gpu_scheduler", "drm_sched_job_done", "fence={fence_context}:{fence_seqno} {}"},
    Pattern{"amdgpu", "amdgpu_cs_ioctl amdgpu_sched_run_job",
            "{}timeline={timeline:text}, context={context}, seqno={seqno}"},
    Pattern{"amdgpu", "amdgpu_cs_ioctl amdgpu_sched_run_job",
            "{}timeline={timeline:text}, fence={context}:{seqno}"},
    Pattern{"dma_fence", kFences,
            "driver={driver:text} timeline={timeline:text} context={context} seqno={seqno}"},
    Pattern{"i915", kRequests,
            "dev={dev}, {}engine={class}:{instance}, {}ctx={ctx}, seqno={seqno}"},
    Pattern{"i915", kRequests, "dev={dev}, {}ring={ring}, ctx={ctx}, seqno={seqno}"},
    Pattern{"i915", kRequestEnds,
            "dev={dev}, {}ctx={ctx}, seqno={seqno}, {}completed?={completed}"},
    Pattern{"i915", kRequestEnds, "dev={dev}, {}ctx={ctx}, seqno={seqno}"},
    Pattern{"xe", "xe_sched_job_exec xe_sched_job_run xe_hw_fence_signal",
            "dev={dev:text}, {}fence={fence:x}"},
    Pattern{"drm_msm_gpu", "msm_gpu_submit msm_gpu_submit_flush",
            "id={id} pid={pid} ring={ringid}"},
    Pattern{"drm_msm_gpu", "msm_gpu_submit_retired", "id={id} {}elapsed={elapsed}"},
    Pattern{"v3d", "v3d_submit_cl", "dev={dev}, {is_render:queue}CL, seqno={seqno}"},
    Pattern{"v3d", "v3d_submit_tfu v3d_submit_csd v3d_bcl_irq v3d_rcl_irq v3d_tfu_irq v3d_csd_irq",
            "dev={dev}, seqno={seqno}"},
    Pattern{"virtio_gpu", "virtio_gpu_cmd_queue virtio_gpu_cmd_response",
            "vdev={dev} {}fence_id={fence_id}"},
    Pattern{"drm", "drm_vblank_event", "crtc={crtc}, seq={seq}"},
    Pattern{"drm", kDisplayEvents, "file={file:x}, crtc={crtc}, seq={seq}"},
    Pattern{"drm", kDisplayEvents, "pid={pid}, crtc={crtc}, seq={seq}"},
    Pattern{"i915", kPipeUpdates, "{}pipe {pipe:letter}, {}"},
    // A libtraceevent that does not know %c prints each value one place late.
    Pattern{"i915", kPipeUpdates, "pipe >c<, frame={pipe}"},
    // Old kernels print 0 for the function that wrote a marker.
    Pattern{"ftrace", "tracing_mark_write 0", "{buf:rest}"},
    Pattern{"ftrace", "print", "{}: {buf:rest}"},
};

std::optional<std::uint64_t> position_in(std::string_view letters, std::string_view letter) {
    const bool is_one = letter.size() == 1 && letters.contains(letter);
    return is_one ? std::optional{letters.find(letter)} : std::nullopt;
}

// The bits of Linux 4.14 and later, which a format with no flags of its own is taken to have.
std::optional<std::uint64_t> parse_state(std::string_view state) {
    constexpr std::string_view kWaysToSleep = "SDTt";  // From the lowest bit.
    constexpr std::uint64_t kDead = 0x10;
    if (const auto bits = parse_number<std::uint64_t>(state)) {
        return bits;
    }
    if (state.empty() || state.contains(' ')) {
        return std::nullopt;
    }
    if (state.starts_with('R')) {
        return 0;
    }
    if (state.find_first_of("XZx") != std::string_view::npos) {
        return kDead;
    }
    return std::uint64_t{1} << position_in(kWaysToSleep, state == "D|K" ? "D" : state).value_or(0);
}

}  // namespace

std::vector<PrintedEvent> PrintedEvent::ways_to_print(std::string_view name) {
    std::vector<PrintedEvent> ways;
    for (const Pattern& pattern : kPatterns) {
        if (is_listed(name, pattern.events)) {
            // tracefs prints a marker under the name of the function that wrote it.
            ways.push_back(
                {pattern.system, pattern.system == "ftrace" ? "print" : name, pattern.text});
        }
    }
    if (ways.empty()) {
        ways.push_back({"", name, "{}"});
    }
    return ways;
}

PrintedEvent::PrintedEvent(std::string_view system, std::string_view name, std::string_view pattern)
    : format_{std::string{system}, std::string{name}} {
    constexpr std::array<std::pair<std::string_view, Kind>, 7> kKinds{{{"", Kind::decimal},
                                                                       {"letter", Kind::letter},
                                                                       {"queue", Kind::queue},
                                                                       {"x", Kind::hexadecimal},
                                                                       {"state", Kind::state},
                                                                       {"text", Kind::text},
                                                                       {"rest", Kind::rest}}};
    const auto add_field = [this](std::string_view field_name, std::size_t size) {
        const Field field{std::exchange(format_.size, format_.size + size), size};
        format_.fields.emplace(field_name, field);
        return field;
    };
    add_field("common_pid", sizeof(Tid));
    add_field("common_flags", sizeof(std::uint64_t));
    while (!pattern.empty()) {
        const auto [literal, opened] = split_once(pattern, '{');
        const auto [placeholder, rest] = split_once(opened, '}');
        const auto [field_name, kind_name] = split_once(placeholder, ':');
        Piece piece{literal, Kind::skipped, {}};
        if (!field_name.empty()) {
            piece.kind = std::ranges::find(kKinds, kind_name, [](auto entry) {
                             return entry.first;
                         })->second;
            const std::size_t size = piece.kind == Kind::text ? kTextSize : sizeof(std::uint64_t);
            piece.field = add_field(field_name, piece.kind == Kind::rest ? 0 : size);
        }
        pieces_.push_back(piece);
        pattern = rest;
    }
}

bool PrintedEvent::store(const Piece& piece, std::string_view value, ByteBuffer& raw) {
    std::optional<std::uint64_t> bits;
    switch (piece.kind) {
        case Kind::skipped:
            return true;
        case Kind::rest:
            append_bytes(raw, bytes_of(value));
            return true;
        case Kind::text:
            std::memset(&raw[piece.field.offset], 0, kTextSize);
            std::memcpy(&raw[piece.field.offset], value.data(), std::min(value.size(), kTextSize));
            return true;
        case Kind::decimal:
            // A deadline task's priority is negative.
            bits = parse_number<std::uint64_t>(value.substr(value.starts_with('-') ? 1 : 0));
            break;
        case Kind::hexadecimal:
            bits = trim(value).starts_with("(n")
                       ? 0
                       : parse_number<std::uint64_t>(value.substr(value.starts_with("0x") ? 2 : 0),
                                                     16);
            break;
        case Kind::letter:
            bits = position_in("ABCDEFGH", value);
            break;
        case Kind::queue:
            bits = position_in("BR", value);
            break;
        case Kind::state:
            bits = parse_state(value);
            break;
    }
    if (bits) {
        std::memcpy(&raw[piece.field.offset], &*bits, sizeof *bits);
    }
    return bits.has_value();
}

// A name can contain the literal that follows it, so each place where that occurs is tried.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a pattern has pieces.
bool PrintedEvent::match(std::size_t index, std::string_view text, ByteBuffer& raw) const {
    const Piece& piece = pieces_[index];
    if (!text.starts_with(piece.literal)) {
        return false;
    }
    text.remove_prefix(piece.literal.size());
    if (index + 1 == pieces_.size()) {
        return store(piece,
                     piece.kind == Kind::rest ? text : text.substr(0, text.find_first_of(" ,:")),
                     raw);
    }
    const std::string_view next = pieces_[index + 1].literal;
    for (std::size_t end = text.find(next); end <= kLongestValue; end = text.find(next, end + 1)) {
        if (store(piece, text.substr(0, end), raw) && match(index + 1, text.substr(end), raw)) {
            return true;
        }
    }
    return false;
}

bool PrintedEvent::encode(const FtraceLine& line, ByteBuffer& raw) const {
    raw.assign(format_.size, std::byte{});
    std::memcpy(raw.data(), &line.origin.task.tid, sizeof(Tid));
    std::memcpy(&raw[sizeof(Tid)], &line.flags, sizeof line.flags);
    return match(0, line.details, raw);
}

}  // namespace ringside
