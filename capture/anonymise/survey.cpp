#include "capture/anonymise/survey.h"

#include <algorithm>

#include "base/text.h"
#include "capture/anonymise/event_texts.h"
#include "query/stutters/code_roles.h"

namespace ringside {
namespace {

// A stutter's reason is told from the names of such libraries, whichever process ran them.
bool is_system_library(const CodeId& code) {
    const std::string_view path = code.path;
    const bool is_installed = path.starts_with("/usr/lib") || path.starts_with("/lib");
    return is_installed && path.substr(path.rfind('/')).contains(".so") &&
           (call_into(code).role != Role::program || graphics_library_at(path));
}

}  // namespace

const Thread* Survey::find_thread(Tid tid) const {
    const ThreadIndex index = is_thread(tid) ? model_->threads.find(tid) : kNoThread;
    return index == kNoThread ? nullptr : &model_->threads[index];
}

bool Survey::is_chosen(const Domain& domain) const {
    return !model_->census.workload() && std::ranges::any_of(attention_, [&](const auto& entry) {
        return entry.second == Attention::active && domain.is_called(entry.first);
    });
}

bool Survey::is_inside(const Thread& thread) const {
    return thread.in_workload || is_chosen(model_->domains[thread.domain]);
}

bool Survey::is_inside(Tid tid) const {
    if (const Thread* thread = find_thread(tid)) {
        return is_inside(*thread);
    }
    const auto ended = was_inside_.find(tid);
    return ended != was_inside_.end() && ended->second;
}

bool Survey::is_inside(const CodeId& code) const {
    if (code.kind == CodeKind::process) {
        return is_inside(Tid{parse_number<int>(code.path).value_or(-1)});
    }
    return stand_ins_->is_kept(TextKind::code, code.path);
}

void Survey::keep_if(bool stays, TextKind kind, std::string_view text) {
    if (stays) {
        stand_ins_->keep(kind, text);
    }
}

// The cgroup that a workload merely runs in is a terminal's or a service's, and not its own.
void Survey::keep_names_of(const Domain& domain) {
    const std::string_view key = split_once(domain.id, ':').second;
    if (domain.kind == DomainKind::container || domain.kind == DomainKind::vm) {
        stand_ins_->keep(TextKind::container, key);
        stand_ins_->keep(TextKind::container, domain.name);
        stand_ins_->keep(TextKind::container, domain.name.substr(0, domain.name.rfind(" (")));
    } else if (domain.kind == DomainKind::cgroup && is_chosen(domain)) {
        for (const std::string_view part : split(domain.name, '/')) {
            stand_ins_->keep(TextKind::container, part);
        }
    }
}

// A name is judged as its thread gives it up, when most is known of the thread. One that it has
// from its parent, or that it was found with before its first exec, may be a stranger's.
void Survey::review(const Thread& thread, bool is_at_exec) {
    const bool is_ours = is_inside(thread);
    was_inside_[thread.tid] = is_ours;
    borne_.insert(thread.name);
    const auto inherited = inherited_.find(thread.tid);
    const bool is_borrowed = (inherited != inherited_.end() && inherited->second == thread.name) ||
                             (is_at_exec && thread.program.empty());
    const Domain& domain = model_->domains[thread.domain];
    const bool stays = (is_ours && !is_borrowed) || domain.kind == DomainKind::kernel;
    keep_if(stays, TextKind::thread, thread.name);
    if (is_ours) {
        keep_names_of(domain);
    }
    const auto process = model_->census.processes().find(thread.pid);
    if (process != model_->census.processes().end() && thread.tid == main_thread_of(thread.pid)) {
        const std::string& program = process->second.naming.program();
        keep_if(stays, TextKind::thread, program);
        if (program != thread.name) {
            stand_ins_->note_title_of(program);
        }
    }
}

void Survey::review(Tid tid) {
    if (const Thread* thread = find_thread(tid)) {
        review(*thread, false);
    }
}

void Survey::before_naming(Tid tid, std::string_view name) {
    name = name.substr(0, name.find('\0'));
    if (const Thread* thread = find_thread(tid);
        !name.empty() && (thread == nullptr || thread->name != name)) {
        stand_ins_->hear(TextKind::thread, name);
        review(tid);
    }
}

void Survey::push(const Switch& event) {
    before_naming(event.previous.tid, event.previous_name);
    before_naming(event.next, event.next_name);
    if (event.departure == Departure::dead) {
        review(event.previous.tid);
    }
}

void Survey::push(const Wakeup& event) {
    before_naming(event.tid, event.name);
}

void Survey::take(EventPointer event) {
    std::visit(
        [this](const auto* pointed) {
            auto copy = *pointed;
            for_each_text(copy, [this](TextKind kind, std::string_view text) {
                stand_ins_->hear(kind, text);
            });
            note(*pointed);
        },
        event);
}

void Survey::note(const Fork& event) {
    review(event.child.tid);
    const Thread* parent = find_thread(event.parent.tid);
    inherited_[event.child.tid] = parent == nullptr ? "" : parent->name;
}

void Survey::note(const Rename& event) {
    const Tid tid = event.task.tid;
    if (const Thread* thread = find_thread(tid);
        thread != nullptr && (event.is_exec || thread->name != event.name)) {
        review(*thread, event.is_exec);
    }
    if (event.is_exec) {
        inherited_.erase(tid);
    }
}

void Survey::note(const CodeMapped& event) {
    if (event.code.kind == CodeKind::file &&
        (is_inside(main_thread_of(event.pid)) || is_system_library(event.code))) {
        stand_ins_->keep(TextKind::code, event.code.path);
        stand_ins_->keep(TextKind::build_id, event.code.build_id);
    }
}

void Survey::note(const Symbol& event) {
    keep_if(is_inside(event.code), TextKind::function, event.name);
}

// One with no thread is from `ctl mark` or the FIFO, and so is about the workload.
void Survey::note(const Mark& event) {
    keep_if(event.tid == kNoTid ? model_->census.workload().has_value() : is_inside(event.tid),
            TextKind::label, event.text);
}

void Survey::note(const ZoneEnded& event) {
    keep_if(event.is_relayed ? model_->census.workload().has_value() : is_inside(event.task.tid),
            TextKind::label, event.name);
}

void Survey::note(const StepsEnded& event) {
    keep_if(is_inside(event.task.tid), TextKind::label, event.step);
}

void Survey::note(const ValuePlotted& event) {
    keep_if(model_->census.workload().has_value(), TextKind::label, event.name);
}

void Survey::note(const StackUnwound& event) {
    keep_if(is_inside(event.task.tid), TextKind::file, event.file);
}

void Survey::note(const SleepSampled& event) {
    keep_if(is_inside(event.task.tid), TextKind::file, event.file);
}

std::shared_ptr<StandIns> Survey::finish() {
    for (const ThreadIndex index : model_->threads.indices()) {
        review(model_->threads[index], false);
    }
    for (const DomainIndex index : model_->domains.indices()) {
        if (is_chosen(model_->domains[index])) {
            keep_names_of(model_->domains[index]);
        }
    }
    // It is the command's first word, or what a process that was attached to was called then.
    if (const auto& root = model_->census.workload()) {
        const std::string_view as_thread = thread_name_for(root->name);
        const bool is_a_strangers = !stand_ins_->is_kept(TextKind::thread, as_thread) &&
                                    borne_.contains(std::string{as_thread});
        keep_if(!is_a_strangers, TextKind::thread, root->name);
    }
    stand_ins_->end_survey();
    return stand_ins_;
}

}  // namespace ringside
