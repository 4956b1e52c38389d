#include "recorder/launcher/agent.h"

#include "recorder/common/report.h"
#include "recorder/launcher/command.h"
#include "recorder/launcher/setting.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Open MPI 4 reads the first, and later versions read the second. */
static const char *const agent_variables[] = {"OMPI_MCA_orte_fork_agent", "PRTE_MCA_odls_base_exec_agent"};

/* Neither Open MPI nor a remote shell makes anything of these. */
#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./@"

/*
 * Open MPI splits its agent at spaces, and passes it through a remote shell within double quotes. A path that would
 * not survive this is spelled in hexadecimal, for bash to decode.
 */
static void command_append_path(GString *command, const char *path)
{
    if (!path[strspn(path, PLAIN_CHARACTERS)]) {
        g_string_append(command, path);
        return;
    }
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *script = g_strdup_printf("exec %s \"$@\"", quoted);
    g_string_append(command, "/bin/bash --norc -pc {eval,$'");
    for (const char *c = script; *c; c++)
        g_string_append_printf(command, "\\x%02x", (unsigned char)*c);
    g_string_append(command, "'} tracerec");
}

/*
 * The settings are percent-encoded, with commas between them. That goes for '=' too, at which Open MPI 5 cuts a value
 * that it forwards. An agent of the user's own runs after ours.
 */
char **agent_install(char **environment, const GPtrArray *settings)
{
    g_autofree char *path = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(GString) command = g_string_new(NULL);
    command_append_path(command, path ? path : "tracerec");
    g_string_append(command, " " AGENT_OPTION);
    for (guint i = 0; i < settings->len; i++) {
        g_string_append_c(command, i ? ',' : ' ');
        g_string_append_uri_escaped(command, settings->pdata[i], "/+", FALSE);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(agent_variables); i++) {
        const char *users_agent = g_environ_getenv(environment, agent_variables[i]);
        g_autofree char *agents = g_strjoin(" ", command->str, users_agent && *users_agent ? users_agent : NULL, NULL);
        environment = g_environ_setenv(environment, agent_variables[i], agents, TRUE);
    }
    return environment;
}

/* As mpirun does without an agent: in its --path, then in PATH, then in the working folder. */
static char *program_find(const char *name)
{
    const char *option = g_getenv("OMPI_exec_path"), *path = g_getenv("PATH");
    g_autofree char *list = g_strjoin(":", option ? option : "", path ? path : "", ".", NULL);
    g_auto(GStrv) folders = g_strsplit(list, ":", 0);
    for (char **folder = folders; *folder && !strchr(name, '/'); folder++) {
        g_autofree char *candidate = g_build_filename(*folder, name, NULL);
        if (**folder && g_file_test(candidate, G_FILE_TEST_IS_REGULAR) && access(candidate, X_OK) == 0)
            return g_steal_pointer(&candidate);
    }
    return g_strdup(name);
}

int agent_main(char **words)
{
    g_auto(GStrv) environment = g_get_environ();
    g_auto(GStrv) settings = g_strsplit(words[0], ",", 0);
    for (char **encoded = settings; *encoded; encoded++) {
        g_autofree char *setting = g_uri_unescape_string(*encoded, NULL);
        environment = setting_apply(environment, setting ? setting : "");
    }
    g_autofree char *program = program_find(words[1]);
    execvpe(program, words + 1, environment);
    report("cannot run %s: %s", words[1], g_strerror(errno));
    return EXIT_NOT_EXECUTABLE;
}
