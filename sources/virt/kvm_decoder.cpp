#include "sources/virt/kvm_decoder.h"

namespace ringside {
namespace {

// The names are the kernel's own, from the event's print format.
class ExitReasons {
public:
    explicit ExitReasons(Binding& binding)
        : tables_(binding.format.symbols),
          printed_(binding.optional("printed_reason")),
          reason_(binding.optional("exit_reason")),
          instruction_set_(binding.optional("isa")),
          arm_kind_(binding.optional("ret")),
          arm_class_(binding.optional("esr_ec")) {}

    std::string_view operator()(Bytes raw) {
        constexpr std::uint64_t kIntel = 1;
        constexpr std::uint64_t kArmTrap = 2;
        if (printed_.size != 0) {
            return printed_.text(raw);
        }
        if (arm_class_.size != 0) {
            const std::uint64_t kind = arm_kind_.number(raw) & 0xFFU;
            return kind == kArmTrap ? look_up(1, arm_class_.number(raw)) : look_up(0, kind);
        }
        if (instruction_set_.number(raw) == kIntel) {
            return look_up(0, reason_.number(raw) & 0xFFFFU);
        }
        return look_up(instruction_set_.size != 0 ? 1 : 0, reason_.number(raw));
    }

private:
    std::string_view look_up(std::size_t table, std::uint64_t reason) {
        if (table < tables_.size() && tables_[table].contains(reason)) {
            return tables_[table][reason];
        }
        return spelled_ = fmt::format("{:#x}", reason);
    }

    std::vector<std::map<std::uint64_t, std::string>> tables_;
    Field printed_;
    Field reason_;
    Field instruction_set_;
    Field arm_kind_;
    Field arm_class_;
    std::string spelled_;
};

TraceHandler bind_guest_entry(Binding& binding) {
    return [&sink = binding.sink, &has_exits = binding.is_bound("kvm_exit"),
            vcpu = binding.optional("vcpu_id")](const TraceRecord& record) {
        const auto number =
            vcpu.size != 0 ? static_cast<std::int32_t>(vcpu.number(record.raw)) : -1;
        sink.push(GuestEntry{record.time, has_exits ? record.cpu : kNoCpu, record.current, number});
    };
}

TraceHandler bind_guest_exit(Binding& binding) {
    binding.sink.push(Coverage{.guests = true});
    return [&sink = binding.sink, &has_entries = binding.is_bound("kvm_entry"),

            reasons = ExitReasons{binding}](const TraceRecord& record) mutable {
        sink.push(GuestExit{record.time, has_entries ? record.cpu : kNoCpu, record.current,
                            reasons(record.raw)});
    };
}

TraceHandler bind_halt(Binding& binding) {
    binding.sink.push(Coverage{.halts = true});
    return [&sink = binding.sink, length = binding.required("ns")](const TraceRecord& record) {
        sink.push(HaltEnded{record.time, record.current,
                            timestamp_from(length.number(record.raw)) - kTimeZero});
    };
}

TraceHandler bind_return_to_user(Binding& binding) {
    return [&sink = binding.sink](const TraceRecord& record) {
        sink.push(GuestLeftToUser{record.time, record.cpu, record.current});
    };
}

}  // namespace

std::vector<TracepointGroup> kvm_tracepoints() {
    return {{{"kvm", "kvm_userspace_exit"}},
            {{"kvm", "kvm_vcpu_wakeup"}},
            {{"kvm", "kvm_exit"}, {"kvm", "kvm_entry"}}};
}

TraceHandler decode_kvm_event(Binding& binding) {
    constexpr auto kBinders = std::to_array<std::pair<std::string_view, Decoder>>(
        {{"kvm_entry", bind_guest_entry},
         {"kvm_exit", bind_guest_exit},
         {"kvm_userspace_exit", bind_return_to_user},
         {"kvm_vcpu_wakeup", bind_halt}});
    for (const auto& [name, bind] : kBinders) {
        if (name == binding.format.name) {
            return bind(binding);
        }
    }
    return {};
}

}  // namespace ringside
