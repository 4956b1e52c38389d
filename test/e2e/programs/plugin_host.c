/* plugin_host KEPT PLUGIN...: like an interpreter, it is not linked with MPI and loads it into a local scope. */
#include <dlfcn.h>

static void plugin_call(void *plugin, const char *name)
{
    ((void (*)(void))dlsym(plugin, name))();
}

int main(int argc, char **argv)
{
    void *kept = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    plugin_call(kept, "plugin_init");
    for (int i = 2; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        plugin_call(plugin, "plugin_run");
        dlclose(plugin);
    }
    plugin_call(kept, "plugin_finalize");
    return 0;
}
