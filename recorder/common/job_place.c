#include "recorder/common/job_place.h"

#include "recorder/common/process_identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *variable_text(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool variable_read_number(const char *name, uint32_t *number)
{
    const char *text = variable_text(name);
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *number = value;
    return end > text && !*end && value <= INT32_MAX;
}

static bool place_read_rank(struct job_place *place, const char *rank, const char *size)
{
    return variable_read_number(rank, &place->rank) && variable_read_number(size, &place->size) &&
           place->rank < place->size;
}

static void place_name_job(struct job_place *place, const char *first, const char *second)
{
    /* A job that Slurm has requeued keeps its id. */
    snprintf(place->job, sizeof place->job, "%.110s %.110s %.10s", first, second, variable_text("SLURM_RESTART_COUNT"));
}

static const char *words_find_value(const char *words, const char *end, const char *option)
{
    for (const char *word = words; word < end; word += strlen(word) + 1)
        if (strcmp(word, option) == 0)
            return word + strlen(word) + 1;
    return NULL;
}

/*
 * MPICH's Hydra names a job only on the command line of its proxy, which is the other end of a rank's PMI socket.
 * Intel's has variables for it.
 */
static void place_name_hydra_job(struct job_place *place)
{
    if (getenv("I_MPI_HYDRA_UUID"))
        place_name_job(place, variable_text("I_MPI_HYDRA_UUID"), variable_text("HYDRA_BSTRAP_PGID"));

    uint32_t pmi_fd;
    struct ucred proxy;
    if (!variable_read_number("PMI_FD", &pmi_fd) ||
        getsockopt(pmi_fd, SOL_SOCKET, SO_PEERCRED, &proxy, &(socklen_t){sizeof proxy}) != 0)
        return;

    char path[32], words[4096] = "";
    snprintf(path, sizeof path, "/proc/%d/cmdline", proxy.pid);
    system_text_read(path, words, sizeof words - 1);
    const char *end = words + sizeof words - 2;
    const char *port = words_find_value(words, end, "--control-port"), *group = words_find_value(words, end, "--pgid");
    if (port && group)
        place_name_job(place, port, group);
}

/*
 * A shell from `srun --pty` has a task's variables, but what is typed there runs only once. The steps that it starts
 * inherit SLURM_PTY_PORT too. Their tasks have no terminal, and the task of a step with --pty leads its session.
 */
static bool process_was_typed_in_slurm_shell(void)
{
    return getenv("SLURM_PTY_PORT") && process_has_terminal() && getpgrp() != getsid(0);
}

/* Slurm's pmi2 gives that shell a PMI_RANK, which all its children inherit. Only Hydra sets MPI_LOCALRANKID. */
static bool pmi_rank_is_inherited(void)
{
    if (!getenv("SLURM_PTY_PORT") || getenv("MPI_LOCALRANKID"))
        return false;
    char step[64];
    snprintf(step, sizeof step, "%s.%s", variable_text("SLURM_JOB_ID"), variable_text("SLURM_STEP_ID"));
    return process_was_typed_in_slurm_shell() || (getenv("PMI_JOBID") && strcmp(variable_text("PMI_JOBID"), step) != 0);
}

/* Slurm comes last, because the others may have started their daemons through it. */
bool job_place_read(struct job_place *place)
{
    if (place_read_rank(place, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")) {
        /* The namespace has only 16 bits that differ between runs. The key is random. */
        place_name_job(place, variable_text("PMIX_NAMESPACE"), variable_text("OMPI_MCA_orte_precondition_transports"));
        return true;
    }
    if (getenv("SLURM_STEP_ID"))
        place_name_job(place, variable_text("SLURM_JOB_ID"), variable_text("SLURM_STEP_ID"));
    else
        place_name_job(place, variable_text("PMIX_NAMESPACE"), variable_text("PMI_JOBID"));
    if (!pmi_rank_is_inherited() && place_read_rank(place, "PMI_RANK", "PMI_SIZE")) {
        place_name_hydra_job(place);
        return true;
    }
    return !process_was_typed_in_slurm_shell() && place_read_rank(place, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
}
