#include "call_tree.h"

void tree_charge(struct call_tree *tree, const uint64_t counters[COUNTERS])
{
    struct node *node = &tree->nodes[tree->current];
    for (int k = 0; k < COUNTERS; k++) {
        node->counters[k] += counters[k] - tree->charged[k];
        tree->charged[k] = counters[k];
    }
}

static bool was_jumped_to(const struct call_tree *tree, uint32_t node)
{
    return node && !tree->nodes[node].returns_to;
}

/* Moves to the child for `function`, adding it if it is new. False if there is no room. */
static bool descend(struct call_tree *tree, uint32_t function, uint32_t returns_to)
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
    tree->nodes[*link].returns_to = returns_to;
    tree->nodes[*link].calls++;
    return true;
}

void tree_call(struct call_tree *tree, uint32_t function, uint32_t returns_to)
{
    if (tree->unrecorded || !descend(tree, function, returns_to))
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
        if (!was_jumped_to(tree, at))
            break;
    }
    descend(tree, function, 0);
}

/* One return may end several calls, as in libgcc's multiplication of a double by zero. If it goes
 * back to none of them, it ends the latest. */
void tree_return(struct call_tree *tree, uint32_t target)
{
    if (tree->unrecorded) {
        tree->unrecorded--;
        return;
    }
    uint32_t ended = tree->current;
    while (ended && tree->nodes[ended].returns_to != target)
        ended = tree->nodes[ended].parent;
    if (!ended)
        for (ended = tree->current; was_jumped_to(tree, ended);)
            ended = tree->nodes[ended].parent;
    tree->current = tree->nodes[ended].parent;
}
