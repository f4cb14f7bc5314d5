/* flock(2) for a board's shell, since BusyBox may have no flock command. The lock belongs to the
 * open file, so it lasts until the shell closes that.
 *
 * Standard input gives two digits: a descriptor, and LOCK_SH (1) or LOCK_EX (2). This never waits.
 * The exit status is 0 or an errno value. */

enum { WITHOUT_WAITING = 4 };

#ifdef __aarch64__
enum { READ = 63, FLOCK = 32, EXIT = 93 };

static long system_call(long number, long first, long second, long third)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = first;
    register long x1 __asm__("x1") = second;
    register long x2 __asm__("x2") = third;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
}
#else
enum { READ = 0, FLOCK = 73, EXIT = 60 };

static long system_call(long number, long first, long second, long third)
{
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third)
                     : "rcx", "r11", "memory");
    return number;
}
#endif

void _start(void)
{
    char digits[2] = {0};
    system_call(READ, 0, (long)digits, sizeof digits);
    long result = system_call(FLOCK, digits[0] - '0', (digits[1] - '0') | WITHOUT_WAITING, 0);
    system_call(EXIT, -result, 0, 0);
}
