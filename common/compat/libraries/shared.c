/* Loads a shared library by its path. Linked by name, the system's copy could take its place. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "glue.h"

/* Constructors come here, before the runner can speak. */
static void *required(void *found)
{
    if (!found) {
        fprintf(stderr, "cannot load the library: %s\n", dlerror());
        exit(1);
    }
    return found;
}

/* What it depends on may lie beside it, where the loader does not look. */
static void load_neighbours(void)
{
    static const char *const paths[] = {LIBRARY_NEIGHBOURS NULL};
    for (const char *const *path = paths; *path; path++)
        if (!dlopen(strrchr(*path, '/') + 1, RTLD_NOW | RTLD_NOLOAD))
            dlopen(*path, RTLD_NOW);
}

void *kemrig_library_symbol(const char *name)
{
    static void *library;
    if (!library) {
        load_neighbours();
        library = required(dlopen(LIBRARY_PATH, RTLD_NOW));
    }
    return required(dlsym(library, name));
}
