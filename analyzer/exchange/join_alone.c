#include "analyzer/exchange/network.h"

const struct network *network_join(void)
{
    return &network_alone;
}
