/* The job's way over a UART, which holds one byte and which nothing reads during a call. So the
 * runner asks for each frame, and kemrig sends no other. serial_link.py is the far end. */
#include <string.h>

#include "board.h"
#include "hal/port.h"

/* A frame is FRAME_START, so much of the job, and the Adler-32 of the whole job so far. */
enum { FRAME_START = 2, FRAME_BYTES = 508, ADLER_MODULUS = 65521 };
_Static_assert((int)FRAME_BYTES <= (int)WIRE_BYTES, "the runner reads a whole frame at once");

void hal_write(const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        board_send(((const uint8_t *)bytes)[i]);
}

static void send_number(uint32_t value)
{
    board_send(' ');
    for (int shift = 28; shift >= 0; shift -= 4)
        board_send((uint8_t)"0123456789abcdef"[value >> shift & 15]);
}

void send_notice(const char *word, uint32_t first, uint32_t second)
{
    board_send('#');
    hal_write(word, strlen(word));
    send_number(first);
    send_number(second);
    board_send('\n');
}

size_t hal_read(void *bytes, size_t capacity)
{
    static uint32_t low = 1, high;
    uint8_t *frame = bytes;
    uint32_t checksum = 0;
    (void)capacity;

    send_notice("more", 0, 0);
    while (board_receive() != FRAME_START) /* a UART may start with a stray byte */
        ;
    for (size_t i = 0; i < FRAME_BYTES; i++) {
        frame[i] = board_receive();
        low = (low + frame[i]) % ADLER_MODULUS;
        high = (high + low) % ADLER_MODULUS;
    }
    for (int i = 0; i < 4; i++)
        checksum = checksum << 8 | board_receive();
    if (checksum != (high << 16 | low)) {
        send_notice("noise", 0, 0);
        hal_exit(1);
    }
    return FRAME_BYTES;
}
