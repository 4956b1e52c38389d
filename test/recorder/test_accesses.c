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
#define CHECK_BETWEEN(before, after, kind_, width_, address_)                                                       \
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
#define CHECK(before, kind, width, address) CHECK_BETWEEN(before, "nop", kind, width, address)
#define CHECK_UNKNOWN(before) CHECK(before, ACCESS_UNKNOWN, 0, 0)
#define CHECK_NONE(before) CHECK(before, ACCESS_NONE, 0, 0)

TEST(integer_instructions_read_write_or_update)
{
    CHECK("mov 16(%%rbx,%%r8,4), %%eax", READ, 4, value(RBX) + 4 * value(R8) + 16);
    CHECK("mov %%ax, -2(%%rdi)", WRITE, 2, value(RDI) - 2);
    CHECK("movzbl (,%%rsi,8), %%eax", READ, 1, 8 * value(RSI));
    CHECK("addq $1, (%%rdi)", BOTH, 8, value(RDI));
    CHECK("cmp %%rax, (%%rax)", READ, 8, value(RAX));
    CHECK("test %%eax, (%%rdi)", READ, 4, value(RDI));
    CHECK("sete (%%rdi)", WRITE, 1, value(RDI));
    CHECK("lock addq $1, (%%rdi)", ATOMIC, 8, value(RDI));
    CHECK("lock cmpxchg %%rcx, (%%rdi)", ATOMIC, 8, value(RDI));
    CHECK("xchg %%eax, (%%rdi)", ATOMIC, 4, value(RDI));
}

TEST(floating_point_and_vector_instructions)
{
    CHECK("movups %%xmm0, (%%rdi)", WRITE, 16, value(RDI));
    CHECK("movsd %%xmm0, (%%rax)", WRITE, 8, value(RAX));
    CHECK("movsd (%%rsi), %%xmm0", READ, 8, value(RSI));
    CHECK("movhpd %%xmm0, (%%rdi)", WRITE, 8, value(RDI));
    CHECK("comisd (%%rdi), %%xmm0", READ, 8, value(RDI));
    CHECK("cvtss2sd (%%rdi), %%xmm0", READ, 4, value(RDI));
    CHECK("pminsd (%%rdi), %%xmm0", READ, 16, value(RDI));
    CHECK("vmovupd %%ymm0, 32(%%rdi)", WRITE, 32, value(RDI) + 32);
    CHECK("vfmadd231sd (%%rdi), %%xmm1, %%xmm0", READ, 8, value(RDI));
    CHECK("vextractf128 $1, %%ymm0, (%%rdi)", WRITE, 16, value(RDI));
    CHECK("vmovupd %%zmm0, 128(%%rdi)", WRITE, 64, value(RDI) + 128);
    CHECK("fstpl (%%rdi)", WRITE, 8, value(RDI));
    CHECK("fldl (%%rdi)", READ, 8, value(RDI));
}

TEST(addresses_relative_to_the_code_the_thread_and_the_stack)
{
    CHECK("mov bias(%%rip), %%rax", READ, 8, (uintptr_t)&bias);
    CHECK("movl $1, bias+4(%%rip)", WRITE, 4, (uintptr_t)&bias + 4);
    CHECK("incq %%fs:-16", BOTH, 8, value(THREAD) - 16);
    CHECK("push %%rbx", WRITE, 8, value(RSP));
    CHECK("pop %%rbx", READ, 8, value(RSP) - 8);
}

TEST(constant_steps_are_taken_back)
{
    CHECK("mov (%%rdi), %%rax; add $8, %%rdi", READ, 8, value(RDI) - 8);
    CHECK("mov (%%rdi), %%rax; add $-128, %%rdi", READ, 8, value(RDI) + 128);
    CHECK("mov (%%rdi), %%rax; sub $-128, %%rdi", READ, 8, value(RDI) - 128);
    CHECK("mov (%%rdi,%%rcx,8), %%rax; dec %%rcx", READ, 8, value(RDI) + 8 * (value(RCX) + 1));
    CHECK("mov (%%rdi), %%rax; lea 24(%%rdi), %%rdi", READ, 8, value(RDI) - 24);
}

TEST(a_load_that_is_stored_back_is_an_update)
{
    CHECK_BETWEEN("mov (%%rbx), %%rax", "add $1, %%rax; mov %%rax, (%%rbx)", BOTH, 8, value(RBX));
    CHECK_BETWEEN("addsd (%%rdi), %%xmm0", "add $8, %%rdi; movsd %%xmm0, -8(%%rdi)", BOTH, 8, value(RDI));
    CHECK_BETWEEN("mov (%%rdi,%%rcx,4), %%eax; inc %%rcx", "mov %%eax, -4(%%rdi,%%rcx,4)", BOTH, 4,
                  value(RDI) + 4 * (value(RCX) - 1));
    CHECK_BETWEEN("mov bias(%%rip), %%rax", "inc %%rax; mov %%rax, bias(%%rip)", BOTH, 8, (uintptr_t)&bias);
}

TEST(a_store_elsewhere_or_not_certain_leaves_it_a_load)
{
    CHECK_BETWEEN("mov (%%rbx), %%rax", "mov %%rax, 8(%%rbx)", READ, 8, value(RBX));
    CHECK_BETWEEN("mov (%%rbx), %%rax", "mov %%rax, (%%rdi)", READ, 8, value(RBX));
    CHECK_BETWEEN("mov (%%rbx), %%rax", "mov %%rax, %%fs:(%%rbx)", READ, 8, value(RBX));
    CHECK_BETWEEN("mov (%%rbx), %%rax", "mov %%al, (%%rbx)", READ, 8, value(RBX));
    CHECK_BETWEEN("mov (%%rbx), %%rax", "add $8, %%rbx; mov %%rax, (%%rbx)", READ, 8, value(RBX));
    CHECK_BETWEEN("mov (%%rbx), %%rax", "mov %%rsi, %%rbx; mov %%rax, (%%rbx)", READ, 8, value(RBX));
    CHECK_BETWEEN("mov (%%rdi), %%rax", "call *%%rcx; mov %%rax, (%%rdi)", READ, 8, value(RDI));
    CHECK_BETWEEN("mov (%%rbx), %%rax", "test %%rax, %%rax; je 1f; mov %%rcx, (%%rbx); 1:", READ, 8, value(RBX));
}

TEST(an_address_that_the_block_has_made_is_computed_again)
{
    CHECK("mov %%rbx, %%rdx; shr $4, %%rdx; and $0x7fffff, %%edx; mov (%%rdi,%%rdx,8), %%rdx", READ, 8,
          value(RDI) + value(RBX) / 16 * 8);
    CHECK("lea bias(%%rip), %%rax; add $4, %%rax; mov (%%rax), %%eax", READ, 4, (uintptr_t)&bias + 4);
    CHECK("lea 1(%%rsi,%%rcx,2), %%rax; inc %%rsi; mov (%%rax), %%rax", READ, 8, value(RSI) + 2 * value(RCX));
    CHECK("imul $-3, %%ecx, %%eax; cltq; mov (%%r8,%%rax), %%rax", READ, 8, value(R8) - 3 * value(RCX));
    CHECK("mov %%ecx, %%eax; sub %%esi, %%eax; mov (%%rax), %%rax", READ, 8, (uint32_t)(value(RCX) - value(RSI)));
    CHECK("mov %%rcx, %%rax; and $-16, %%rax; xor %%rsi, %%rax; shl $1, %%rax; mov (%%rax), %%rax", READ, 8,
          2 * (value(RCX) ^ value(RSI)));
    CHECK_UNKNOWN("movslq (%%rsi), %%rdx; mov (%%rdi,%%rdx,8), %%rdx");
    CHECK_UNKNOWN("mov %%rbx, %%rax; add (%%rsi), %%rax; mov (%%rax), %%rax");
    CHECK_UNKNOWN("mov %%rbx, %%rax; xor %%ebx, %%ebx; mov (%%rax), %%rax");
    CHECK_UNKNOWN("mov %%rbx, %%rax; mov %%cl, %%al; mov (%%rax), %%rax");
    CHECK_UNKNOWN("mov %%rbx, %%rax; cmovne %%rcx, %%rax; mov (%%rax), %%rax");
    CHECK_UNKNOWN("mov %%rbx, %%rax; shl %%cl, %%rax; mov (%%rax), %%rax");
    CHECK_UNKNOWN("mov %%rbx, %%rax; call *%%rcx; mov (%%rax), %%rax");
    CHECK_BETWEEN("mov %%rbx, %%rax; 1: mov (%%rax), %%rax", "jne 1b", ACCESS_UNKNOWN, 0, 0);
}

TEST(an_overwritten_register_makes_it_unknown)
{
    CHECK_UNKNOWN("mov (%%rax), %%rax");
    CHECK_UNKNOWN("mov (%%rdi,%%r8), %%r8d");
    CHECK_UNKNOWN("mov (%%rdi), %%rax; add %%rsi, %%rdi");
    CHECK_UNKNOWN("mov (%%rdi), %%rax; add $8, %%edi");
    CHECK_UNKNOWN("mov (%%rbx), %%rax; mov $1, %%bh");
    CHECK_UNKNOWN("mov (%%rdx), %%rcx; cqo");
    CHECK_UNKNOWN("mov (%%rdi), %%rax; xchg %%rdi, %%rsi");
    CHECK_UNKNOWN("mov (%%rax), %%rcx; xchg %%rax, %%rsi");
    CHECK_UNKNOWN("mov (%%rdi), %%rax; imul %%rsi, %%rdi");
    CHECK_UNKNOWN("mov (%%rdi), %%rax; vmovq %%xmm0, %%rdi");
    CHECK_UNKNOWN("mulq (%%rdx)");
    CHECK_UNKNOWN("lock cmpxchg %%rcx, (%%rax)");
    CHECK_UNKNOWN("lock xadd %%rdi, (%%rdi)");
}

TEST(what_has_no_single_address_is_unknown)
{
    CHECK_UNKNOWN("vgatherdpd %%ymm2, (%%rdi,%%xmm1,8), %%ymm0");
    CHECK_UNKNOWN("vmaskmovpd %%ymm0, %%ymm1, (%%rdi)");
    CHECK_UNKNOWN("vmovupd %%zmm0, (%%rdi)%{%%k1%}");
    CHECK_UNKNOWN("prefetcht0 (%%rdi)");
    CHECK_UNKNOWN("bts %%rax, (%%rdi)");
    CHECK_UNKNOWN("mov (%%edi), %%eax");
    CHECK_UNKNOWN("pushq (%%rdi)");
    CHECK_UNKNOWN("movsq");
    CHECK_UNKNOWN("rep stosb");
    CHECK_UNKNOWN("mov (%%rbx), %%rax; call *%%rax");
    CHECK_UNKNOWN("mov (%%rbx), %%rax; syscall");
    CHECK_UNKNOWN("mov (%%rbx), %%rax; .byte 0x06");
}

TEST(a_repeated_instruction_is_interrupted_midway)
{
    CHECK_BETWEEN("nop", "rep stosq", WRITE, 8, value(RDI));
    CHECK_BETWEEN("nop", "rep movsb", WRITE, 1, value(RDI));
}

TEST(some_operands_only_look_like_accesses)
{
    CHECK_NONE("lea 8(%%rdi), %%rax; nopw 0(%%rax,%%rax)");
    CHECK_NONE("mov (%%rdi), %%rax; mulsd %%xmm0, %%xmm1; addsd %%xmm0, %%xmm1");
}

TEST(only_a_certain_way_is_followed)
{
    CHECK_UNKNOWN("");
    CHECK("cmpq $0, (%%rdi); je 1f; ret; 1:", READ, 8, value(RDI));
    CHECK_BETWEEN("mov (%%rsi), %%rax", "addq $1, (%%rdi); jne 9b", ACCESS_UNKNOWN, 0, 0);
    CHECK_BETWEEN("nop; nop", "inc %%rax; dec %%rcx; jne 9b", ACCESS_NONE, 0, 0);
    CHECK_BETWEEN("cmpq $0, (%%rdi); je 1f", "nop; 1: jmp *%%rax", ACCESS_UNKNOWN, 0, 0);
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
    finder = access_finder_new(binary_open(record));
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
