# A Windows library for MinGW's assembler, for 64 bits with `--defsym WIDE=1` and else for 32.
# Its instructions are the same in both, so test-names can run either.

.macro function name, unwinds
    .p2align 4, 0xCC
    .globl \name
    .def \name; .scl 2; .type 32; .endef
\name:
    .if \unwinds
        .ifdef WIDE
            .seh_proc \name
            .seh_endprologue
        .else
            .cfi_startproc
        .endif
    .endif
    movl $1000000, %ecx
1:  subl $1, %ecx
    jnz 1b
    ret
    .if \unwinds
        .ifdef WIDE
            .seh_endproc
        .else
            .cfi_endproc
        .endif
    .endif
.endm

.macro c_function name, unwinds
    .ifdef WIDE
        function \name, \unwinds
    .else
        function _\name, \unwinds
    .endif
.endm

    .text
    c_function exported_update, 1
    c_function inner_physics_step, 1
    c_function exported_leaf, 0
    c_function inner_leaf, 0

    .section .drectve
    .ascii " -export:exported_update -export:exported_leaf"
