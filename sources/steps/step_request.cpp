#include "sources/steps/step_request.h"

#include "base/text.h"

namespace ringside {
namespace {

// Two colons together are part of a C++ or Rust name.
std::size_t find_lone_colon(std::string_view text) {
    std::size_t at = text.find(':');
    while (at != std::string_view::npos && text.substr(at).starts_with("::")) {
        at = text.find(':', at + 2);
    }
    return at;
}

}  // namespace

Result<StepRequest> StepRequest::parse(std::string_view text) {
    constexpr std::string_view kUsdt = "usdt:";
    text = trim(text);
    StepRequest request{std::string{text}, {}};
    if (const std::size_t colon = find_lone_colon(text);
        colon != std::string_view::npos && !text.starts_with(kUsdt)) {
        request.file = text.substr(0, colon);
        text.remove_prefix(colon + 1);
    }
    if (!text.starts_with(kUsdt)) {
        request.name = request.function = text;
        if (text.empty() || request.text.starts_with(':')) {
            return fail("'{}' is not like FUNCTION or FILE:FUNCTION", request.text);
        }
        return request;
    }
    text.remove_prefix(kUsdt.size());
    const auto [provider, probes] = split_once(text, ':');
    const auto [begin, end] = split_once(probes, ',');
    if (provider.empty() || begin.empty() || end.empty() || begin == end || end.contains(',')) {
        return fail("'{}' is not like usdt:PROVIDER:BEGIN,END, with two different probes",
                    request.text);
    }
    request.name = text;
    request.provider = provider;
    request.begin = begin;
    request.end = end;
    return request;
}

}  // namespace ringside
