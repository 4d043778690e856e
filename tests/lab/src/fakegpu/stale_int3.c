// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * stale_int3: works around a race in QEMU's multi-threaded emulation before version 8.1.
 *
 * To switch a tracepoint, the kernel puts an int3 on the instruction, changes the rest of it, and
 * replaces the int3. If another CPU is translating that code at the last step, QEMU keeps the int3
 * in its translation. Linux 6.12 then oopses. Linux 6.1 sees that the int3 is gone and tries again,
 * silently and for ever.
 *
 * So whenever the kernel traps on an int3 that is not in memory, this writes to that byte, which
 * makes QEMU translate it afresh, and resumes there. The parameter `repairs` counts those traps.
 */
#include <linux/delay.h>
#include <linux/ftrace.h>
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

/* These rely on the ones above. */
#include <asm/text-patching.h>
#include <asm/tlbflush.h>

static atomic_t repairs;
module_param_named(repairs, repairs.counter, int, 0444);

/* Holds the CPU up after each repair, as a busy host can. For testing this module. */
static unsigned int pause_ms;
module_param(pause_ms, uint, 0644);

/* Code is read-only, so each CPU has a page of addresses through which it can write to any page. */
static DEFINE_PER_CPU(u8*, window);

static u8* stale_breakpoint(struct pt_regs* regs) {
    u8* address = (u8*)(regs->ip - INT3_INSN_SIZE);  // NOLINT(performance-no-int-to-ptr)

    return !user_mode(regs) && READ_ONCE(*address) != INT3_INSN_OPCODE ? address : NULL;
}

static void discard_translation(u8* address) {
    u8* alias = this_cpu_read(window);
    unsigned int level;
    pte_t* entry = lookup_address((unsigned long)alias, &level);

    set_pte(entry, pfn_pte(PHYS_PFN(slow_virt_to_phys(address)), PAGE_KERNEL));
    asm volatile("invlpg (%0)" : : "r"(alias) : "memory");
    /* Atomic, so that it cannot undo the kernel's next patch of the same byte. */
    asm volatile("lock orb $0, %0" : "+m"(alias[offset_in_page(address)]));
}

/* Linux 6.1 resumes in kprobe_int3_handler and tells no notifier, so this runs ahead of that. */
static void before_int3_handler(unsigned long ip, unsigned long parent_ip, struct ftrace_ops* ops,
                                struct ftrace_regs* call) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    u8* address = stale_breakpoint((void*)regs_get_kernel_argument(ftrace_get_regs(call), 0));

    if (address) {
        discard_translation(address);
        atomic_inc(&repairs);
        mdelay(pause_ms);
    }
}

/*
 * By now the next patch may have put a new int3 there, so memory cannot tell whether this one was
 * stale. Each is tried again. A stray one then ends the guest as a lockup.
 */
static int resume_instead_of_oops(struct notifier_block* block, unsigned long reason, void* data) {
    struct pt_regs* regs = ((struct die_args*)data)->regs;

    if (reason != DIE_INT3 || user_mode(regs)) {
        return NOTIFY_DONE;
    }
    regs->ip -= INT3_INSN_SIZE;
    return NOTIFY_STOP;
}

static struct ftrace_ops hook = {.func = before_int3_handler, .flags = FTRACE_OPS_FL_SAVE_REGS};
static struct notifier_block notifier = {.notifier_call = resume_instead_of_oops};

/* Nothing is undone on failure: the guest is thrown away. */
static int __init stale_int3_init(void) {
    char handler[] = "kprobe_int3_handler";
    unsigned int cpu;
    int err;

    for_each_possible_cpu(cpu) {
        per_cpu(window, cpu) = vmalloc(PAGE_SIZE);
        if (!per_cpu(window, cpu)) {
            return -ENOMEM;
        }
    }
    err = ftrace_set_filter(&hook, handler, sizeof(handler) - 1, 0);
    if (err) {
        return err;
    }
    err = register_ftrace_function(&hook);
    if (err) {
        return err;
    }
    return register_die_notifier(&notifier);
}
module_init(stale_int3_init);

MODULE_LICENSE("Dual MIT/GPL");
MODULE_DESCRIPTION("Repairs QEMU's stale translations of patched code");
