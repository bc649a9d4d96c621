// Guards standard input with the kernel, which wasm2c has turned into C. It prints each finding as a
// line of JSON, and exits with 1 after a stop. docs/kernel.md describes the calls.
//
//   ./guard [NAME VALUE]... < text        such as: ./guard preset '"strict"' < ../loop.txt

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"
#include "wasm-rt-exceptions.h"
#include "wasm-rt-impl.h"

enum { KERNEL_VERSION = 1, FINDINGS_WAITING = -1, EXIT_STOPPED = 1, EXIT_ERROR = 2 };

static w2c_kernel kernel;

// Memory may move in any call, so a pointer is good only until the next.
static char *at(u32 address) { return (char *)w2c_kernel_memory(&kernel)->data + address; }

static void set_option(u32 config, const char *name, const char *value) {
  u32 name_bytes = strlen(name), value_bytes = strlen(value);
  char *input = at(w2c_kernel_input(&kernel, name_bytes + value_bytes));
  memcpy(input, name, name_bytes);
  memcpy(input + name_bytes, value, value_bytes);
  w2c_kernel_setOption(&kernel, config, name_bytes, value_bytes);
}

// Returns whether one of them was a stop.
static bool print_findings(void) {
  bool is_stopped = false;
  for (u32 finding; (finding = w2c_kernel_nextFinding(&kernel));) {
    puts(at(finding));
    // Quotes in the model's own text are escaped, so it cannot spell this.
    is_stopped |= strstr(at(finding), "\"action\":\"stop\"") != NULL;
  }
  return is_stopped;
}

static bool guard_input(u32 stream) {
  for (;;) {
    u32 room = w2c_kernel_room(&kernel, stream);
    u32 written = fread(at(w2c_kernel_cursor(&kernel, stream)), 1, room, stdin);
    if (written == 0) return false;
    s32 answer = w2c_kernel_advance(&kernel, stream, written);
    if (answer == FINDINGS_WAITING && print_findings()) return true;
  }
}

int main(int argc, char **argv) {
  wasm_rt_init();
  wasm2c_kernel_instantiate(&kernel);
  if (argc % 2 == 0 || w2c_kernel_version(&kernel) != KERNEL_VERSION) {
    fprintf(stderr, "usage: guard [NAME VALUE]... < text, with kernel version %d\n", KERNEL_VERSION);
    return EXIT_ERROR;
  }

  // A call that fails traps, and comes back here.
  if (wasm_rt_impl_try() != WASM_RT_TRAP_NONE) {
    u32 error = w2c_kernel_lastError(&kernel);
    fprintf(stderr, "%s\n", error ? at(error) : "the kernel trapped");
    return EXIT_ERROR;
  }

  u32 config = w2c_kernel_openConfig(&kernel);
  for (int i = 1; i < argc; i += 2) set_option(config, argv[i], argv[i + 1]);
  u32 stream = w2c_kernel_openStream(&kernel, config, false);
  bool is_stopped = guard_input(stream);

  w2c_kernel_closeStream(&kernel, stream);
  w2c_kernel_closeConfig(&kernel, config);
  wasm2c_kernel_free(&kernel);
  wasm_rt_free();
  return is_stopped ? EXIT_STOPPED : EXIT_SUCCESS;
}
