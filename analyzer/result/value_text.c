#include "analyzer/result/result.h"

enum { SECOND_DIGITS = 9 };

static const char digit_pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                  "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                  "8081828384858687888990919293949596979899";

static inline void pair_print(char *out, uint64_t pair)
{
    memcpy(out, digit_pairs + 2 * pair, 2);
}

static inline char *natural_print(char *out, uint64_t number)
{
    char *end = out + 1;
    if (number < 10) {
        *out = (char)('0' + number);
        return end;
    }
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        end++;
    char *digit = end;
    for (; number >= 10; number /= 100) {
        digit -= 2;
        pair_print(digit, number % 100);
    }
    if (digit > out)
        *out = (char)('0' + number);
    return end;
}

char *value_print(char *out, int64_t value, bool is_time)
{
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    if (value < 0)
        *out++ = '-';
    if (!is_time)
        return natural_print(out, size);
    out = natural_print(out, size / PATAN_SECOND);
    uint32_t fraction = size % PATAN_SECOND, high = fraction / 10000, low = fraction % 10000;
    if (!fraction)
        return out;
    out[0] = '.';
    out[1] = (char)('0' + high / 10000);
    pair_print(out + 2, high / 100 % 100);
    pair_print(out + 4, high % 100);
    pair_print(out + 6, low / 100);
    pair_print(out + 8, low % 100);
    for (out += 1 + SECOND_DIGITS; out[-1] == '0';)
        out--;
    return out;
}

void result_append_value(GString *out, const struct result_metric *metric, int64_t value)
{
    char text[LONGEST_VALUE];
    g_string_append_len(out, text, value_print(text, value, metric && metric->is_time) - text);
}
