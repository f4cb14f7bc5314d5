/* The start-up code and system calls of a static Linux runner. */
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "hal.h"

int main(void);

#ifdef __x86_64__
__attribute__((force_align_arg_pointer)) /* the kernel pushes no return address */
#endif
_Noreturn void
_start(void)
{
    _exit(main());
}

int *__errno_location(void)
{
    static int value;
    return &value;
}

static long system_call(long number, long a, long b, long c, long d, long e, long f)
{
#ifdef __x86_64__
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    long result = number;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
#else
    register long x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    register long x8 __asm__("x8") = number;
    __asm__ volatile("svc #0"
                     : "+r"(x0)
                     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                     : "memory");
    long result = x0;
#endif
    if (result >= 0 || result < -4095)
        return result;
    errno = (int)-result;
    return -1;
}

long syscall(long number, ...)
{
    long a[5];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 5; i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);
    return system_call(number, a[0], a[1], a[2], a[3], a[4], 0);
}

ssize_t read(int fd, void *bytes, size_t length)
{
    return system_call(SYS_read, fd, (long)bytes, (long)length, 0, 0, 0);
}

ssize_t write(int fd, const void *bytes, size_t length)
{
    return system_call(SYS_write, fd, (long)bytes, (long)length, 0, 0, 0);
}

void *mmap(void *address, size_t length, int access, int flags, int fd, off_t offset)
{
    return (void *)system_call(SYS_mmap, (long)address, (long)length, access, flags, fd, offset);
}

int mprotect(void *address, size_t length, int access)
{
    return (int)system_call(SYS_mprotect, (long)address, (long)length, access, 0, 0, 0);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    return (int)system_call(SYS_clock_gettime, clock, (long)now, 0, 0, 0, 0);
}

/* Under other names, since C libraries' headers disagree on the type of a resource. */
int getrlimit_of(int resource, struct rlimit *limit) __asm__("getrlimit");
int getrlimit_of(int resource, struct rlimit *limit)
{
    return (int)system_call(SYS_prlimit64, 0, resource, 0, (long)limit, 0, 0);
}

int setrlimit_of(int resource, const struct rlimit *limit) __asm__("setrlimit");
int setrlimit_of(int resource, const struct rlimit *limit)
{
    return (int)system_call(SYS_prlimit64, 0, resource, (long)limit, 0, 0, 0);
}

int sigaltstack(const stack_t *stack, stack_t *earlier)
{
    return (int)system_call(SYS_sigaltstack, (long)stack, (long)earlier, 0, 0, 0, 0);
}

#ifdef __x86_64__
/* The kernel wants to be told how a handler returns: by rt_sigreturn. */
enum { HAS_RESTORER = 0x04000000 };
__attribute__((naked)) static void return_from_signal(void)
{
    __asm__("mov $15, %eax\n\tsyscall");
}
#else
enum { HAS_RESTORER = 0 };
#define return_from_signal NULL
#endif

/* Takes no mask of signals to block. */
int sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    struct {
        void (*handler)(int);
        unsigned long flags;
        void (*restorer)(void);
        uint64_t mask;
    } wanted = {action->sa_handler, (unsigned)action->sa_flags | HAS_RESTORER, return_from_signal,
                0},
      old = {0};
    long result =
        system_call(SYS_rt_sigaction, number, (long)&wanted, (long)&old, sizeof old.mask, 0, 0);
    if (earlier)
        *earlier = (struct sigaction){.sa_handler = old.handler, .sa_flags = (int)old.flags};
    return (int)result;
}

void _exit(int status)
{
    for (;;)
        system_call(SYS_exit_group, status, 0, 0, 0, 0, 0);
}

/* For other people's code, which may give up in these ways. */

void abort(void)
{
    hal_send_str("abort() was called");
    _exit(134);
}

void exit(int status)
{
    hal_send_str("exit() was called");
    _exit(status);
}
