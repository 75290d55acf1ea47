// One core's stable sort of records whose first part is a code. Macros: those of sort_key.cl.
#pragma once

#include <ndcl/engines/sort_code.cl>

#define MOST_DIGIT_BITS 11
#define MOST_INSERTED 32

typedef global record_t* records_t;

INLINE int bits_in(KEY number) {
  return KEY_BITS - clz(number);
}

// Calls `step` with a few indices from `i` on at a time. It can then load all before it stores any,
// since a processor may hold a load back until it knows where each earlier store goes.
#define AT_ONCE 8
#define IN_STEPS(i, count, step)                           \
  {                                                        \
    size_t i = 0;                                          \
    ROLLED for (; i + AT_ONCE <= (count); i += AT_ONCE) {  \
      const int few = AT_ONCE;                             \
      step;                                                \
    }                                                      \
    ROLLED for (const int few = 1; i < (count); ++i) step; \
  }
#define EACH_OF_FEW UNROLL for (int k = 0; k < AT_ONCE; ++k) if (k < few)

typedef struct {
  KEY least;
  int shift;
  uint mask;
} digit_t;

INLINE uint digit_of(record_t record, digit_t digit) {
  return (FIRST_OF(record) - digit.least) >> digit.shift & digit.mask;
}

INLINE void count_few(records_t from, int few, digit_t digit, uint* counts) {
  uint digits[AT_ONCE];
  EACH_OF_FEW digits[k] = digit_of(from[k], digit);
  EACH_OF_FEW++ counts[digits[k]];
}

INLINE void move_few(records_t from, int few, digit_t digit, uint* next, records_t to) {
  record_t records[AT_ONCE];
  uint places[AT_ONCE];
  EACH_OF_FEW records[k] = from[k], places[k] = digit_of(records[k], digit);
  EACH_OF_FEW places[k] = next[places[k]]++;
  EACH_OF_FEW to[places[k]] = records[k];
}

// Records that are in order by what is left of their codes, less `least`, after a shift.
typedef struct {
  uint first, end;
  KEY least;
  int shift;
} stretch_t;

// A radix sort by as many of the top bits as tell nearly all records apart. Gives the one of `from`
// and `to` that has them afterwards.
OUTLINED records_t sort_by_top_bits(records_t from, records_t to, uint count, stretch_t* stretch) {
  KEY least = -1, most = 0;
  for (size_t i = 0; i < count; ++i) {
    const KEY code = FIRST_OF(from[i]);
    least = code < least ? code : least, most = code > most ? code : most;
  }
  stretch->least = least, stretch->shift = 0;
  if (least >= most) return from;

  // Few of a float's exponents are in use, so their bits tell little.
  const int bits = bits_in(most - least), count_bits = bits_in(count);
  const int idle = IS_FLOATING ? max(bits - FRACTION_BITS - 2, 0) : 0;
  const int wanted = min(bits, count_bits + 5 + idle);
  const int widest = clamp(count_bits - 2, 6, MOST_DIGIT_BITS);
  const int rounds = (wanted + widest - 1) / widest;
  const int width = min(widest, (bits + rounds - 1) / rounds);
  stretch->shift = max(bits - rounds * width, 0);

  ROLLED for (int round = 0; round < rounds; ++round) {
    const digit_t digit = {least, stretch->shift + round * width, (1 << width) - 1};
    uint next[1 << MOST_DIGIT_BITS];
    for (int value = 0; value <= digit.mask; ++value) next[value] = 0;
    IN_STEPS(i, count, count_few(from + i, few, digit, next))
    for (uint value = 0, sum = 0; value <= digit.mask; ++value)
      sum += next[value], next[value] = sum - next[value];
    IN_STEPS(i, count, move_few(from + i, few, digit, next, to))
    const records_t filled = to;
    to = from, from = filled;
  }
  return from;
}

INLINE void sort_by_insertion(records_t records, int count) {
  for (int i = 1; i < count; ++i) {
    const record_t record = records[i];
    int place = i;
    for (; place > 0 && FIRST_OF(records[place - 1]) > FIRST_OF(record); --place)
      records[place] = records[place - 1];
    records[place] = record;
  }
}

// Takes the next run of records with equal top bits that is out of order off a stretch. It is empty
// if there is none.
INLINE stretch_t next_tangle(records_t records, stretch_t* stretch) {
#define TOP_BITS(i) ((FIRST_OF(records[i]) - stretch->least) >> stretch->shift)
  size_t end = stretch->shift == 0 ? stretch->end : (size_t)stretch->first + 1;
  while (end < stretch->end && FIRST_OF(records[end - 1]) <= FIRST_OF(records[end])) ++end;
  if (end >= stretch->end) return (stretch_t){0, 0};
  size_t first = end - 1;
  const KEY top = TOP_BITS(first);
  while (first > stretch->first && TOP_BITS(first - 1) == top) --first;
  while (end < stretch->end && TOP_BITS(end) == top) ++end;
  stretch->first = end;
  return (stretch_t){first, end};
}

// Gives the one of the two arrays that has the records afterwards.
OUTLINED records_t sort_records(records_t given, records_t spare, uint count) {
  // Each stretch but the first has at least 11 bits fewer than the one that it is a part of.
  stretch_t open[2 + KEY_BITS / 11] = {{0, count}};
  const records_t records = sort_by_top_bits(given, spare, count, open);
  if (records == spare) spare = given;
  for (int depth = 0; depth >= 0;) {
    const stretch_t tangle = next_tangle(records, open + depth);
    const records_t own = records + tangle.first;
    const uint length = tangle.end - tangle.first;
    if (length == 0) {
      --depth;
    } else if (length <= MOST_INSERTED) {
      sort_by_insertion(own, length);
    } else {
      open[++depth] = tangle;
      const records_t sorted = sort_by_top_bits(own, spare + tangle.first, length, open + depth);
      for (size_t i = 0; sorted != own && i < length; ++i) own[i] = sorted[i];
    }
  }
  return records;
}
