#include "analyzer/model/records.h"

void records_move(struct records *to, struct records *from)
{
#define MOVE(array, moment) array_move(&to->array, &from->array)
    EACH_RECORD_ARRAY(MOVE);
}

void records_free(struct records *records)
{
#define FREE(array, moment) array_free(&records->array)
    EACH_RECORD_ARRAY(FREE);
}
