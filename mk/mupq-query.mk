# Run with -n at the top of a pqm4 or pqax checkout. Prints, as KEY=value lines, what its Makefiles
# say about the implementation at IMPLEMENTATION_PATH. It builds nothing and writes nothing.
SRCDIR := .
NAME := $(subst /,_,$(IMPLEMENTATION_PATH))
ELF := elf/$(NAME)_speed.elf

-include mk/config.mk
PLATFORM_FLAGS := $(CPPFLAGS) $(CFLAGS)
include mk/crypto.mk
-include mupq/mk/host-crypto.mk

CPPFLAGS :=
CFLAGS :=
-include $(IMPLEMENTATION_PATH)/config.mk mk/$(NAME).mk

# Flags that are set on a target can be seen only from its recipe.
.DEFAULT_GOAL := $(ELF)
.PHONY: $(ELF)
$(ELF):
	@:$(info FLAGS=$(CPPFLAGS) $(CFLAGS))
	@:$(foreach key,PLATFORM_FLAGS SYMCRYPTO_SRC HOST_SYMCRYPTO_SRC,$(info $(key)=$($(key))))
