#include "recorder/common/recorded_settings.h"

#include <string.h>

static const char *const prefixes[] = {"OMP_",
                                       "GOMP_CPU_AFFINITY",
                                       "KMP_AFFINITY",
                                       "KMP_HW_SUBSET",
                                       "OMPI_MCA_hwloc_base_binding_policy",
                                       "OMPI_MCA_hwloc_base_cpu_",
                                       "OMPI_MCA_rmaps_base_mapping_policy",
                                       "PRTE_MCA_hwloc_default_binding_policy",
                                       "PRTE_MCA_hwloc_default_cpu_list",
                                       "PRTE_MCA_rmaps_default_mapping_policy",
                                       "HYDRA_BINDING",
                                       "HYDRA_MAPPING",
                                       "I_MPI_PIN",
                                       "MV2_CPU_",
                                       "MV2_ENABLE_AFFINITY",
                                       "SLURM_CPU_BIND",
                                       "SLURM_MEM_BIND",
                                       "SLURM_CPUS_PER_TASK",
                                       "SLURM_DISTRIBUTION"};

bool setting_is_recorded(const char *variable)
{
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}
