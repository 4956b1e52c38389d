#include "recorder/inject/adapters/process/description.h"

#include "recorder/common/recorded_settings.h"
#include "recorder/inject/arch/processor_name.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/core/process.h"

#include <unistd.h>

/* A command line may list thousands of files. */
enum { TEXT_MAX = 4096 };

static void arguments_journal(void)
{
    char words[TEXT_MAX];
    size_t length = file_read_text("/proc/self/cmdline", words, sizeof words);
    for (size_t start = 0; start < length; start += strlen(words + start) + 1)
        process_describe(JOURNAL_DESCRIBES_ARGUMENT, words + start);
    if (length == sizeof words - 1)
        process_describe(JOURNAL_DESCRIBES_ARGUMENT, "...");
}

static void settings_journal(void)
{
    for (char **variable = environ; variable && *variable; variable++) {
        if (!setting_is_recorded(*variable))
            continue;
        char text[TEXT_MAX];
        if (snprintf(text, sizeof text, "%s", *variable) >= TEXT_MAX)
            memcpy(text + sizeof text - sizeof "...", "...", sizeof "...");
        process_describe(JOURNAL_DESCRIBES_SETTING, text);
    }
}

void description_journal(void)
{
    arguments_journal();
    settings_journal();
    char processor[PROCESSOR_NAME_SIZE];
    processor_name_read(processor);
    process_describe(JOURNAL_DESCRIBES_PROCESSOR, processor);
}
