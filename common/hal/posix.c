/* Input, output and memory, on Linux and macOS. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "port.h"

void hal_setup(enum clock_mode mode)
{
    (void)mode; /* the operating system owns the clock */
    hal_prepare_stacks();
}

size_t hal_read(void *bytes, size_t capacity)
{
    ssize_t length = read(STDIN_FILENO, bytes, capacity);
    return length < 0 ? 0 : (size_t)length;
}

void hal_write(const void *bytes, size_t length)
{
    for (const char *next = bytes; length > 0;) {
        ssize_t written = write(STDOUT_FILENO, next, length);
        if (written <= 0)
            hal_exit(1); /* nobody is listening any more */
        next += written;
        length -= (size_t)written;
    }
}

void hal_send_str(const char *line)
{
    hal_write(line, strlen(line));
    hal_write("\n", 1);
}

void hal_exit(int status)
{
    _exit(status);
}

uint8_t *hal_memory_above(size_t guard, size_t size)
{
    uint8_t *area = mmap(NULL, guard + size + HAL_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (area == MAP_FAILED || mprotect(area + guard, size, PROT_READ | PROT_WRITE) != 0) {
        hal_send_str("out of memory");
        hal_exit(1);
    }
    return area + guard;
}

uint8_t *hal_guarded_memory(size_t size)
{
    return hal_memory_above(HAL_PAGE, size);
}
