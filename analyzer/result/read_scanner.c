#include "analyzer/result/read_scanner.h"

bool scan_fail(const struct scanner *scanner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    size_t line = 1;
    for (const char *p = scanner->start; p < scanner->at; p++)
        line += *p == '\n';
    return fail(scanner->error, "line %zu: %s", line, cause);
}

static bool take(struct scanner *scanner, char wanted)
{
    bool is_there = scan_peek(scanner) == wanted;
    scanner->at += is_there;
    return is_there;
}

static bool fail_missing(const struct scanner *scanner, const char *wanted)
{
    return scanner->at == scanner->end ? scan_fail(scanner, "the file ends too early")
                                       : scan_fail(scanner, "%s is missing", wanted);
}

json_t *scan_value(struct scanner *scanner)
{
    json_error_t cause;
    /* Jansson counts its position in an int. */
    json_t *value = json_loadb(scanner->at, MIN(scanner->end - scanner->at, INT_MAX),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &cause);
    scanner->at += cause.position;
    if (!value && scanner->at == scanner->end)
        fail_missing(scanner, "a value");
    else if (!value)
        scan_fail(scanner, "%s", cause.text);
    return value;
}

bool scan_object(struct scanner *scanner, scan_member *member, void *context)
{
    if (!take(scanner, '{'))
        return fail_missing(scanner, "an object");
    if (take(scanner, '}'))
        return true;
    do {
        if (scan_peek(scanner) != '"')
            return fail_missing(scanner, "a key");
        json_auto_t *key = scan_value(scanner);
        if (!key || !(take(scanner, ':') || fail_missing(scanner, "a colon")) ||
            !member(scanner, json_string_value(key), context))
            return false;
    } while (take(scanner, ','));
    return take(scanner, '}') || fail_missing(scanner, "a comma or a closing brace");
}

bool scan_list(struct scanner *scanner, scan_item *item, void *context)
{
    if (!take(scanner, '['))
        return fail_missing(scanner, "a list");
    if (take(scanner, ']'))
        return true;
    do {
        if (!item(scanner, context))
            return false;
    } while (take(scanner, ','));
    return take(scanner, ']') || fail_missing(scanner, "a comma or a closing bracket");
}

bool scan_skip_list(struct scanner *scanner)
{
    if (!take(scanner, '['))
        return fail_missing(scanner, "a list");
    const char *at = scanner->at;
    size_t depth = 1;
    for (bool in_string = false; depth && at < scanner->end; at++) {
        if (*at == '"')
            in_string = !in_string;
        else if (!in_string)
            depth += (*at == '[') - (*at == ']');
        else if (*at == '\\' && at + 1 < scanner->end)
            at++;
    }
    scanner->at = at;
    return !depth || fail_missing(scanner, "a closing bracket");
}

/* Its value is digits * 10^exponent. A double would lose the nanoseconds of a sum of some weeks. */
struct decimal {
    uint64_t digits;
    int64_t exponent;
};

/* Digits beyond the nineteenth are dropped. Returns whether there were any at all. */
static bool take_digits(struct scanner *scanner, struct decimal *number, bool is_fraction)
{
    const char *first = scanner->at, *at = first;
    struct decimal sum = *number;
    for (; at < scanner->end && g_ascii_isdigit(*at); at++) {
        bool fits = sum.digits < UINT64_C(1000000000000000000);
        if (fits)
            sum.digits = 10 * sum.digits + (uint64_t)(*at - '0');
        sum.exponent += !fits - is_fraction;
    }
    *number = sum;
    scanner->at = at;
    return at > first;
}

static bool take_adjacent(struct scanner *scanner, char wanted)
{
    bool is_there = scanner->at < scanner->end && *scanner->at == wanted;
    scanner->at += is_there;
    return is_there;
}

static bool take_decimal(struct scanner *scanner, struct decimal *number)
{
    if (!take_digits(scanner, number, false) || (take_adjacent(scanner, '.') && !take_digits(scanner, number, true)))
        return false;
    if (!take_adjacent(scanner, 'e') && !take_adjacent(scanner, 'E'))
        return true;
    struct decimal power = {0};
    int sign = !take_adjacent(scanner, '+') && take_adjacent(scanner, '-') ? -1 : 1;
    bool has_power = take_digits(scanner, &power, false);
    number->exponent += sign * (int64_t)MIN(power.digits, INT32_MAX);
    return has_power;
}

bool scan_amount(struct scanner *scanner, int decimals, int64_t *amount)
{
    struct decimal number = {.exponent = decimals};
    bool has_minus = take(scanner, '-');
    if (!take_decimal(scanner, &number))
        return fail_missing(scanner, "a number");
    if (has_minus && number.digits)
        return scan_fail(scanner, "a number is negative");
    for (; number.digits && number.exponent < 0; number.exponent++) {
        if (!decimals && number.digits % 10)
            return scan_fail(scanner, "a count or an index has a fraction");
        number.digits = (number.digits + (number.exponent == -1 ? 5 : 0)) / 10;
    }
    for (; number.digits && number.exponent > 0 && number.digits <= INT64_MAX / 10; number.exponent--)
        number.digits *= 10;
    if (number.digits > INT64_MAX || (number.digits && number.exponent > 0))
        return scan_fail(scanner, "a number is too large");
    *amount = (int64_t)number.digits;
    return true;
}
