#include "gpu/trace/display_decoder.h"

#include "base/text.h"

namespace ringside {
namespace {

std::uint32_t word_of(const Field& field, Bytes raw) {
    return static_cast<std::uint32_t>(field.number(raw));
}

TraceHandler bind_vblank(Binding& binding) {
    return [&sink = binding.sink, crtc = binding.required("crtc"),
            sequence = binding.required("seq")](const TraceRecord& record) {
        sink.push(Vblank{record.time, word_of(crtc, record.raw), word_of(sequence, record.raw)});
    };
}

TraceHandler bind_client_event(Binding& binding, bool is_request) {
    const Field client = binding.required(binding.format.fields.contains("pid") ? "pid" : "file");
    return [&sink = binding.sink, crtc = binding.required("crtc"),
            sequence = binding.required("seq"), client, is_request](const TraceRecord& record) {
        sink.push(DisplayEvent{record.time, word_of(crtc, record.raw),
                               word_of(sequence, record.raw), client.number(record.raw),
                               is_request});
        if (!is_request) {
            sink.push(Signalled{record.time, record.cpu, true});
        }
    };
}

TraceHandler bind_driver_flip(Binding& binding) {
    return [&sink = binding.sink, pipe = binding.required("pipe")](const TraceRecord& record) {
        sink.push(DriverFlip{record.time, word_of(pipe, record.raw)});
    };
}

}  // namespace

TraceHandler decode_display_event(Binding& binding) {
    const std::string& name = binding.format.name;
    if (name == "drm_vblank_event") {
        return bind_vblank(binding);
    }
    if (name == "drm_vblank_event_queued" || name == "drm_vblank_event_delivered") {
        return bind_client_event(binding, name.ends_with("queued"));
    }
    if (is_listed(name, "intel_pipe_update_end i915_pipe_update_end")) {
        return bind_driver_flip(binding);
    }
    return {};
}

}  // namespace ringside
