/* The cache must answer what the unwinder would, on stacks built to look alike. */
#include "recorder/inject/core/site_cache.h"
#include "recorder/inject/python/frames.h"
#include "recorder/inject/unwind/stack.h"
#include "test/recorder/unit.h"

#include <alloca.h>

#define FRAME static __attribute__((noinline)) void

static const char region;
static struct site_cache cache;
static struct stack stack;
static unsigned hits, misses, wrong_hits;
static volatile int sink;

/* These stand in for an interpreter. */
const uintptr_t python_path_word;
static uintptr_t python_path;

uintptr_t python_path_hash(void)
{
    return python_path;
}

static uint32_t stack_digest(void)
{
    uint64_t digest = 0;
    for (unsigned i = 0; i < stack.frame_count; i++)
        digest = (digest + stack.frames[i].address) * UINT64_C(0x9e3779b97f4a7c15);
    return digest >> 32;
}

FRAME wrapper(void)
{
    void *const *frame = __builtin_frame_address(0);
    uint32_t site;
    stack_unwind_call(&stack, frame);
    if (site_cache_find(&cache, &region, frame, &site)) {
        hits++;
        wrong_hits += site != stack_digest();
    } else {
        misses++;
        site_cache_add(&cache, &region, frame, &stack.checks, stack_digest());
    }
}

static int cache_set_up(void **state)
{
    (void)state;
    modules_update();
    hits = misses = wrong_hits = 0;
    return site_cache_open(&cache) ? 0 : -1;
}

FRAME exchange(void)
{
    wrapper();
}

/* Leaves its allocation untouched, so that the return addresses of earlier, deeper calls survive in it. */
FRAME elastic(size_t size)
{
    __asm__ volatile("" : : "r"(alloca(size)));
    exchange();
}

FRAME realigned(size_t size)
{
    _Alignas(64) char block[64];
    __asm__ volatile("" : : "r"(block), "r"(alloca(size)));
    exchange();
}

/* The two differ in the size of their frames and in nothing else that the cache could see. */
FRAME deep_caller(void (*callee)(size_t), size_t size)
{
    char padding[512];
    __asm__ volatile("" : : "r"(padding));
    callee(size);
}

FRAME shallow_caller(void (*callee)(size_t), size_t size)
{
    callee(size);
    sink = 1;
}

FRAME twin_caller(void (*callee)(size_t), size_t size)
{
    callee(size);
    sink = 2;
}

/* Every caller is reached from this one call instruction. */
FRAME call_through(void (*volatile caller)(void (*)(size_t), size_t), void (*callee)(size_t), size_t size)
{
    caller(callee, size);
}

TEST(two_callers_at_one_depth_are_told_apart)
{
    for (volatile int i = 0; i < 100; i++)
        call_through(i % 2 ? shallow_caller : twin_caller, elastic, 16);
    assert_int_equal(wrong_hits, 0);
    assert_int_equal(misses, 2);
    assert_int_equal(hits, 98);
}

/* For some size, the shallow path reaches the wrapper at the very stack pointer of the deep one. */
static void depths_confuse(void (*callee)(size_t))
{
    for (volatile size_t i = 0; i < 200; i++)
        call_through(i % 2 ? shallow_caller : deep_caller, callee, i % 2 ? 8 * i : 256);
    assert_int_equal(wrong_hits, 0);
    assert_true(hits >= 99);
}

TEST(a_stale_return_address_under_alloca_is_no_evidence)
{
    depths_confuse(elastic);
}

TEST(a_stale_return_address_under_a_realigned_frame_is_no_evidence)
{
    depths_confuse(realigned);
}

/* Each of the 2^depth paths reaches the wrapper with the same return address and stack pointer. */
FRAME fan_out(int depth)
{
    if (depth == 0) {
        wrapper();
        return;
    }
    fan_out(depth - 1);
    sink = 1;
    fan_out(depth - 1);
    sink = 2;
}

TEST(thousands_of_paths_that_look_alike_are_all_kept)
{
    for (volatile int round = 0; round < 2; round++)
        fan_out(12);
    assert_int_equal(wrong_hits, 0);
    assert_int_equal(misses, 4096);
    assert_int_equal(hits, 4096);
}

TEST(a_full_cache_starts_afresh)
{
    static struct stack_checks large = {.suffice = true, .count = STACK_CHECKS_MAX};
    static const uintptr_t five = 5;
    static void *frames[2000];
    for (int i = 0; i < STACK_CHECKS_MAX; i++)
        large.items[i] = (struct stack_check){&five, five};
    for (uint32_t i = 0; i < 1999; i++)
        site_cache_add(&cache, &region, &frames[i], &large, i);

    uint32_t site = 0;
    assert_false(site_cache_find(&cache, &region, &frames[0], &site));
    assert_true(site_cache_find(&cache, &region, &frames[1998], &site));
    assert_int_equal(site, 1998);
}

TEST(python_paths_under_one_stack_are_told_apart)
{
    static struct stack_checks checks = {.suffice = true, .count = 2};
    static uintptr_t word;
    static void *frame[2];
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < 300; i++) {
            word = i % 3;
            python_path = i / 3 + 1;
            checks.items[0] = (struct stack_check){&word, word};
            checks.items[1] = (struct stack_check){&python_path_word, python_path};
            uint32_t site = i;
            assert_false(site_cache_find(&cache, &region, frame, &site));
            assert_int_equal(site_cache_find_python(&cache, &region, frame, &site), round);
            assert_int_equal(site, i);
            site_cache_add(&cache, &region, frame, &checks, i);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(two_callers_at_one_depth_are_told_apart, cache_set_up),
        cmocka_unit_test_setup(a_stale_return_address_under_alloca_is_no_evidence, cache_set_up),
        cmocka_unit_test_setup(a_stale_return_address_under_a_realigned_frame_is_no_evidence, cache_set_up),
        cmocka_unit_test_setup(thousands_of_paths_that_look_alike_are_all_kept, cache_set_up),
        cmocka_unit_test_setup(python_paths_under_one_stack_are_told_apart, cache_set_up),
        cmocka_unit_test_setup(a_full_cache_starts_afresh, cache_set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
