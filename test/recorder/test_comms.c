#include "recorder/finisher/definitions/comms.h"
#include "test/recorder/unit.h"

static struct comms *comms;
static struct comm_handles first, second;

static int world_set_up(void **state)
{
    (void)state;
    comms = comms_new(4, true);
    comm_handles_init(&first, comms);
    comm_handles_init(&second, comms);
    return 0;
}

static int world_tear_down(void **state)
{
    (void)state;
    comm_handles_clear(&first);
    comm_handles_clear(&second);
    comms_free(comms);
    return 0;
}

/* A communicator of the ranks 0 to size - 1. */
static OTF2_CommRef create(struct comm_handles *process, uint64_t parent, int size, int tag, uint64_t handle)
{
    struct journal_group *group = g_malloc0(sizeof *group + sizeof *group->runs);
    group->run_count = 1;
    group->runs[0] = (struct journal_rank_run){0, 1, size};
    OTF2_CommRef id =
        comm_handles_create(process, &(struct journal_comm_new){.tag = tag, .parent = parent, .handle = handle}, group,
                            NULL, (struct creation){0});
    g_free(group);
    return id;
}

TEST(like_communicators_pair_up_in_the_order_of_creation)
{
    OTF2_CommRef a = create(&first, JOURNAL_COMM_WORLD, 4, JOURNAL_ANY, 100);
    OTF2_CommRef b = create(&first, JOURNAL_COMM_WORLD, 4, JOURNAL_ANY, 101);
    assert_int_not_equal(a, b);
    assert_int_equal(create(&second, JOURNAL_COMM_WORLD, 4, JOURNAL_ANY, 101), a);
    assert_int_equal(create(&second, JOURNAL_COMM_WORLD, 4, JOURNAL_ANY, 100), b);
}

TEST(order_does_not_matter_across_parents_or_tags)
{
    create(&first, JOURNAL_COMM_WORLD, 4, JOURNAL_ANY, 100);
    create(&second, JOURNAL_COMM_WORLD, 4, JOURNAL_ANY, 200);
    OTF2_CommRef of_world = create(&first, JOURNAL_COMM_WORLD, 2, 1, 101);
    OTF2_CommRef of_copy = create(&first, 100, 2, 1, 102);
    OTF2_CommRef other_tag = create(&first, 100, 2, 2, 103);
    assert_int_equal(create(&second, 200, 2, 2, 201), other_tag);
    assert_int_equal(create(&second, 200, 2, 1, 202), of_copy);
    assert_int_equal(create(&second, JOURNAL_COMM_WORLD, 2, 1, 203), of_world);
}

TEST(a_late_release_spares_the_next_owner_of_the_handle)
{
    OTF2_CommRef old = create(&first, JOURNAL_COMM_WORLD, 4, JOURNAL_ANY, 100);
    OTF2_CommRef next = create(&first, JOURNAL_COMM_WORLD, 4, JOURNAL_ANY, 100);
    comm_handles_release(&first, 100, old);
    assert_int_equal(comm_handles_find(&first, 100), next);
    comm_handles_release(&first, 100, next);
    assert_int_equal(comm_handles_find(&first, 100), OTF2_UNDEFINED_COMM);
}

TEST(members_outside_the_world_are_refused)
{
    assert_int_equal(create(&first, JOURNAL_COMM_WORLD, 5, JOURNAL_ANY, 100), OTF2_UNDEFINED_COMM);
}

#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, world_set_up, world_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(like_communicators_pair_up_in_the_order_of_creation),
        WORLD_TEST(order_does_not_matter_across_parents_or_tags),
        WORLD_TEST(a_late_release_spares_the_next_owner_of_the_handle),
        WORLD_TEST(members_outside_the_world_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
