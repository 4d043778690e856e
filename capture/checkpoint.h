// What a recording that starts in mid-run must be told first.
#pragma once

#include "capture/recording/notes.h"

namespace ringside {

struct Model;

// All that `model` knows which no record after `start` would tell again.
[[nodiscard]] Notes checkpoint_of(const Model& model, Timestamp start);

// The same without mappings and symbols, which are most of it.
[[nodiscard]] Notes checkpoint_without_code(const Model& model, Timestamp start);

}  // namespace ringside
