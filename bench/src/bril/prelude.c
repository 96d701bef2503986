// What a Bril program needs when it is written as C.

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static __attribute__((noreturn)) void fail(const char *why) { fprintf(stderr, "error: %s\n", why); exit(2); }
static inline int64_t divide(int64_t a, int64_t b) {
  if (!b) fail("division by zero");
  return b == -1 ? 0 - (uint64_t)a : a / b;
}
static inline uint32_t int2char(int64_t c) {
  if (c < 0 || c > 0x10ffff || (c >= 0xd800 && c < 0xe000)) fail("not a character");
  return c;
}
static inline int64_t float2bits(double x) {
  int64_t b;
  memcpy(&b, &x, 8);
  return isnan(x) ? 0x7ff8000000000000 : b;
}
static inline double bits2float(int64_t b) { double x; memcpy(&x, &b, 8); return x; }
static void print_int(int64_t x) { printf("%" PRId64, x); }
static void print_bool(_Bool x) { fputs(x ? "true" : "false", stdout); }
static void print_char(uint32_t c) {
  int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
  putchar(more ? (0xff80 >> more) | (c >> 6 * more) : c);
  while (more--) putchar(0x80 | ((c >> 6 * more) & 0x3f));
}
static void print_float(double x) {
  char text[64], *e;
  if (isnan(x)) { fputs("NaN", stdout); return; }
  if (isinf(x)) { fputs(x < 0 ? "-Infinity" : "Infinity", stdout); return; }
  if (x == 0 || fabs(log10(fabs(x))) < 10) { printf("%.17f", x); return; }
  sprintf(text, "%.17e", x);
  *(e = strchr(text, 'e')) = 0;
  printf("%se%+d", text, atoi(e + 1));
}
#define read_int(s) strtoll(s, 0, 10)
#define read_bool(s) !strcmp(s, "true")
#define read_float(s) strtod(s, 0)
static uint32_t read_char(const char *s) {
  int more = strlen(s) - 1;
  uint32_t c = (unsigned char)*s & (more ? 0x3f >> more : 0x7f);
  while (*++s) c = c << 6 | (*s & 0x3f);
  return c;
}
