#include "recorder/finisher/adapters/mpi/requests.h"
#include "test/recorder/unit.h"

typedef struct requests request_table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(request_table, requests_free)

enum { HANDLE = 0x1000, ELSEWHERE = 99 };

static void add(struct requests *requests, enum request_kind kind, uint32_t variable, uint64_t id)
{
    requests_add(requests, HANDLE, variable, &(struct transfer){.kind = kind, .id = id});
}

static uint64_t take(struct requests *requests, uint32_t variable)
{
    g_autofree struct request *request = requests_take(requests, HANDLE, variable);
    return request ? request->transfer.id : 0;
}

TEST(a_shared_handle_is_told_apart_by_variable_then_by_age)
{
    g_autoptr(request_table) requests = requests_new();
    for (int id = 1; id <= 3; id++)
        add(requests, REQUEST_SEND, 8 * id, id);
    assert_int_equal(take(requests, 16), 2);
    assert_int_equal(take(requests, ELSEWHERE), 1);
    assert_int_equal(take(requests, ELSEWHERE), 3);
    assert_int_equal(take(requests, ELSEWHERE), 0);
}

TEST(a_request_that_is_put_back_keeps_its_turn)
{
    g_autoptr(request_table) requests = requests_new();
    add(requests, REQUEST_SEND, 8, 1);
    add(requests, REQUEST_SEND, 8, 2);
    request_put_back(requests_take(requests, HANDLE, 8));
    assert_int_equal(take(requests, 8), 1);
}

TEST(a_receive_that_ended_unseen_does_not_capture_the_next)
{
    g_autoptr(request_table) requests = requests_new();
    add(requests, REQUEST_RECEIVE, 8, 1);
    add(requests, REQUEST_RECEIVE, 8, 2);
    assert_int_equal(take(requests, 8), 2);
    assert_int_equal(take(requests, 8), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shared_handle_is_told_apart_by_variable_then_by_age),
        cmocka_unit_test(a_request_that_is_put_back_keeps_its_turn),
        cmocka_unit_test(a_receive_that_ended_unseen_does_not_capture_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
