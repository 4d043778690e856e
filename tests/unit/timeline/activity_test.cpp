// What a thread was doing in a slow frame, from its stacks.
#include "base/text.h"
#include "tests/support/explain_story.h"

namespace ringside {
namespace {

class Doing : public Explaining {
protected:
    Doing() {
        in_every_frame = [this] { take("libc.so.6:memmove game:draw game:frame game:main"); };
    }

    // "FILE:FUNCTION", where the file can be the kernel. Each gets an address when it is first met.
    std::uint64_t address_of(std::string_view call) {
        constexpr std::uint64_t kSize = 0x1000;
        const auto [known, is_new] = addresses.try_emplace(std::string{call});
        if (!is_new) {
            return known->second;
        }
        const auto [file, function] = split_once(call, ':');
        const std::uint64_t start = addresses.size() * kSize;
        CodeId code{CodeKind::kernel};
        if (file != "kernel") {
            code = {.path = fmt::format("/opt/{}", file)};
            timeline.push(CodeMapped{Pid{kGame}, start, start + kSize, start, code});
        }
        timeline.push(Symbol{code, start, start + kSize, std::string{function}});
        return known->second = start + 0x10;
    }

    // The calls are innermost first.
    void take(std::string_view calls, const std::string& file = "") {
        const auto mode_of = [](std::string_view call) {
            return call.starts_with("kernel:") ? Mode::kernel : Mode::user;
        };
        StackUnwound stack{now, task(kGame), mode_of(calls), address_of(split(calls, ' ').front())};
        stack.file = file;
        for (std::optional<Mode> mode; const std::string_view call : split(calls, ' ')) {
            if (std::exchange(mode, mode_of(call)) != mode_of(call)) {
                stack.chain.push_back(
                    entry_for(mode == Mode::kernel ? ChainMark::kernel : ChainMark::user));
            }
            stack.chain.push_back(address_of(call));
        }
        stack.chain.push_back(0);
        timeline.push(stack);
    }

    // A stack for each 4 ms, as in a normal frame.
    void run_in(int count, const std::string& calls, const std::string& file = "") {
        for (int turn = 0; turn < count; ++turn) {
            wait(4ms);
            take(calls + " game:frame game:main", file);
        }
    }

    std::map<std::string, std::uint64_t> addresses;
};

TEST_F(Doing, WorkThatIsSpreadOverHelpersGoesByTheirCaller) {
    const StutterSummary stutter = explain([this] {
        for (const std::string helper : {"mark", "sweep", "compact", "finalise"}) {
            run_in(2, "game:" + helper + " game:collect");
        }
    });
    EXPECT_EQ(stutter.sentence, "42 ms: game ran for 36 ms, mostly in collect");
    ASSERT_EQ(stutter.activity.hot.size(), 4U);
    EXPECT_NEAR(stutter.activity.hot[0].share, 0.25, 1e-6) << "weights are whole nanoseconds";
}

TEST_F(Doing, AStrippedHelperGoesByTheExportedFunctionThatCallsIt) {
    const StutterSummary stutter =
        explain([this] { run_in(8, "game:game+0x40 game:game+0x40 game:match_keys"); });
    EXPECT_EQ(stutter.sentence, "42 ms: game ran for 36 ms, mostly in match_keys");
}

TEST_F(Doing, ANamedFunctionIsBlamedThoughNormalFramesRunItToo) {
    const StutterSummary stutter = explain([this] { run_in(8, "game:draw game:redraw_all"); });
    EXPECT_EQ(stutter.activity.function, "draw");
}

TEST_F(Doing, APythonFunctionGoesByItsNameAndFile) {
    const StutterSummary stutter = explain([this] { run_in(8, "jit:py::Trainer.step:/a/t.py"); });
    EXPECT_EQ(stutter.sentence, "42 ms: game ran for 36 ms, mostly in Trainer.step of t.py");
}

TEST_F(Doing, ACopyGoesByItsCaller) {
    const StutterSummary stutter =
        explain([this] { run_in(8, "libc.so.6:__memmove_avx game:grow_pool game:spawn"); });
    EXPECT_EQ(stutter.activity.function, "grow_pool");
    EXPECT_THAT(stutter.activity.stack,
                testing::ElementsAre("__memmove_avx", "grow_pool", "spawn", "frame", "main"));
}

TEST_F(Doing, WhatEveryFrameDoesIsTakenOff) {
    in_every_frame = [this] { run_in(9, "game:physics"); };
    present();
    normal_frames(40);
    run_in(7, "game:autosave");
    sleep_on_timer(kGameCpu, 24ms);
    normal_frames(40);
    const StutterSummary stutter = only_stream().stutters.at(0);
    EXPECT_EQ(stutter.activity.function, "autosave");
}

TEST_F(Doing, WithNoSymbolsTheLibrariesSharesAreGiven) {
    const StutterSummary stutter = explain([this] {
        run_in(6, "libc.so.6:memset game:game+0x40 game:game+0x80");
        run_in(2, "libgallium-25.0.so:libgallium-25.0.so+0x10 game:game+0x80");
    });
    EXPECT_EQ(stutter.sentence,
              "42 ms: game ran for 36 ms, mostly in game+0x40 (75% in game, 25% in the graphics "
              "driver)");
    EXPECT_EQ(stutter.activity.hot.at(1).name, "libgallium-25.0.so");
}

TEST_F(Doing, ACompilerThatADriverCallsIsCompilingShaders) {
    const StutterSummary stutter = explain([this] {
        run_in(8, "libLLVM.so.19:optimise radeonsi_dri.so:radeonsi_dri.so+0x10 game:draw_water");
    });
    EXPECT_EQ(stutter.reason, Reason::shader_compile);
    EXPECT_EQ(stutter.sentence,
              "42 ms: game ran for 36 ms, mostly compiling shaders, in draw_water");
}

TEST_F(Doing, OneThatTheProgramCallsIsNot) {
    const StutterSummary stutter =
        explain([this] { run_in(8, "libLLVM.so.19:optimise game:run_script"); });
    EXPECT_EQ(stutter.reason, Reason::none);
    EXPECT_EQ(stutter.activity.function, "run_script");
}

TEST_F(Doing, FaultingInNewMemory) {
    const StutterSummary stutter = explain([this] {
        run_in(8, "kernel:clear_page kernel:asm_exc_page_fault libc.so.6:memset game:load_map");
    });
    EXPECT_EQ(stutter.sentence,
              "42 ms: game ran for 36 ms, mostly faulting in new memory, in load_map");
}

TEST_F(Doing, WritingNamesTheFileThatMostStacksAgreeOn) {
    const StutterSummary stutter = explain([this] {
        const std::string calls =
            "kernel:asm_exc_page_fault kernel:ext4_file_write_iter libc.so.6:write game:save";
        run_in(7, calls, "/saves/slot 1.bin");
        run_in(1, calls, "/opt/next.pak");
    });
    EXPECT_EQ(stutter.activity.file, "/saves/slot 1.bin");
    EXPECT_EQ(stutter.sentence, "42 ms: game ran for 36 ms, mostly writing slot 1.bin, in save");
}

TEST_F(Doing, AnArgumentThatOnlyLooksLikeADescriptorNamesNoFile) {
    const StutterSummary stutter = explain(
        [this] { run_in(8, "kernel:do_kill libc.so.6:kill game:tell_all", "/opt/level.pak"); });
    EXPECT_EQ(stutter.activity.file, std::nullopt);
}

}  // namespace
}  // namespace ringside
