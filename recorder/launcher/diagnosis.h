#pragma once

/* Says why a command left no journal, as far as its files tell. */
void diagnosis_report(char **words);
