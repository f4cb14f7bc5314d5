# An adapter's archives were compiled for a C library, which the static runner lacks. They get what a
# library does, as part of the runner, so that it counts in no code size. dropin.mk includes this.
ifeq ($(TARGET),static)
FOR_ARCHIVES := start.c runtime.c $(if $(LIBRARY_ON_LIBCRYPTO),c_library.c atomics.S embedded.S)
DEFINES += -DRUNNER_START=kemrig_library_start
RUNNER_CFLAGS += -DLIBRARY_BESIDE_SOURCES -DLIBRARY_WITHOUT_LIBC
RUNNER_CFLAGS += $(addprefix -DPROCESSOR_HAS_,$(FEATURES))
RUNNER_CFLAGS += $(if $(LIBRARY_ON_LIBCRYPTO),-DLIBRARY_ON_LIBCRYPTO -idirafter $(HERE)include)
endif
