/* A job is words separated by white space. A record is '@', a JSON object and a newline. */
#include "runner.h"

static int next_character(void)
{
    static uint8_t input[WIRE_BYTES];
    static size_t used, length;
    if (used == length) {
        used = 0;
        length = hal_read(input, sizeof input);
    }
    return used < length ? input[used++] : -1;
}

static int next_visible(void)
{
    int c;
    do
        c = next_character();
    while (c >= 0 && c <= ' ');
    return c;
}

void wire_refuse(const char *reason)
{
    hal_send_str("the runner cannot follow its job:");
    hal_send_str(reason);
    hal_exit(2);
}

bool wire_word(char word[WORD_LIMIT])
{
    size_t length = 0;
    for (int c = next_visible(); c > ' '; c = next_character()) {
        if (length == WORD_LIMIT - 1)
            wire_refuse("a word is too long");
        word[length++] = (char)c;
    }
    word[length] = 0;
    return length > 0;
}

uint64_t wire_number(void)
{
    char word[WORD_LIMIT];
    uint64_t value = 0;
    if (!wire_word(word))
        wire_refuse("a number is missing");
    for (const char *c = word; *c; c++) {
        if (*c < '0' || *c > '9')
            wire_refuse("a number is malformed");
        value = 10 * value + (uint64_t)(*c - '0');
    }
    return value;
}

static int next_nibble(void)
{
    int c = next_visible();
    if (c >= '0' && c <= '9')
        return c - '0';
    if (c < 'a' || c > 'f')
        wire_refuse("hexadecimal is malformed");
    return c - 'a' + 10;
}

void wire_bytes(uint8_t *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        int high = next_nibble();
        bytes[i] = (uint8_t)(high << 4 | next_nibble());
    }
}

static uint8_t output[WIRE_BYTES];
static size_t output_length;
static uint32_t crc = UINT32_MAX; /* zlib's CRC-32 of every record so far */
static int64_t records;

static void flush(void)
{
    static uint32_t table[256];
    if (table[1] == 0)
        for (uint32_t byte = 0; byte < 256; byte++) {
            table[byte] = byte;
            for (int bit = 0; bit < 8; bit++)
                table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
        }
    for (size_t i = 0; i < output_length; i++)
        crc = crc >> 8 ^ table[(crc ^ output[i]) & 255];
    hal_write(output, output_length);
    output_length = 0;
}

static void put_character(char c)
{
    if (output_length == sizeof output)
        flush();
    output[output_length++] = (uint8_t)c;
}

static void put_text(const char *text)
{
    while (*text)
        put_character(*text++);
}

static void put_number(uint64_t value)
{
    if (value >= 10)
        put_number(value / 10);
    put_character((char)('0' + value % 10));
}

static void put_key(const char *key)
{
    put_text(",\"");
    put_text(key);
    put_text("\":");
}

void record_begin(const char *event)
{
    put_text("@{\"event\":\"");
    put_text(event);
    put_character('"');
}

void record_number(const char *key, int64_t value)
{
    put_key(key);
    if (value < 0)
        put_character('-');
    put_number(value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void record_text(const char *key, const char *text)
{
    put_key(key);
    put_character('"');
    put_text(text);
    put_character('"');
}

void record_bytes(const char *key, const uint8_t *bytes, size_t length)
{
    put_key(key);
    put_character('"');
    for (size_t i = 0; i < length; i++) {
        put_character("0123456789abcdef"[bytes[i] >> 4]);
        put_character("0123456789abcdef"[bytes[i] & 15]);
    }
    put_character('"');
}

void record_numbers(const char *key, const uint64_t *values, size_t count)
{
    put_key(key);
    put_character('[');
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            put_character(',');
        put_number(values[i]);
    }
    put_character(']');
}

void record_end(void)
{
    put_text("}\n");
    flush();
    records++;
}

void record_last(void)
{
    uint32_t checksum = ~crc;
    record_begin("end");
    record_number("records", records);
    record_number("crc32", checksum);
    record_end();
}
