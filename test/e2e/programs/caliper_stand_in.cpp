// As a library, the few of Caliper's symbols that tracerec relies on. With -DPROGRAM, a program that uses them.
#include <cstdint>
#include <cstdio>
#include <cstring>

namespace cali
{
struct Attribute {
    const char *name;
    int flags;
    const char *name_c_str() const;
    int properties() const;
};

struct Variant {
    uint64_t type;
    uintptr_t value;
};

struct Caliper {
    void begin(const Attribute &attribute, const Variant &value);
    void end(const Attribute &attribute);
};
} // namespace cali

#ifdef PROGRAM
int main()
{
    enum { INT = 2, STRING = 4, NESTED = 256 };
    const cali::Attribute region{"region", NESTED}, level{"level", 0}, step{"iteration#steps", 0};
    cali::Caliper caliper;
    caliper.begin(region, {STRING, reinterpret_cast<uintptr_t>("solve")});
    caliper.begin(step, {INT, 7});
    caliper.begin(level, {INT, 3});
    caliper.end(level);
    caliper.end(step);
    caliper.end(region);
}
#else
const char *cali::Attribute::name_c_str() const
{
    return name;
}

int cali::Attribute::properties() const
{
    return flags;
}

void cali::Caliper::begin(const Attribute &attribute, const Variant &)
{
    std::printf("+%s ", attribute.name);
}

void cali::Caliper::end(const Attribute &attribute)
{
    std::printf("-%s ", attribute.name);
}

extern "C" size_t cali_variant_get_size(cali::Variant value)
{
    return std::strlen(reinterpret_cast<const char *>(value.value));
}
#endif
