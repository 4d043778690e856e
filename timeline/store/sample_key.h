// What samples are tallied by, and how that fits into the id of a tally.
#pragma once

#include "timeline/events/profile_events.h"
#include "timeline/store/tallies.h"

namespace ringside {

struct SampleKey {
    StackIndex stack;
    ProfileIndex profile;
    bool is_unwound_apart = false;  // Its thread's callers are in kUnwoundProfile.

    [[nodiscard]] static constexpr SampleKey of(TallyKey key) {
        return {StackIndex{key.id & (kApartBit - 1)},
                static_cast<ProfileIndex>(key.id >> kProfileShift), (key.id & kApartBit) != 0};
    }

    [[nodiscard]] constexpr TallyKey tally_key() const {
        return {TallyKind::stack, std::uint32_t{number(profile)} << kProfileShift |
                                      (is_unwound_apart ? kApartBit : 0) | number(stack)};
    }

    static constexpr unsigned kProfileShift = 24;
    static constexpr std::uint32_t kApartBit = 1U << (kProfileShift - 1);
    static_assert(kLimits[Limit::stacks].size < kApartBit);
};

// Moves the samples of each stack to the one that `heir_of` gives for it.
void pass_samples_to_heirs(Tallies& tallies, const auto& heir_of) {
    enum class Id : std::uint32_t {};
    tallies.rekey<Id>(TallyKind::stack, [&heir_of](Id id) {
        SampleKey key = SampleKey::of({TallyKind::stack, number(id)});
        key.stack = heir_of(key.stack);
        return Id{key.tally_key().id};
    });
}

}  // namespace ringside
