/* Attributes a span's counters to call paths. */
#ifndef KEMRIG_EMULATOR_CALL_TREE_H
#define KEMRIG_EMULATOR_CALL_TREE_H

#include "model.h"

/* Node 0 is the root, so 0 also ends a list of children. A parent precedes its children. */
struct node {
    uint32_t function, parent, first_child, next_sibling;
    uint32_t returns_to; /* from the latest entry; 0 after a jump, which shares its caller's */
    uint32_t padding;
    uint64_t calls;
    uint64_t counters[COUNTERS];
};

struct call_tree {
    struct node *nodes;
    uint32_t capacity, used, current;
    uint32_t unrecorded; /* open calls that found no room, and count towards `current` */
    uint64_t charged[COUNTERS];
};

/* Gives the current node whatever was counted since the last charge. */
void tree_charge(struct call_tree *tree, const uint64_t counters[COUNTERS]);

void tree_call(struct call_tree *tree, uint32_t function, uint32_t returns_to);
void tree_tail_call(struct call_tree *tree, uint32_t function);
void tree_return(struct call_tree *tree, uint32_t target);

#endif
