// A function of test-steps that is in a shared library.
extern "C" int library_step(int value) {
    return value + 1;
}
