/* The parts of the loop finder that need no compiler. test/e2e/test_loop_finder.py has those that do. */
#include "recorder/finisher/binary/nest.h"
#include "recorder/finisher/binary/x86_64/decode.h"
#include "test/recorder/unit.h"

#include <string.h>

/*
 * The code is one instruction for each character, at addresses from 0: "." goes on, "!" returns, a digit branches to
 * that address, and a letter jumps to it, with "a" for 0. The answer has the depth of each in loops.
 */
static void assert_depths(const char *code, const char *answer)
{
    GArray *instructions = g_array_new(FALSE, FALSE, sizeof(struct instruction));
    for (const char *at = code; *at; at++) {
        struct instruction instruction = {.span = {at - code, 1}, .flow = *at == '!' ? FLOW_RETURN : FLOW_NEXT};
        if (g_ascii_isalnum(*at)) {
            instruction.flow = g_ascii_isdigit(*at) ? FLOW_BRANCH : FLOW_JUMP;
            instruction.target = *at - (g_ascii_isdigit(*at) ? '0' : 'a');
        }
        g_array_append_val(instructions, instruction);
    }
    struct graph graph;
    graph_build(&graph, instructions, 0, NULL);
    GPtrArray *loops = nest_find(&graph);
    g_autofree char *depths = g_strnfill(strlen(code), '0');
    for (size_t i = 0; code[i]; i++)
        for (const struct loop *loop = ((struct block *)spans_find(graph.blocks, i))->loop; loop; loop = loop->parent)
            depths[i]++;
    g_ptr_array_unref(loops);
    graph_clear(&graph);
    assert_string_equal(depths, answer);
}

TEST(natural_loops_nest)
{
    assert_depths("..1.3!", "011110");
    assert_depths("...2.1!", "0122110");
    assert_depths(".0!", "110");
    assert_depths("..1.1!", "011110");
    assert_depths(".d.2!", "00110");
}

TEST(a_backward_jump_alone_is_no_loop)
{
    assert_depths("3.!.b", "00000");
    assert_depths("z.!", "000");
}

TEST(a_block_moved_behind_the_return_stays_in_its_loop)
{
    assert_depths(".5.1!.c", "0111011");
}

TEST(a_loop_with_two_entries_is_found_with_its_inner_loop)
{
    assert_depths("2..1!", "01110");
    assert_depths("2..21!", "012210");
}

TEST(a_handler_that_rejoins_a_loop_adds_none)
{
    assert_depths("...1!.c", "0111000");
    assert_depths("!..1!", "01110");
}

#define ASSERT_MEASURED(bytes) \
    assert_int_equal(x86_measure((const uint8_t *)bytes "\x90\x90\x90\x90\x90", sizeof(bytes) + 4), sizeof(bytes) - 1)

TEST(instructions_are_measured_without_capstone)
{
    ASSERT_MEASURED("\x62\xf2\xf5\x48\xb8\x44\xc7\x01");             /* vfmadd231pd 64(%rdi,%rax,8),%zmm1,%zmm0 */
    ASSERT_MEASURED("\x62\xf3\x75\x48\x25\x05\x01\x02\x03\x04\xff"); /* vpternlogd $255,...(%rip),%zmm1,%zmm0 */
    ASSERT_MEASURED("\x62\xf1\xfd\x48\xc2\xc9\x01");                 /* vcmpltpd %zmm1,%zmm0,%k1 */
    ASSERT_MEASURED("\xc5\xf8\x77");                                 /* vzeroupper */
    ASSERT_MEASURED("\xc4\xe1\xfb\x92\xc8");                         /* kmovq %rax,%k1 */
    ASSERT_MEASURED("\xf3\x48\x0f\x1e\xc8");                         /* rdsspq %rax */
    assert_int_equal(x86_measure((const uint8_t *)"\x62\xf2\xf5\x48\xb8", 5), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(natural_loops_nest),
        cmocka_unit_test(a_backward_jump_alone_is_no_loop),
        cmocka_unit_test(a_block_moved_behind_the_return_stays_in_its_loop),
        cmocka_unit_test(a_loop_with_two_entries_is_found_with_its_inner_loop),
        cmocka_unit_test(a_handler_that_rejoins_a_loop_adds_none),
        cmocka_unit_test(instructions_are_measured_without_capstone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
