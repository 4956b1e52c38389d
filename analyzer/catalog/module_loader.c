#include "analyzer/catalog/module_loader.h"

#include <dlfcn.h>
#include <string.h>

#include "analyzer/catalog/module_options.h"
#include "config.h"

static char *installed_pattern_folder(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bindir = g_path_get_dirname(program ?: "");
    return g_canonicalize_filename(PRIVATE_LIBDIR_FROM_BINDIR "/patterns", g_path_is_absolute(bindir) ? bindir : NULL);
}

static char *module_find(const char *name, GError **error)
{
    if (strchr(name, '/')) {
        if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
            return g_strdup(name);
        fail(error, "there is no such file");
        return NULL;
    }
    g_autofree char *installed = installed_pattern_folder();
    g_autofree char *search_path = g_strjoin(":", ".", g_getenv("PATAN_PATTERN_PATH") ?: "", installed, NULL);
    g_auto(GStrv) folders = g_strsplit(search_path, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_strconcat(*folder, "/", name, g_str_has_suffix(name, ".so") ? "" : ".so", NULL);
        if (**folder && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    fail(error, "it is not in the current folder, in PATAN_PATTERN_PATH or in %s; give the path of the .so file",
         installed);
    return NULL;
}

static bool module_open(struct catalog *catalog, const char *argument, GError **error)
{
    /* A path and a value may both hold colons, so the name is the longest beginning at which there is a module. */
    g_autofree char *name = g_strdup(argument), *path = module_find(name, error);
    for (char *colon; !path && (colon = strrchr(name, ':')); path = module_find(name, NULL))
        *colon = '\0';
    if (!path)
        return false;
    g_clear_error(error);
    /* Never closed: its callbacks and texts are in use until patan exits. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(error, "%s; build it with cc -shared -fPIC", dlerror());
    const patan_module *module = dlsym(library, G_STRINGIFY(PATAN_MODULE_SYMBOL));
    if (!module)
        return fail(error, "it declares no patterns; add PATAN_MODULE(...) to its source");
    const size_t *interface_size = dlsym(library, "patan_interface_size");
    if (interface_size && *interface_size > PATAN_INTERFACE_SIZE)
        return fail(error, MODULE_IS_NEWER);
    const char *settings = argument + strlen(name);
    return catalog_add_module(catalog, module, name, error) &&
           module_options_set(array_last(&catalog->modules), settings + (*settings == ':'), error);
}

bool module_load(struct catalog *catalog, const char *argument, GError **error)
{
    if (module_open(catalog, argument, error))
        return true;
    g_prefix_error(error, "cannot use pattern module %s: ", argument);
    return false;
}
