#include <gmock/gmock.h>

#include <cstdlib>

int main(int count, char** arguments) {
    // Property tests try the same cases every time, unless RC_PARAMS asks for others.
    setenv("RC_PARAMS", "seed=20261225 max_success=200", 0);  // NOLINT(concurrency-mt-unsafe)
    testing::InitGoogleMock(&count, arguments);
    return RUN_ALL_TESTS();
}
