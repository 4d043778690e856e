#include "perf/tracepoint_format.h"

#include <algorithm>
#include <cstdlib>

extern "C" {
#include <event-parse.h>
}

#include "base/owned.h"

namespace ringside {
namespace {

void copy_fields(const tep_format_field* field, TracepointFormat& format) {
    for (; field != nullptr; field = field->next) {
        if (field->name == nullptr || field->offset < 0 || field->size < 0) {
            continue;
        }
        Field copy{static_cast<std::size_t>(field->offset), static_cast<std::size_t>(field->size)};
        if ((field->flags & TEP_FIELD_IS_RELATIVE) != 0) {
            copy.storage = Field::Storage::relative;
        } else if ((field->flags & TEP_FIELD_IS_DYNAMIC) != 0) {
            copy.storage = Field::Storage::located;
        }
        format.fields.emplace(field->name, copy);
        format.size = std::max(format.size, copy.offset + copy.size);
    }
}

// Finds every __print_flags among the print format's arguments, however deeply it is nested.
std::vector<NamedFlag> flags_in(const tep_print_arg* arguments) {
    std::vector<NamedFlag> flags;
    std::vector<const tep_print_arg*> unvisited{arguments};
    while (!unvisited.empty()) {
        const tep_print_arg* argument = unvisited.back();
        unvisited.pop_back();
        if (argument == nullptr) {
            continue;
        }
        unvisited.push_back(argument->next);
        if (argument->type == TEP_PRINT_OP) {
            unvisited.push_back(argument->op.left);
            unvisited.push_back(argument->op.right);
        }
        const auto* flag = argument->type == TEP_PRINT_FLAGS ? argument->flags.flags : nullptr;
        for (; flag != nullptr; flag = flag->next) {
            if (flag->value != nullptr && flag->str != nullptr) {
                flags.push_back({std::strtoull(flag->value, nullptr, 0), flag->str});
            }
        }
    }
    return flags;
}

}  // namespace

TracepointFormat copy_format(const tep_event& event) {
    TracepointFormat format{event.system ? event.system : "", event.name ? event.name : "",
                            static_cast<std::uint64_t>(event.id)};
    copy_fields(event.format.common_fields, format);
    copy_fields(event.format.fields, format);
    if ((static_cast<unsigned>(event.flags) & TEP_EVENT_FL_FAILED) == 0) {
        format.flags = flags_in(event.print_fmt.args);
    }
    return format;
}

Result<TracepointFormat> parse_format(const FormatText& text) {
    tep_set_loglevel(TEP_LOG_NONE);
    const Owned<tep_handle, tep_free> parser{tep_alloc()};
    tep_event* event = nullptr;
    if (parser) {
        tep_set_long_size(parser.get(), sizeof(long));
        // It also fails over a print format that it cannot follow, but the fields are good then.
        tep_parse_format(parser.get(), &event, text.text.data(), text.text.size(),
                         text.system.c_str());
    }
    if (event == nullptr) {
        return fail("the format of a tracepoint in '{}' cannot be parsed", text.system);
    }
    return copy_format(*event);
}

}  // namespace ringside
