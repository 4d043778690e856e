// The readers of ELF and PE files, against binutils.
#include <gmock/gmock.h>

#include "base/system/files.h"
#include "base/text.h"
#include "sources/binaries/demangle.h"
#include "sources/binaries/elf_symbols.h"
#include "sources/binaries/name_store.h"
#include "sources/binaries/pe_symbols.h"
#include "tests/support/sandbox.h"
#include "timeline/profile/pe_images.h"

namespace ringside {
namespace {

TEST(NameStore, GivesEachNameBackInAnyOrderAndTakesLessRoom) {
    constexpr std::size_t kNames = 20'000;
    const auto name_of = [](std::size_t place) {
        return fmt::format("_ZN4game{}update{}", std::string(place % 97, 'x'), place);
    };
    NameStore store;
    std::vector<NameStore::Key> keys;
    std::size_t plain_bytes = 0;
    for (std::size_t place = 0; place < kNames; ++place) {
        keys.push_back(store.add(name_of(place)).value());
        plain_bytes += name_of(place).size();
    }
    EXPECT_LT(store.bytes(), plain_bytes / 4);
    for (std::size_t turn = 0; turn < kNames; ++turn) {
        const std::size_t place = turn * 7919 % kNames;
        ASSERT_EQ(store.at(keys[place]), name_of(place));
    }
}

class SymbolFiles : public testing::Test {
protected:
    std::string shell(const std::string& line) {
        const Outcome outcome = sandbox.run("set -e\n" + line);
        EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome.err;
        return outcome.out;
    }

    // Lines of a hexadecimal number and a word.
    std::map<std::uint64_t, std::string> listed_by(const std::string& line) {
        std::map<std::uint64_t, std::string> listed;
        const std::string text = shell(line);
        for (const std::string_view entry : split(text, '\n')) {
            const auto [address, word] = split_once(entry, ' ');
            listed[parse_number<std::uint64_t>(address, 16).value_or(0)] = word;
        }
        return listed;
    }

    UniqueFd open(const std::string& name) { return open_regular_file(sandbox.path(name)).value(); }

    SymbolTable read_elf(const std::string& name, const std::string& called) {
        return read_elf_symbols(open(name).get(), {called}).table;
    }

    Sandbox sandbox;
};

// In a shared library, the offset of code is its address.
TEST_F(SymbolFiles, EveryUnwindEntryOfALibraryIsAFunction) {
    shell("cp $(g++ -print-file-name=libstdc++.so) lib.so; objcopy -R .note.gnu.build-id lib.so");
    const auto ends =
        listed_by(R"(readelf -wNf lib.so | sed -n 's/.* FDE .*pc=\(.*\)\.\.\(.*\)/\1 \2/p')");
    const SymbolTable table = read_elf("lib.so", "/lib.so");
    int unnamed = 0;
    for (const auto& [start, end] : ends) {
        const SymbolTable::Found found = table.find(start);
        if (!found.is_symbol) {
            ASSERT_EQ(found.name, fmt::format("lib.so+{:#x}", start));
            ASSERT_LE(found.end, parse_number<std::uint64_t>(end, 16));
            ++unnamed;
        }
    }
    EXPECT_GT(unnamed, 100);
}

TEST_F(SymbolFiles, TheUnwindTableIsFoundWithNoListOfSections) {
    shell(
        "echo 'static int f(int x) { return x; } void* g = f;' | gcc -shared -fPIC -xc - -o "
        "lib.so");
    const auto symbols = listed_by("nm lib.so | grep ' f$'");
    // These zero e_shoff, and e_shnum and e_shstrndx.
    shell("for at in 40 60; do dd if=/dev/zero of=lib.so bs=1 seek=$at count=4 conv=notrunc; done");
    const std::uint64_t address = symbols.begin()->first;
    EXPECT_EQ(read_elf("lib.so", "/lib.so").find(address + 1).name,
              fmt::format("lib.so+{:#x}", address));
}

TEST_F(SymbolFiles, PltStubsAreNamedAsObjdumpNamesThem) {
    sandbox.write("calls.c", "int one(void); int two(void); int f(void) { return one() + two(); }");
    const bool is_x86 = shell("uname -m") == "x86_64\n";
    for (const std::string_view options :
         split(is_x86 ? "-O -Wl,-z,ibtplt -m32 -Wl,-z,now" : "-O", ' ')) {
        shell(fmt::format("gcc -shared -nostdlib -fPIC {} calls.c -o lib.so", options));
        const auto stubs =
            listed_by(R"(objdump -d lib.so | sed -n 's/^\(.*\) <\(.*@plt\)>:$/\1 \2/p')");
        const SymbolTable table = read_elf("lib.so", "/lib.so");
        EXPECT_EQ(stubs.size(), 2U) << options;
        for (const auto& [address, name] : stubs) {
            EXPECT_EQ(table.find(address + 4).name, name) << options;
        }
    }
}

TEST_F(SymbolFiles, AJumpInTheVdsoLendsItsNameToItsTarget) {
    sandbox.write("vdso.c", R"(
        __attribute__((noinline)) static int common(volatile int* p) { return p[0] * p[1]; }
        int __vdso_clock_gettime(volatile int* p) { return common(p); }
        int clock_gettime(volatile int* p) __attribute__((weak, alias("__vdso_clock_gettime")));)");
    shell("gcc -O2 -shared -nostdlib -fPIC vdso.c -o whole.so; strip whole.so -o vdso.so");
    const std::uint64_t common = listed_by("nm whole.so | grep ' common'").begin()->first;
    EXPECT_EQ(read_elf("vdso.so", "[vdso]").find(common).name, "__vdso_clock_gettime");
    EXPECT_EQ(read_elf("vdso.so", "/lib.so").find(common).name,
              fmt::format("lib.so+{:#x}", common));
}

TEST_F(SymbolFiles, AFunctionInAssemblyLanguageNeedsNoSize) {
    sandbox.write("lib.s", R"(
        sized: nop; label: nop; nop; .type sized, %function; .size sized, . - sized
        bare: nop; nop
        .cfi_startproc; nop; .cfi_endproc
    )");
    shell("gcc -shared -nostdlib lib.s -o lib.so");
    const SymbolTable table = read_elf("lib.so", "/lib.so");
    EXPECT_EQ(table.find(listed_by("nm lib.so | grep label").begin()->first).name, "sized");
    const SymbolTable::Found bare =
        table.find(listed_by("nm lib.so | grep bare").begin()->first + 1);
    EXPECT_EQ(bare.name, "bare");
    EXPECT_EQ(table.find(bare.end).name, fmt::format("lib.so+{:#x}", bare.end));
}

TEST_F(SymbolFiles, ChainedPartsOfAWindowsFunctionAreOne) {
    sandbox.write("split.s", R"(
        whole: .fill 16, 1, 0x90
        other: .fill 16, 1, 0x90
        cold: .fill 16, 1, 0x90
        end:
        .section .xdata, "dr"
        plain: .byte 1, 0, 0, 0
        chained: .byte 0x21, 0, 1, 0, 0, 0, 0, 0; .rva whole, other, plain
        .section .pdata, "dr"
        .rva whole, other, plain, other, cold, plain, cold, end, chained
    )");
    shell(
        "x86_64-w64-mingw32-as split.s -o split.o; "
        "x86_64-w64-mingw32-ld -s -e 0 --image-base 0x400000 split.o -o game.exe");
    const SymbolTable table = read_pe_symbols(open("game.exe").get(), "game.exe");
    EXPECT_EQ(table.find(kImageOffset + 0x1015).name, "game.exe+0x401010");
    EXPECT_EQ(table.find(kImageOffset + 0x1025).name, "game.exe+0x401000");
    EXPECT_EQ(table.find(0x425).name, "game.exe+0x401000");
}

TEST(Demangling, CppKeepsItsParametersAndOtherNamesStay) {
    EXPECT_EQ(demangle("_ZN4game4tickEi"), "game::tick(int)");
    EXPECT_EQ(demangle("_ZN4game4tickEi@plt"), "game::tick(int)@plt");
    EXPECT_EQ(demangle("_ZN4game5stateE"), "game::state");
    EXPECT_EQ(demangle("_ZN4game4tick17h5f3a9c0e71b2d846E.llvm.1234"), "game::tick");
    for (const char* name : {"_Render", "_RNv", "_Z", "f", "py::main:/app.py"}) {
        EXPECT_EQ(demangle(name), name);
    }
}

}  // namespace
}  // namespace ringside
