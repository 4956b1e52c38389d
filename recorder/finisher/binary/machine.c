#include "recorder/finisher/binary/machine.h"

struct machine *machine_new(const struct image *image)
{
    switch (image_architecture(image)) {
    case EM_X86_64:
        return x86_machine_new(image);
    case EM_AARCH64:
        return aarch64_machine_new(image);
    default:
        return NULL;
    }
}
