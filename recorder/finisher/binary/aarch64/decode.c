#include "recorder/finisher/binary/aarch64/decode.h"

/* The first row that matches counts. A target is a signed field, in instructions from this one. */
static const struct form {
    uint32_t mask, value;
    uint8_t flow, work;
    uint8_t target_first, target_count;
} forms[] = {
    {0xfc000000, 0x14000000, FLOW_JUMP, WORK_OTHER, 0, 26},           /* b */
    {0xfc000000, 0x94000000, FLOW_CALL, WORK_OTHER, 0, 26},           /* bl */
    {0xff000000, 0x54000000, FLOW_BRANCH, WORK_OTHER, 5, 19},         /* b.cond */
    {0xfe00001f, 0x34000000, FLOW_BRANCH, WORK_RESULT_TEST, 5, 19},   /* cbz, cbnz of w0 */
    {0x7e000000, 0x34000000, FLOW_BRANCH, WORK_OTHER, 5, 19},         /* cbz, cbnz */
    {0xfef8001f, 0x36000000, FLOW_BRANCH, WORK_RESULT_TEST, 5, 14},   /* tbz, tbnz of w0's lowest bit */
    {0x7e000000, 0x36000000, FLOW_BRANCH, WORK_OTHER, 5, 14},         /* tbz, tbnz */
    {0xfefff000, 0xd61f0000, FLOW_COMPUTED_JUMP, WORK_OTHER, 0, 0},   /* br, and its authenticating forms */
    {0xfefff000, 0xd63f0000, FLOW_CALL, WORK_OTHER, 0, 0},            /* blr, likewise */
    {0xfffff000, 0xd65f0000, FLOW_RETURN, WORK_OTHER, 0, 0},          /* ret, likewise */
    {0xffe0001f, 0xd4200000, FLOW_STOP, WORK_OTHER, 0, 0},            /* brk */
    {0xffff0000, 0x00000000, FLOW_STOP, WORK_NONE, 0, 0},             /* udf, and zeros as padding */
    {0xffffffbf, 0xd50323bf, FLOW_NEXT, WORK_EPILOGUE, 0, 0},         /* autiasp, autibsp */
    {0xfffff01f, 0xd503201f, FLOW_NEXT, WORK_NONE, 0, 0},             /* nop, bti and the other hints */
    {0xffc003e0, 0xa8c003e0, FLOW_NEXT, WORK_EPILOGUE, 0, 0},         /* ldp that raises sp */
    {0xffe00fe0, 0xf84007e0, FLOW_NEXT, WORK_EPILOGUE, 0, 0},         /* ldr that raises sp */
    {0xff8003ff, 0x910003ff, FLOW_NEXT, WORK_EPILOGUE, 0, 0},         /* add sp, sp */
    {0xffffffff, 0x7100001f, FLOW_NEXT, WORK_RESULT_TEST, 0, 0},      /* cmp w0, 0 */
    {0xff8003e0, 0x72000000, FLOW_NEXT, WORK_RESULT_TEST, 0, 0},      /* tst, ands of w0 */
    {0xff20fc07, 0x1e202000, FLOW_NEXT, WORK_FLOAT_COMPARISON, 0, 0}, /* fcmp, fcmpe */
    {0xff200c00, 0x1e200400, FLOW_NEXT, WORK_FLOAT_COMPARISON, 0, 0}, /* fccmp, fccmpe */
    {0x0c000000, 0x0c000000, FLOW_NEXT, WORK_VECTOR, 0, 0},           /* all of floating point and Neon */
    {0xff000000, 0x25000000, FLOW_NEXT, WORK_OTHER, 0, 0},            /* SVE's predicates, which steer its loops */
    {0xff20c000, 0x0420c000, FLOW_NEXT, WORK_OTHER, 0, 0},            /* SVE's counting of elements */
    {0x1e000000, 0x04000000, FLOW_NEXT, WORK_VECTOR, 0, 0},           /* the rest of SVE */
    {0, 0, FLOW_NEXT, WORK_OTHER, 0, 0},
};

/* A stub of the procedure linkage table counts as one jump: adrp x16; ldr x17; add x16; perhaps autia1716; br x17. */
static bool stub_decode(const struct image *image, uint64_t address, struct instruction *stub)
{
    uint32_t words[5];
    if (!image_read(image, address, words, sizeof words) || (words[0] & 0x9f00001f) != 0x90000010 ||
        (words[1] & 0xffc003ff) != 0xf9400211 || (words[2] & 0xffc003ff) != 0x91000210)
        return false;
    uint64_t count = words[3] == 0xd503219f ? 5 : 4;
    *stub = (struct instruction){.span = {address, count * INSTRUCTION_SIZE},
                                 .target = word_relative_address(words[0], address) + word_field(words[2], 10, 12),
                                 .through_slot = true,
                                 .flow = FLOW_JUMP};
    return words[count - 1] == 0xd61f0220;
}

static struct instruction aarch64_decode(struct machine *machine, uint64_t address)
{
    struct instruction instruction;
    if (stub_decode(machine->image, address, &instruction))
        return instruction;
    uint32_t word = word_read(machine->image, address);
    const struct form *form = forms;
    while ((word & form->mask) != form->value)
        form++;
    instruction = (struct instruction){.span = {address, INSTRUCTION_SIZE}, .flow = form->flow, .work = form->work};
    if (form->target_count)
        instruction.target =
            address + word_signed_field(word, form->target_first, form->target_count) * INSTRUCTION_SIZE;
    return instruction;
}

static void aarch64_free(struct machine *machine)
{
    g_free(machine);
}

struct machine *aarch64_machine_new(const struct image *image)
{
    struct machine machine = {image, aarch64_decode, aarch64_read_jump_table, aarch64_free};
    return g_memdup2(&machine, sizeof machine);
}
