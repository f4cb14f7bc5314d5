#include "call_tree.h"

void tree_charge(struct call_tree *tree, const uint64_t counters[COUNTERS])
{
    struct node *node = &tree->nodes[tree->current];
    for (int k = 0; k < COUNTERS; k++) {
        node->counters[k] += counters[k] - tree->charged[k];
        tree->charged[k] = counters[k];
    }
}

/* Moves to the child for `function`, adding it if it is new. False if there is no room. */
static bool descend(struct call_tree *tree, uint32_t function, bool tail_called)
{
    uint32_t *link = &tree->nodes[tree->current].first_child;
    while (*link && tree->nodes[*link].function != function)
        link = &tree->nodes[*link].next_sibling;
    if (!*link) {
        if (tree->used == tree->capacity)
            return false;
        *link = tree->used++;
        tree->nodes[*link].function = function;
        tree->nodes[*link].parent = tree->current;
    }
    tree->current = *link;
    tree->nodes[*link].tail_called = tail_called;
    tree->nodes[*link].calls++;
    return true;
}

void tree_call(struct call_tree *tree, uint32_t function)
{
    if (tree->unrecorded || !descend(tree, function, false))
        tree->unrecorded++;
}

void tree_tail_call(struct call_tree *tree, uint32_t function)
{
    if (tree->unrecorded)
        return;
    /* A jump back to a function of the same frame is a loop, and must not deepen the tree. */
    for (uint32_t at = tree->current;; at = tree->nodes[at].parent) {
        if (tree->nodes[at].function == function) {
            tree->nodes[at].calls += at != tree->current;
            tree->current = at;
            return;
        }
        if (!tree->nodes[at].tail_called)
            break;
    }
    descend(tree, function, true);
}

void tree_return(struct call_tree *tree)
{
    if (tree->unrecorded) {
        tree->unrecorded--;
        return;
    }
    while (tree->nodes[tree->current].tail_called)
        tree->current = tree->nodes[tree->current].parent;
    tree->current = tree->nodes[tree->current].parent;
}
