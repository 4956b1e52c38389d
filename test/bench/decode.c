/* decode TRACE.otf2: the least that any analyzer must do. Decodes every event on one thread, and prints their number.
 */
#include <glib.h>
#include <otf2/otf2.h>
#include <stdio.h>

static OTF2_CallbackCode on_location(void *locations, OTF2_LocationRef id, G_GNUC_UNUSED OTF2_StringRef name,
                                     G_GNUC_UNUSED OTF2_LocationType type, G_GNUC_UNUSED uint64_t events,
                                     G_GNUC_UNUSED OTF2_LocationGroupRef process)
{
    g_array_append_val((GArray *)locations, id);
    return OTF2_CALLBACK_SUCCESS;
}

static uint64_t decode_location(OTF2_Reader *archive, OTF2_LocationRef id)
{
    uint64_t count = 0;
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(archive, id);
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(archive, id);
    if (definitions) {
        OTF2_Reader_ReadAllLocalDefinitions(archive, definitions, &count);
        OTF2_Reader_CloseDefReader(archive, definitions);
    }
    OTF2_Reader_ReadAllLocalEvents(archive, events, &count);
    OTF2_Reader_CloseEvtReader(archive, events);
    return count;
}

int main(int argc, char **argv)
{
    OTF2_Reader *archive = argc == 2 ? OTF2_Reader_Open(argv[1]) : NULL;
    if (!archive)
        return EXIT_FAILURE;
    OTF2_Reader_SetSerialCollectiveCallbacks(archive);
    g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(OTF2_LocationRef));
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(archive);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_Reader_RegisterGlobalDefCallbacks(archive, definitions, callbacks, locations);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count, total = 0;
    OTF2_Reader_ReadAllGlobalDefinitions(archive, definitions, &count);

    for (guint i = 0; i < locations->len; i++)
        OTF2_Reader_SelectLocation(archive, g_array_index(locations, OTF2_LocationRef, i));
    OTF2_Reader_OpenDefFiles(archive);
    OTF2_Reader_OpenEvtFiles(archive);
    for (guint i = 0; i < locations->len; i++)
        total += decode_location(archive, g_array_index(locations, OTF2_LocationRef, i));
    printf("%" G_GUINT64_FORMAT "\n", total);
    return OTF2_Reader_Close(archive) != OTF2_SUCCESS;
}
