// Finds and numbers the roots of components.cl. An item takes a word.
#include <ndcl/ops/measure/components.cl>
#include <ndcl/ops/measure/racing.cl>

// Any ancestor will do for a parent.
#define PARENT_OF(node) RACING_READ(&PARENT(node))
#define SET_PARENT(node, parent) RACING_WRITE(&PARENT(node), parent)

INLINE int root_of(global int* parents, int node, const components_t* layout) {
  for (int parent = PARENT_OF(node); parent != node;) {
    const int next = PARENT_OF(parent);
    if (next != parent) SET_PARENT(node, next);
    node = parent, parent = next;
  }
  return node;
}

OUTLINED void unite(global int* parents, int a, int b, const components_t* layout) {
  a = root_of(parents, a, layout), b = root_of(parents, b, layout);
  while (a != b) {
    const int later = max(a, b), earlier = min(a, b);
    const int found = atomic_cmpxchg(&PARENT(later), later, earlier);
    if (found == later) return;
    a = root_of(parents, found, layout), b = root_of(parents, earlier, layout);
  }
}

#define FOR_EACH_BIT(bits) for (uint rest = (bits), bit; (bit = rest & -rest) != 0; rest ^= bit)
#define FOR_EACH_NODE(word)                                       \
  for (int node = first_node(number, layout),                     \
           end = node + popcount(starts_in(word, layout->joins)); \
       node < end; ++node)
#define LAST_BIT 0x80000000u

// Where a word of a row touches one of an earlier row: a bit of each straight contact that nothing
// else makes, and the bits that touch only the one before or after.
typedef struct {
  uint other, before, after;
  uint straight, backward, forward;
} contacts_t;

// `made` are places at which two earlier rows already join these.
INLINE contacts_t contacts_of(global const uint* words, index_t number, index_t other,
                              index_t column, uint made, bool has_corners,
                              const components_t* layout) {
  const bool has_before = layout->joins && column > 0;
  const bool has_after = layout->joins && has_corners && column + 1 < layout->words;
  const uint word = words[number];
  contacts_t own = {
      words[other], has_before ? words[other - 1] : 0, has_after ? words[other + 1] : 0, 0, 0, 0};
  const uint own_before = word << 1 | (has_before ? words[number - 1] >> 31 : 0);
  const uint other_before = own.other << 1 | own.before >> 31;
  const uint both = word & own.other, starts = both & ~(own_before & other_before);
  // The carry runs from a contact's start to beyond its end, unless it meets such a place.
  own.straight =
      layout->joins ? (((ulong)(both & ~made) + starts) & ~(ulong)both) >> 1 : both & ~made;
  if (layout->joins && has_corners) {
    const uint own_after = word >> 1 | (has_after ? words[number + 1] << 31 : 0);
    own.backward = word & ~own.other & other_before & ~own_before;
    own.forward = word & ~own.other & (own.other >> 1 | own.after << 31) & ~own_after;
  }
  return own;
}

kernel void start_runs(global const uint* words, global int* parents, components_t given) {
  const components_t* const layout = &given;
  const index_t number = get_global_id(0);
  if (number >= layout->all_words) return;
  if (number == 0) parents[0] = 0;
  const uint word = words[number];
  FOR_EACH_NODE(word) PARENT(node) = node;
  if ((word & layout->joins & 1) && number % (index_t)layout->words > 0 &&
      (words[number - 1] & LAST_BIT))
    PARENT(first_node(number, layout)) = node_at(number - 1, words[number - 1], LAST_BIT, layout);
}

OUTLINED void join_word(global const uint* words, uint seeds, global int* parents, index_t number,
                        const components_t* layout, const adjacency_t* adjacency,
                        global const neighbour_t* neighbours) {
  const uint word = words[number];
  index_t row = number;
  const index_t column = next_digit(&row, layout->words),
                down = adjacency->strides[0] * layout->words;
  const int ends = ends_at(row, adjacency);
#define UNITE(node) unite(parents, node_at(number, word, bit, layout), node, layout)
  uint open =
      ends & layout->open_ends ? starts_in(word, layout->joins) : starts_in(seeds, layout->joins);
  if (layout->are_rows_open && column == 0) open |= word & 1;
  if (layout->are_rows_open && column + 1 == layout->words)
    open |= word & 1u << (layout->length - 1) % 32;
  FOR_EACH_BIT(open) UNITE(0);

  for (int i = adjacency->neighbours / 2; i-- > 0;) {
    if (ends & neighbours[i].ends) continue;
    const index_t other = number + neighbours[i].offset * layout->words;
    const uint made = (neighbours[i].ends & 3) == 0 && (ends & 1) == 0
                          ? words[number - down] & words[other - down]
                          : 0;
    const contacts_t own = contacts_of(words, number, other, column, made,
                                       neighbours[i].steps < layout->connectivity, layout);
    FOR_EACH_BIT(own.straight) UNITE(node_at(other, own.other, bit, layout));
    FOR_EACH_BIT(own.backward)
    UNITE(bit == 1 ? node_at(other - 1, own.before, LAST_BIT, layout)
                   : node_at(other, own.other, bit >> 1, layout));
    FOR_EACH_BIT(own.forward)
    UNITE(bit == LAST_BIT ? node_at(other + 1, own.after, 1, layout)
                          : node_at(other, own.other, bit << 1, layout));
  }
}

// The seeds may be null.
kernel void join_runs(global const uint* words, global const uint* seeds, global int* parents,
                      components_t layout, adjacency_t adjacency,
                      global const neighbour_t* neighbours) {
  const index_t number = get_global_id(0);
  if (number < layout.all_words && words[number] != 0)
    join_word(words, seeds ? seeds[number] : 0, parents, number, &layout, &adjacency, neighbours);
}

kernel void count_roots(global const uint* words, global int* parents, global int* counts,
                        components_t given) {
  const components_t* const layout = &given;
  const index_t number = get_global_id(0);
  if (number >= layout->all_words) return;
  int count = 0;
  FOR_EACH_NODE(words[number]) {
    const int root = root_of(parents, node, layout);
    if (root != node) SET_PARENT(node, root);
    count += root == node;
  }
  counts[number] = count;
}

// A root's parent becomes the complement of its label. `ends` has the running sums of the counts.
kernel void number_roots(global const uint* words, global int* parents, global const int* ends,
                         components_t given) {
  const components_t* const layout = &given;
  const index_t number = get_global_id(0);
  if (number >= layout->all_words) return;
  if (number == 0) parents[0] = ~1;
  const int earlier = number == 0 ? 0 : ends[number - 1];
  if (ends[number] == earlier) return;
  int label = earlier + layout->has_outside;
  FOR_EACH_NODE(words[number]) {
    if (PARENT(node) == node) PARENT(node) = ~++label;
  }
}
