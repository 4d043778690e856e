// ringside's own exit statuses. Beside a command, it passes on that command's.
#pragma once

namespace ringside {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitConditionMet = 3;

// As in a shell.
inline constexpr int kExitCannotRun = 126;
inline constexpr int kExitNotFound = 127;
inline constexpr int kExitSignalBase = 128;

// No status at all: the command has died of Ctrl-C, and so does ringside.
inline constexpr int kExitByInterrupt = -1;

}  // namespace ringside
