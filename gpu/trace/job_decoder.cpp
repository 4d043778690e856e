#include "gpu/trace/job_decoder.h"

#include <algorithm>

#include "gpu/trace/job_families.h"
#include "timeline/events/gpu_drivers.h"
#include "timeline/store/identity.h"
#include "timeline/store/limits.h"

namespace ringside {
namespace {

Field required_if_named(Binding& binding, std::string_view name) {
    return name.empty() ? Field{} : binding.required(name);
}

bool holds_text(const Field& field) {
    return field.storage != Field::Storage::in_place || field.size > sizeof(std::uint64_t);
}

class KeyReader {
public:
    KeyReader(Binding& binding, const JobFamily& family)
        : row_(static_cast<std::uint64_t>(&family - kJobFamilies.data())),
          is_fence_(family.done == kFenceSignals),
          device_(binding.optional(family.key_device)),
          context_(required_if_named(binding, family.key_context)),
          sequence_(required_if_named(binding, family.key_sequence)) {}

    JobKey operator()(Bytes raw) const {
        if (is_fence_) {
            return fence_key(context_.number(raw), sequence_.number(raw));
        }
        return {1 + row_ + device_.number(raw) * kJobFamilies.size(), context_.number(raw),
                sequence_.number(raw)};
    }

private:
    std::uint64_t row_;
    bool is_fence_;
    Field device_;
    Field context_;
    Field sequence_;
};

struct NamedEngine {
    EngineName name;
    Quality quality;
};

// What it returns is valid until the next call, and for as long as the record is.
class EngineReader {
public:
    EngineReader(Binding& binding, const JobFamily& family)
        : family_(&family),
          device_(binding.optional(family.device)),
          class_(binding.optional("class")),
          instance_(binding.optional("instance")),
          engine_(class_.size != 0 ? Field{} : required_if_named(binding, family.engine)) {}

    NamedEngine operator()(Bytes raw) {
        NamedEngine engine{{device(raw), name(raw), family_->driver}, family_->quality};
        return family_->witness == Witness::scheduler ? by_ring_name(engine) : engine;
    }

private:
    // The scheduler's events name no driver, but some rings' names give it away.
    NamedEngine by_ring_name(NamedEngine engine) {
        if (engine.name.name != last_ring_) {
            last_ring_ = engine.name.name;
            last_driver_ = nullptr;
            for (const GpuDriver& driver : kGpuDrivers) {
                for (const std::string_view start : split(driver.rings, ' ')) {
                    if (last_ring_.starts_with(start)) {
                        last_driver_ = &driver;
                        last_start_ = start;
                    }
                }
            }
        }
        engine.name.driver = last_driver_ == nullptr ? "" : last_driver_->name;
        if (last_driver_ != nullptr && last_driver_->jobs != JobSource::scheduler) {
            engine.name.name = last_start_;  // The rest numbers a queue, and not an engine.
            engine.quality = Quality::in_flight;
        }
        return engine;
    }

    std::string_view device(Bytes raw) {
        if (device_.size == 0 || holds_text(device_)) {
            return device_.text(raw);
        }
        return card_ = fmt::format("card{}", device_.number(raw));
    }

    std::string_view name(Bytes raw) {
        constexpr std::uint64_t kAnyInstance = 0xFFF0;  // And above: the load is balanced later.
        if (class_.size != 0) {
            const std::uint64_t instance = instance_.number(raw);
            return spelled_ = intel_class_name(class_.number(raw)) +
                              (instance < kAnyInstance ? std::to_string(instance) : "");
        }
        if (engine_.size == 0) {
            return family_->fixed_engine;
        }
        if (holds_text(engine_)) {
            return engine_.text(raw);
        }
        const std::uint64_t value = engine_.number(raw);
        return spelled_ = fmt::format("ring{}", family_->engine == "name" ? rank(value) : value);
    }

    // In older kernels a ring's name is a pointer into the kernel. It still tells rings apart.
    std::uint64_t rank(std::uint64_t pointer) {
        const auto position = std::ranges::find(pointers_, pointer) - pointers_.begin();
        if (position == std::ssize(pointers_) && pointers_.size() < kLimits[Limit::engines].size) {
            pointers_.push_back(pointer);
        }
        return static_cast<std::uint64_t>(position);
    }

    const JobFamily* family_;
    Field device_;
    Field class_;
    Field instance_;
    Field engine_;
    std::vector<std::uint64_t> pointers_;
    std::string card_;
    std::string spelled_;
    std::string last_ring_;
    const GpuDriver* last_driver_ = nullptr;
    std::string_view last_start_;
};

TraceHandler bind_queued(Binding& binding, const JobFamily& family) {
    auto engine = family.merges ? std::optional{EngineReader{binding, family}} : std::nullopt;
    return [&sink = binding.sink, key = KeyReader{binding, family},
            engine](const TraceRecord& record) mutable {
        sink.push(JobQueued{record.time, key(record.raw), record.current,
                            engine ? std::optional{(*engine)(record.raw).name} : std::nullopt});
    };
}

TraceHandler bind_handed_over(Binding& binding, const JobFamily& family) {
    return
        [&sink = binding.sink, &family, key = KeyReader{binding, family},
         read_engine = EngineReader{binding, family},
         context = binding.optional(family.gpu_context), has_end = binding.any_bound(family.done),
         scheduler_has_end = binding.any_bound(kSchedulerEnds)](const TraceRecord& record) mutable {
            const bool tells_end_best = family.witness == Witness::driver && has_end() &&
                                        (!family.elapsed.empty() || !scheduler_has_end());
            const NamedEngine engine = read_engine(record.raw);
            sink.push(JobHandedOver{
                .time = record.time,
                .key = key(record.raw),
                .engine = engine.name,
                .current = record.current,
                .witness = tells_end_best ? Witness::driver_with_end : family.witness,
                .quality = engine.quality,
                // Where firmware schedules i915's engines, its end exists but never fires.
                .expects_end = has_end() && !family.merges,
                .is_submission = family.queued.empty() && family.witness == Witness::independent,
                .gpu_context = known_if(context.size != 0, context.number(record.raw))});
        };
}

TraceHandler bind_done(Binding& binding, const JobFamily& family) {
    return [&sink = binding.sink, &family, key = KeyReader{binding, family},
            completed = binding.optional(family.completed),
            elapsed = binding.optional(family.elapsed)](const TraceRecord& record) {
        if (completed.size != 0 && completed.number(record.raw) == 0) {
            sink.push(JobPreempted{record.time, key(record.raw)});
            return;
        }
        // A GPU that cannot measure gives zero.
        const Duration measured = timestamp_from(elapsed.number(record.raw)) - kTimeZero;
        sink.push(JobDone{record.time, key(record.raw), family.merges,
                          known_if(measured > 0ns, measured)});
    };
}

TraceHandler bind_family(Binding& binding, const JobFamily& family) {
    const std::string& name = binding.format.name;
    if (is_listed(name, family.queued)) {
        return bind_queued(binding, family);
    }
    if (is_listed(name, family.handed_over)) {
        return bind_handed_over(binding, family);
    }
    const bool is_own_end = family.done != kFenceSignals && is_listed(name, family.done);
    return is_own_end ? bind_done(binding, family) : TraceHandler{};
}

}  // namespace

std::string intel_class_name(std::uint64_t engine_class) {
    constexpr std::array kClasses{"rcs", "bcs", "vcs", "vecs", "ccs"};
    return engine_class < kClasses.size() ? kClasses.at(engine_class)
                                          : fmt::format("class{}_", engine_class);
}

TraceHandler decode_job_event(Binding& binding) {
    struct Case {
        Field field;
        bool is_set;
        TraceHandler handler;
    };
    std::vector<Case> cases;
    for (const JobFamily& family : kJobFamilies) {
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): `handler` owns it.
        if (TraceHandler handler = bind_family(binding, family)) {
            cases.push_back({binding.optional(family.only_if.field), family.only_if.is_set,
                             std::move(handler)});
        }
    }
    if (cases.empty()) {
        return {};
    }
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the returned function owns it.
    return [cases](const TraceRecord& record) {
        for (const auto& [field, is_set, handler] : cases) {
            if (field.size == 0 || (field.number(record.raw) != 0) == is_set) {
                handler(record);
            }
        }
    };
}

}  // namespace ringside
