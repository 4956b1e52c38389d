/* The recorder's side of tracerec/annotate.h. */
#include "include/tracerec/annotate.h"
#include "recorder/inject/adapters/annotations/annotation.h"
#include "recorder/inject/core/core.h"

#include <unistd.h>

static void context_begin(struct name *name, int operation, const char *text, long number)
{
    uint64_t key = name_hash(name);
    name_append(name, "=", 1);
    if (operation == TRACEREC_OPERATION_CONTEXT_TEXT)
        name_append(name, text, number);
    else
        name_append_number(name, number);
    annotation_note(JOURNAL_ANNOTATION_BEGIN, ANNOTATION_OWN, key, name);
}

/* As a size_t, TRACEREC_TERMINATED is a length without a limit. */
static void annotation_receive(int operation, const char *given_name, long name_length, const char *text, long number)
{
    struct name name;
    name_start(&name, given_name, name_length);
    switch (operation) {
    case TRACEREC_OPERATION_BEGIN:
        annotation_note(JOURNAL_ANNOTATION_BEGIN, ANNOTATION_OWN, 0, &name);
        break;
    case TRACEREC_OPERATION_END:
        annotation_note(JOURNAL_ANNOTATION_END, ANNOTATION_OWN, 0, &name);
        break;
    case TRACEREC_OPERATION_CONTEXT_NUMBER:
    case TRACEREC_OPERATION_CONTEXT_TEXT:
        context_begin(&name, operation, text, number);
        break;
    case TRACEREC_OPERATION_CONTEXT_END:
        annotation_note(JOURNAL_ANNOTATION_END, ANNOTATION_OWN, name_hash(&name), &name);
        break;
    case TRACEREC_OPERATION_ITERATION:
        annotation_note(JOURNAL_ANNOTATION_ITERATION, ANNOTATION_OWN, number, NULL);
        break;
    case TRACEREC_OPERATION_PAUSE:
        annotation_note(JOURNAL_ANNOTATION_PAUSE, ANNOTATION_OWN, 0, NULL);
        break;
    case TRACEREC_OPERATION_RESUME:
        annotation_note(JOURNAL_ANNOTATION_RESUME, ANNOTATION_OWN, 0, NULL);
        break;
    default:
        break;
    }
}

EXPORTED long fpathconf(int fd, int name)
{
    if (fd == -1 && name == TRACEREC_PROTOCOL && core_is_wanted()) {
        tracerec_receiver *receiver = annotation_receive;
        return (long)receiver;
    }
    return NEXT(fpathconf)(fd, name);
}
