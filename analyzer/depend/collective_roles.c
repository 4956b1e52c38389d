#include "analyzer/depend/collective_roles.h"

static bool is_cause(const struct collective *op)
{
    switch (op->operation) {
    case PATAN_BARRIER:
        return true;
    case PATAN_ONE_TO_ALL:
        return op->member == op->root;
    case PATAN_ALL_TO_ALL:
    case PATAN_ALL_TO_ONE:
    case PATAN_SCAN:
        return op->bytes_sent && !op->is_irregular;
    default:
        return false;
    }
}

static bool is_effect(const struct collective *op)
{
    switch (op->operation) {
    case PATAN_BARRIER:
        return true;
    case PATAN_ALL_TO_ONE:
        return op->member == op->root;
    case PATAN_ALL_TO_ALL:
    case PATAN_ONE_TO_ALL:
    case PATAN_SCAN:
        return op->bytes_received && !op->is_irregular;
    default:
        return false;
    }
}

struct collective_role collective_certain_role(const struct trace *trace, const struct collective *op)
{
    uint32_t second_side = trace->communicators.items[op->communicator].second_side;
    struct collective_role role = {is_cause(op), is_effect(op), .point_count = 1};
    if (op->operation == PATAN_SCAN) {
        role.feeds = role.needs = op->member;
        role.point_count = communicator_size(trace, op->communicator);
    } else if (second_side) {
        role.feeds = op->member >= second_side;
        role.needs = !role.feeds;
        role.point_count = 2;
    }
    return role;
}

struct collective_role collective_likely_role(const struct trace *trace, const struct collective *op)
{
    struct collective_role role = collective_certain_role(trace, op);
    role.is_cause |= collective_is_all_to_all(op) || op->bytes_sent;
    role.is_effect |= collective_is_all_to_all(op) || op->awaited.location != NONE;
    return role;
}
