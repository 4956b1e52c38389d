#include "test/analyzer/harness.h"
