#include "analyzer/exchange/network.h"

const struct network network_alone = {.worker_count = 1, .neighbours = 1};

struct post post_new(const struct network *network)
{
    uint32_t count = network->worker_count;
    return (struct post){network, g_new0(byte_array, count), g_new0(byte_array, count), g_new0(int64_t, count)};
}

void post_free(struct post *post)
{
    for (uint32_t worker = 0; worker < post->network->worker_count; worker++) {
        array_free(&post->out[worker]);
        array_free(&post->in[worker]);
    }
    g_free(post->out);
    g_free(post->in);
    g_free(post->numbers);
}

static void post_swap(struct post *post, const byte_array *out, int64_t number)
{
    if (post->network->worker_count > 1)
        post->network->swap(post->network, out, post->in, number, post->numbers);
    post->numbers[post->network->worker] = number;
}

bool post_deliver(struct post *post)
{
    uint32_t self = post->network->worker;
    bool has_sent = false;
    for (uint32_t worker = 0; worker < post->network->worker_count; worker++)
        has_sent |= post->out[worker].count > 0;
    post_swap(post, post->out, has_sent);
    byte_array own = post->out[self];
    post->out[self] = post->in[self];
    post->in[self] = own;
    for (uint32_t worker = 0; worker < post->network->worker_count; worker++) {
        post->out[worker].count = 0;
        has_sent |= post->numbers[worker];
    }
    return has_sent;
}

bool post_pass_on(struct post *post)
{
    for (uint32_t worker = 0; worker < post->network->worker_count; worker++)
        post->in[worker].count = 0;
    return post->network->worker_count > 1 && post->network->pass_on(post->network, post->out, post->in);
}

void network_reduce_each(const struct network *network, int64_t *numbers, size_t count, enum reduction reduction)
{
    if (network->worker_count == 1 || !count)
        return;
    byte_array all = network_join_bytes(network, numbers, count * sizeof *numbers, false);
    const int64_t *others = (const void *)all.items;
    for (size_t i = count; i < all.count / sizeof *others; i++) {
        int64_t *own = &numbers[i % count];
        *own = reduction == REDUCE_SUM   ? *own + others[i]
               : reduction == REDUCE_MAX ? MAX(*own, others[i])
                                         : MIN(*own, others[i]);
    }
    array_free(&all);
    all = network_join_bytes(network, numbers, network_leads(network) ? count * sizeof *numbers : 0, true);
    g_assert(all.items);
    memcpy(numbers, all.items, all.count);
    array_free(&all);
}

static int64_t network_reduce(const struct network *network, int64_t number, bool is_sum)
{
    struct post post = post_new(network);
    post_swap(&post, post.out, number);
    int64_t result = post.numbers[0];
    for (uint32_t worker = 1; worker < network->worker_count; worker++)
        result = is_sum ? result + post.numbers[worker] : MAX(result, post.numbers[worker]);
    post_free(&post);
    return result;
}

int64_t network_sum(const struct network *network, int64_t number)
{
    return network_reduce(network, number, true);
}

int64_t network_max(const struct network *network, int64_t number)
{
    return network_reduce(network, number, false);
}

byte_array network_join_bytes(const struct network *network, const void *data, size_t size, bool for_all)
{
    g_autofree byte_array *views = g_new0(byte_array, network->worker_count);
    for (uint32_t worker = 0; worker < (for_all ? network->worker_count : 1); worker++)
        views[worker] = (byte_array){(char *)data, size, 0};
    struct post post = post_new(network);
    post_swap(&post, views, 0);
    byte_array all = {0};
    for (uint32_t worker = 0; worker < network->worker_count; worker++) {
        const byte_array *part = worker == network->worker ? &views[worker] : &post.in[worker];
        bytes_append(&all, part->items, part->count);
    }
    post_free(&post);
    return all;
}

bool network_agree(const struct network *network, bool succeeded, GError **error)
{
    int64_t first = network_min(network, succeeded ? network->worker_count : network->worker);
    if (first == network->worker_count)
        return true;
    const char *own = first == network->worker ? (*error)->message : "";
    byte_array message = network_join_bytes(network, own, strlen(own), true);
    g_clear_error(error);
    fail(error, "%.*s", (int)message.count, message.items);
    array_free(&message);
    return false;
}
