# A compiled library, behind the glue that LIBRARY_GLUE names. dropin.mk includes this.
GLUE := $(LIBRARY_GLUE).c start.c
DEFINES += -DRUNNER_START=kemrig_library_start

ifeq ($(TARGET),hosted)
GLUE += $(if $(filter shared,$(LIBRARY_KIND)),shared.c)
LDLIBS += -ldl -lpthread -lm
# A shared library's calls of these then reach the runner's, whatever it defines or depends on.
EXPORTED := randombytes PQCLEAN_randombytes randombytes_internal_void_voidstar_longlong
LDLIBS += $(if $(filter shared,$(LIBRARY_KIND)),$(EXPORTED:%=-Wl,--export-dynamic-symbol=%))
# A board that builds says where its runners will find the build tree.
DEFINES += $(if $(TREE_ON_BOARD),-DLIBRARY_COPIES="$(TREE_ON_BOARD)/$(HERE)include/copies")
else
GLUE += runtime.c $(if $(LIBRARY_EMBEDDED),c_library.c atomics.S embedded.S)
LINKER_SCRIPTS += $(if $(filter shared,$(LIBRARY_KIND)),$(COMPAT)/libraries/embedded.ld)
DEFINES += -DLIBRARY_WITHOUT_LIBC $(addprefix -DPROCESSOR_HAS_,$(FEATURES))
ifneq ($(LIBRARY_ON_LIBCRYPTO),)
LDLIBS := $(filter-out -lcrypto,$(LDLIBS)) $(HERE)include/libcrypto.a
DEFINES += -DLIBRARY_ON_LIBCRYPTO
endif
endif
GLUE_SOURCES := $(addprefix $(COMPAT)/libraries/,$(GLUE))
