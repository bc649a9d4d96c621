# Needs wabt 1.0.40 or later and the SIMDe headers, both installed under WABT:
#
#   micromamba create -p DIR -c conda-forge wabt simde
#   make WABT=DIR

WABT ?= /usr/local
KERNEL ?= ../../build/kernel.wasm
OUT ?= ../../build/c
CFLAGS ?= -O2

RUNTIME = $(WABT)/share/wabt/wasm2c

$(OUT)/guard: guard.c $(OUT)/kernel.c
	$(CC) $(CFLAGS) -I$(OUT) -I$(RUNTIME) -isystem $(WABT)/include -o $@ $^ \
		$(wildcard $(RUNTIME)/*.c) -lm

$(OUT)/kernel.c: $(KERNEL)
	mkdir -p $(OUT)
	$(WABT)/bin/wasm2c --module-name kernel $< -o $@
