/* The instructions are assembled into this very program, and searched in its file. They never run. */
#include "recorder/finisher/binary/access.h"
#include "test/recorder/unit.h"

#include <link.h>
#include <sys/stat.h>

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, THREAD = JOURNAL_REGISTER_THREAD };
enum { READ = ACCESS_READ, WRITE = ACCESS_WRITE, BOTH = READ | WRITE, ATOMIC = BOTH | ACCESS_ATOMIC };

static struct access_finder *finder;
static uint64_t bias;

/* What a register holds at the interruption. */
static uint64_t value(unsigned number)
{
    return (number + UINT64_C(1)) << 20;
}

static struct access access_at(const char *interrupted)
{
    uint64_t registers[JOURNAL_REGISTER_COUNT];
    for (unsigned i = 0; i < JOURNAL_REGISTER_COUNT; i++)
        registers[i] = value(i);
    registers[JOURNAL_REGISTER_PC] = (uintptr_t)interrupted;
    return access_find(finder, registers, bias);
}

/* Makes a function of the two pieces of code, with the interruption between them. */
#define ASSERT_ACCESS_BETWEEN(before, after, kind_, width_, address_)                                               \
    do {                                                                                                            \
        const char *interrupted;                                                                                    \
        __asm__(".pushsection .text.cases, \"ax\"; .type case%=, @function; case%=: " before "; 9: " after "; ret;" \
                ".size case%=, . - case%=; .popsection; lea 9b(%%rip), %0"                                          \
                : "=r"(interrupted));                                                                               \
        struct access access = access_at(interrupted);                                                              \
        assert_int_equal(access.kind, kind_);                                                                       \
        assert_int_equal(access.width, width_);                                                                     \
        assert_int_equal(access.address, address_);                                                                 \
    } while (0)
#define ASSERT_ACCESS(before, kind, width, address) ASSERT_ACCESS_BETWEEN(before, "nop", kind, width, address)
#define ASSERT_ACCESS_UNKNOWN(before) ASSERT_ACCESS(before, ACCESS_UNKNOWN, 0, 0)
#define ASSERT_ACCESS_NONE(before) ASSERT_ACCESS(before, ACCESS_NONE, 0, 0)

TEST(integer_instructions_read_write_or_update)
{
    ASSERT_ACCESS("mov 16(%%rbx,%%r8,4), %%eax", READ, 4, value(RBX) + 4 * value(R8) + 16);
    ASSERT_ACCESS("mov %%ax, -2(%%rdi)", WRITE, 2, value(RDI) - 2);
    ASSERT_ACCESS("movzbl (,%%rsi,8), %%eax", READ, 1, 8 * value(RSI));
    ASSERT_ACCESS("addq $1, (%%rdi)", BOTH, 8, value(RDI));
    ASSERT_ACCESS("cmp %%rax, (%%rax)", READ, 8, value(RAX));
    ASSERT_ACCESS("test %%eax, (%%rdi)", READ, 4, value(RDI));
    ASSERT_ACCESS("sete (%%rdi)", WRITE, 1, value(RDI));
    ASSERT_ACCESS("lock addq $1, (%%rdi)", ATOMIC, 8, value(RDI));
    ASSERT_ACCESS("lock cmpxchg %%rcx, (%%rdi)", ATOMIC, 8, value(RDI));
    ASSERT_ACCESS("xchg %%eax, (%%rdi)", ATOMIC, 4, value(RDI));
}

TEST(floating_point_and_vector_instructions)
{
    ASSERT_ACCESS("movups %%xmm0, (%%rdi)", WRITE, 16, value(RDI));
    ASSERT_ACCESS("movsd %%xmm0, (%%rax)", WRITE, 8, value(RAX));
    ASSERT_ACCESS("movsd (%%rsi), %%xmm0", READ, 8, value(RSI));
    ASSERT_ACCESS("movhpd %%xmm0, (%%rdi)", WRITE, 8, value(RDI));
    ASSERT_ACCESS("comisd (%%rdi), %%xmm0", READ, 8, value(RDI));
    ASSERT_ACCESS("cvtss2sd (%%rdi), %%xmm0", READ, 4, value(RDI));
    ASSERT_ACCESS("pminsd (%%rdi), %%xmm0", READ, 16, value(RDI));
    ASSERT_ACCESS("vmovupd %%ymm0, 32(%%rdi)", WRITE, 32, value(RDI) + 32);
    ASSERT_ACCESS("vfmadd231sd (%%rdi), %%xmm1, %%xmm0", READ, 8, value(RDI));
    ASSERT_ACCESS("vextractf128 $1, %%ymm0, (%%rdi)", WRITE, 16, value(RDI));
    ASSERT_ACCESS("vmovupd %%zmm0, 128(%%rdi)", WRITE, 64, value(RDI) + 128);
    ASSERT_ACCESS("fstpl (%%rdi)", WRITE, 8, value(RDI));
    ASSERT_ACCESS("fldl (%%rdi)", READ, 8, value(RDI));
}

TEST(addresses_relative_to_the_code_the_thread_and_the_stack)
{
    ASSERT_ACCESS("mov bias(%%rip), %%rax", READ, 8, (uintptr_t)&bias);
    ASSERT_ACCESS("movl $1, bias+4(%%rip)", WRITE, 4, (uintptr_t)&bias + 4);
    ASSERT_ACCESS("incq %%fs:-16", BOTH, 8, value(THREAD) - 16);
    ASSERT_ACCESS("push %%rbx", WRITE, 8, value(RSP));
    ASSERT_ACCESS("pop %%rbx", READ, 8, value(RSP) - 8);
}

TEST(constant_steps_are_taken_back)
{
    ASSERT_ACCESS("mov (%%rdi), %%rax; add $8, %%rdi", READ, 8, value(RDI) - 8);
    ASSERT_ACCESS("mov (%%rdi), %%rax; add $-128, %%rdi", READ, 8, value(RDI) + 128);
    ASSERT_ACCESS("mov (%%rdi), %%rax; sub $-128, %%rdi", READ, 8, value(RDI) - 128);
    ASSERT_ACCESS("mov (%%rdi,%%rcx,8), %%rax; dec %%rcx", READ, 8, value(RDI) + 8 * (value(RCX) + 1));
    ASSERT_ACCESS("mov (%%rdi), %%rax; lea 24(%%rdi), %%rdi", READ, 8, value(RDI) - 24);
}

TEST(a_load_that_is_stored_back_is_an_update)
{
    ASSERT_ACCESS_BETWEEN("mov (%%rbx), %%rax", "add $1, %%rax; mov %%rax, (%%rbx)", BOTH, 8, value(RBX));
    ASSERT_ACCESS_BETWEEN("addsd (%%rdi), %%xmm0", "add $8, %%rdi; movsd %%xmm0, -8(%%rdi)", BOTH, 8, value(RDI));
    ASSERT_ACCESS_BETWEEN("mov (%%rdi,%%rcx,4), %%eax; inc %%rcx", "mov %%eax, -4(%%rdi,%%rcx,4)", BOTH, 4,
                          value(RDI) + 4 * (value(RCX) - 1));
    ASSERT_ACCESS_BETWEEN("mov bias(%%rip), %%rax", "inc %%rax; mov %%rax, bias(%%rip)", BOTH, 8, (uintptr_t)&bias);
}

TEST(a_store_elsewhere_or_not_certain_leaves_it_a_load)
{
    ASSERT_ACCESS_BETWEEN("mov (%%rbx), %%rax", "mov %%rax, 8(%%rbx)", READ, 8, value(RBX));
    ASSERT_ACCESS_BETWEEN("mov (%%rbx), %%rax", "mov %%rax, (%%rdi)", READ, 8, value(RBX));
    ASSERT_ACCESS_BETWEEN("mov (%%rbx), %%rax", "mov %%rax, %%fs:(%%rbx)", READ, 8, value(RBX));
    ASSERT_ACCESS_BETWEEN("mov (%%rbx), %%rax", "mov %%al, (%%rbx)", READ, 8, value(RBX));
    ASSERT_ACCESS_BETWEEN("mov (%%rbx), %%rax", "add $8, %%rbx; mov %%rax, (%%rbx)", READ, 8, value(RBX));
    ASSERT_ACCESS_BETWEEN("mov (%%rbx), %%rax", "mov %%rsi, %%rbx; mov %%rax, (%%rbx)", READ, 8, value(RBX));
    ASSERT_ACCESS_BETWEEN("mov (%%rdi), %%rax", "call *%%rcx; mov %%rax, (%%rdi)", READ, 8, value(RDI));
    ASSERT_ACCESS_BETWEEN("mov (%%rbx), %%rax", "test %%rax, %%rax; je 1f; mov %%rcx, (%%rbx); 1:", READ, 8,
                          value(RBX));
}

TEST(an_address_that_the_block_has_made_is_computed_again)
{
    ASSERT_ACCESS("mov %%rbx, %%rdx; shr $4, %%rdx; and $0x7fffff, %%edx; mov (%%rdi,%%rdx,8), %%rdx", READ, 8,
                  value(RDI) + value(RBX) / 16 * 8);
    ASSERT_ACCESS("lea bias(%%rip), %%rax; add $4, %%rax; mov (%%rax), %%eax", READ, 4, (uintptr_t)&bias + 4);
    ASSERT_ACCESS("lea 1(%%rsi,%%rcx,2), %%rax; inc %%rsi; mov (%%rax), %%rax", READ, 8, value(RSI) + 2 * value(RCX));
    ASSERT_ACCESS("imul $-3, %%ecx, %%eax; cltq; mov (%%r8,%%rax), %%rax", READ, 8, value(R8) - 3 * value(RCX));
    ASSERT_ACCESS("mov %%ecx, %%eax; sub %%esi, %%eax; mov (%%rax), %%rax", READ, 8,
                  (uint32_t)(value(RCX) - value(RSI)));
    ASSERT_ACCESS("mov %%rcx, %%rax; and $-16, %%rax; xor %%rsi, %%rax; shl $1, %%rax; mov (%%rax), %%rax", READ, 8,
                  2 * (value(RCX) ^ value(RSI)));
    ASSERT_ACCESS_UNKNOWN("movslq (%%rsi), %%rdx; mov (%%rdi,%%rdx,8), %%rdx");
    ASSERT_ACCESS_UNKNOWN("mov %%rbx, %%rax; add (%%rsi), %%rax; mov (%%rax), %%rax");
    ASSERT_ACCESS_UNKNOWN("mov %%rbx, %%rax; xor %%ebx, %%ebx; mov (%%rax), %%rax");
    ASSERT_ACCESS_UNKNOWN("mov %%rbx, %%rax; mov %%cl, %%al; mov (%%rax), %%rax");
    ASSERT_ACCESS_UNKNOWN("mov %%rbx, %%rax; cmovne %%rcx, %%rax; mov (%%rax), %%rax");
    ASSERT_ACCESS_UNKNOWN("mov %%rbx, %%rax; shl %%cl, %%rax; mov (%%rax), %%rax");
    ASSERT_ACCESS_UNKNOWN("mov %%rbx, %%rax; call *%%rcx; mov (%%rax), %%rax");
    ASSERT_ACCESS_BETWEEN("mov %%rbx, %%rax; 1: mov (%%rax), %%rax", "jne 1b", ACCESS_UNKNOWN, 0, 0);
}

TEST(an_overwritten_register_makes_it_unknown)
{
    ASSERT_ACCESS_UNKNOWN("mov (%%rax), %%rax");
    ASSERT_ACCESS_UNKNOWN("mov (%%rdi,%%r8), %%r8d");
    ASSERT_ACCESS_UNKNOWN("mov (%%rdi), %%rax; add %%rsi, %%rdi");
    ASSERT_ACCESS_UNKNOWN("mov (%%rdi), %%rax; add $8, %%edi");
    ASSERT_ACCESS_UNKNOWN("mov (%%rbx), %%rax; mov $1, %%bh");
    ASSERT_ACCESS_UNKNOWN("mov (%%rdx), %%rcx; cqo");
    ASSERT_ACCESS_UNKNOWN("mov (%%rdi), %%rax; xchg %%rdi, %%rsi");
    ASSERT_ACCESS_UNKNOWN("mov (%%rax), %%rcx; xchg %%rax, %%rsi");
    ASSERT_ACCESS_UNKNOWN("mov (%%rdi), %%rax; imul %%rsi, %%rdi");
    ASSERT_ACCESS_UNKNOWN("mov (%%rdi), %%rax; vmovq %%xmm0, %%rdi");
    ASSERT_ACCESS_UNKNOWN("mulq (%%rdx)");
    ASSERT_ACCESS_UNKNOWN("lock cmpxchg %%rcx, (%%rax)");
    ASSERT_ACCESS_UNKNOWN("lock xadd %%rdi, (%%rdi)");
}

TEST(what_has_no_single_address_is_unknown)
{
    ASSERT_ACCESS_UNKNOWN("vgatherdpd %%ymm2, (%%rdi,%%xmm1,8), %%ymm0");
    ASSERT_ACCESS_UNKNOWN("vmaskmovpd %%ymm0, %%ymm1, (%%rdi)");
    ASSERT_ACCESS_UNKNOWN("vmovupd %%zmm0, (%%rdi)%{%%k1%}");
    ASSERT_ACCESS_UNKNOWN("prefetcht0 (%%rdi)");
    ASSERT_ACCESS_UNKNOWN("bts %%rax, (%%rdi)");
    ASSERT_ACCESS_UNKNOWN("mov (%%edi), %%eax");
    ASSERT_ACCESS_UNKNOWN("pushq (%%rdi)");
    ASSERT_ACCESS_UNKNOWN("movsq");
    ASSERT_ACCESS_UNKNOWN("rep stosb");
    ASSERT_ACCESS_UNKNOWN("mov (%%rbx), %%rax; call *%%rax");
    ASSERT_ACCESS_UNKNOWN("mov (%%rbx), %%rax; syscall");
    ASSERT_ACCESS_UNKNOWN("mov (%%rbx), %%rax; .byte 0x06");
}

TEST(a_repeated_instruction_is_interrupted_midway)
{
    ASSERT_ACCESS_BETWEEN("nop", "rep stosq", WRITE, 8, value(RDI));
    ASSERT_ACCESS_BETWEEN("nop", "rep movsb", WRITE, 1, value(RDI));
}

TEST(some_operands_only_look_like_accesses)
{
    ASSERT_ACCESS_NONE("lea 8(%%rdi), %%rax; nopw 0(%%rax,%%rax)");
    ASSERT_ACCESS_NONE("mov (%%rdi), %%rax; mulsd %%xmm0, %%xmm1; addsd %%xmm0, %%xmm1");
}

TEST(only_a_certain_way_is_followed)
{
    ASSERT_ACCESS_UNKNOWN("");
    ASSERT_ACCESS("cmpq $0, (%%rdi); je 1f; ret; 1:", READ, 8, value(RDI));
    ASSERT_ACCESS_BETWEEN("mov (%%rsi), %%rax", "addq $1, (%%rdi); jne 9b", ACCESS_UNKNOWN, 0, 0);
    ASSERT_ACCESS_BETWEEN("nop; nop", "inc %%rax; dec %%rcx; jne 9b", ACCESS_NONE, 0, 0);
    ASSERT_ACCESS_BETWEEN("cmpq $0, (%%rdi); je 1f", "nop; 1: jmp *%%rax", ACCESS_UNKNOWN, 0, 0);
}

static int bias_note(struct dl_phdr_info *module, size_t size G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    bias = module->dlpi_addr;
    return 1;
}

int main(void)
{
    static const char path[] = "/proc/self/exe";
    struct stat status;
    if (stat(path, &status) != 0)
        return 1;
    g_autofree struct journal_module *record = g_malloc0(sizeof *record + sizeof path);
    record->file_size = status.st_size;
    record->modified_ns = status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
    g_strlcpy(record->path, path, sizeof path);
    finder = access_finder_new(binary_open(record, true));
    dl_iterate_phdr(bias_note, NULL);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_instructions_read_write_or_update),
        cmocka_unit_test(floating_point_and_vector_instructions),
        cmocka_unit_test(addresses_relative_to_the_code_the_thread_and_the_stack),
        cmocka_unit_test(constant_steps_are_taken_back),
        cmocka_unit_test(a_load_that_is_stored_back_is_an_update),
        cmocka_unit_test(a_store_elsewhere_or_not_certain_leaves_it_a_load),
        cmocka_unit_test(an_address_that_the_block_has_made_is_computed_again),
        cmocka_unit_test(an_overwritten_register_makes_it_unknown),
        cmocka_unit_test(what_has_no_single_address_is_unknown),
        cmocka_unit_test(a_repeated_instruction_is_interrupted_midway),
        cmocka_unit_test(some_operands_only_look_like_accesses),
        cmocka_unit_test(only_a_certain_way_is_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
