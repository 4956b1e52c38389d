#include "analyzer/exchange/exchange.h"
#include "analyzer/findings/names.h"
#include "analyzer/result/result.h"
#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"
#include "harness.h"

#define assert_new_string(call, expected)    \
    do {                                     \
        g_autofree char *text = call;        \
        assert_string_equal(text, expected); \
    } while (0)

TEST(id_map_agrees_with_a_plain_array)
{
    enum { KEYS = 300 };
    uint32_t plain[KEYS];
    memset(plain, 0xff, sizeof plain);
    struct id_map map = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t i = 0; i < 100000; i++) {
        uint32_t key = g_rand_int_range(random, 0, KEYS);
        bool put = g_rand_boolean(random);
        assert_int_equal(put ? id_map_put(&map, id_pair(key, 7), i) : id_map_take(&map, id_pair(key, 7)), plain[key]);
        plain[key] = put ? i : NONE;
    }
    id_map_free(&map);
}

TEST(sorting_is_stable_in_small_and_in_mapped_arrays)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (uint32_t count = 0; count < 2000000; count = 3 * count + 1) {
        ARRAY(uint64_t) items = {0};
        uint64_t checksum = 0;
        for (uint32_t i = 0; i < count; i++)
            checksum += *array_push(&items) = id_pair(g_rand_int_range(random, 0, 50), i);
        array_sort(&items, *a >> 32 < *b >> 32);
        array_each (item, &items) {
            assert_true(item == items.items || item[-1] < *item);
            checksum -= *item;
        }
        assert_int_equal(checksum, 0);
        array_free(&items);
    }
}

enum { TURNS = 200 };

struct turns {
    bool is_done[TURNS];
    uint32_t in_order;
};

static void turn_prepare(uint32_t index, void *context)
{
    g_usleep(index % 3 ? 0 : 500);
    ((struct turns *)context)->is_done[index] = true;
}

static void turn_take(uint32_t index, void *context)
{
    struct turns *turns = context;
    turns->in_order += turns->is_done[index] && index == turns->in_order;
}

TEST(ordered_tasks_end_in_their_order_however_long_they_take)
{
    struct turns turns = {0};
    parallel_for_ordered(5, TURNS, turn_prepare, turn_take, &turns);
    assert_int_equal(turns.in_order, TURNS);
}

enum { COUNTED = 1200000 };

static void mail_numbers(uint32_t index, void *exchange)
{
    struct outbox outbox = {.from = index, .splits = true};
    for (uint32_t i = 0; i < COUNTED; i++)
        *outbox_push(&outbox, 0, uint32_t) = index * COUNTED + i;
    exchange_hand_in(exchange, &outbox);
}

TEST(split_packets_arrive_in_order)
{
    struct exchange *exchange = exchange_new(&network_alone, 3);
    exchange_divide(exchange, &(struct workload){1, 3}, 1);
    exchange_each_location(exchange, mail_numbers, exchange);
    packet_array packets = exchange_collect(exchange, 0);
    assert_true(packets.count > 3);
    uint32_t next = 0;
    array_each (packet, &packets)
        packet_each (const uint32_t, number, packet)
            assert_int_equal(*number, next++);
    assert_int_equal(next, 3 * COUNTED);
    packets_free(&packets);
    exchange_free(exchange);
}

TEST(numbers_read_well)
{
    assert_new_string(text_duration(0), "0 s");
    assert_new_string(text_duration(999600), "1.00 ms");
    assert_new_string(text_duration(41240000), "41.2 ms");
    assert_new_string(text_duration(7200 * PATAN_SECOND), "7200 s");
    assert_new_string(text_count(1234567, "event"), "1,234,567 events");
    assert_new_string(text_ranges("rank", (uint32_t[]){0, 1, 2, 7}, 4), "ranks 0-2, 7");
    assert_new_string(text_ranges("rank", (uint32_t[]){1, 3, 5, 7, 9, 11, 13, 14}, 8),
                      "ranks 1, 3, 5, 7, 9, 11 and 2 more");
}

TEST(names_lose_their_arguments_and_nothing_else)
{
    static const char *const names[][2] = {
        {"ns::Grid<std::pair<int, int> >::swap(double (*)(int), int) const", "ns::Grid::swap"},
        {"(anonymous namespace)::pack(int)", "(anonymous namespace)::pack"},
        {"Cell::operator<(Cell const&)", "Cell::operator<(Cell const&)"},
        {"!$omp parallel @a.c:3", "!$omp parallel @a.c:3"},
        {"unclosed(", "unclosed("},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_new_string(name_of_region(&(struct region){.name = names[i][0]}), names[i][1]);
}

TEST(values_are_printed_exactly)
{
    static const struct {
        int64_t value;
        const char *count, *time;
    } cases[] = {{0, "0", "0"},
                 {7, "7", "0.000000007"},
                 {100, "100", "0.0000001"},
                 {-1500000000, "-1500000000", "-1.5"},
                 {12000000000, "12000000000", "12"},
                 {INT64_MAX, "9223372036854775807", "9223372036.854775807"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char text[LONGEST_VALUE];
        *value_print(text, cases[i].value, false) = 0;
        assert_string_equal(text, cases[i].count);
        *value_print(text, cases[i].value, true) = 0;
        assert_string_equal(text, cases[i].time);
    }
}
