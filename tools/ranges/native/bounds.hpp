/* The graph of every integer that a multiplier computes, and sound bounds on its nodes. */
#ifndef RANGES_BOUNDS_HPP
#define RANGES_BOUNDS_HPP

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <vector>

#include "lanes.h"

using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64, "every int64_t must be exact");

/* More than the relative error of a few operations on Real. */
constexpr Real ROUNDING = 0x1p-60L;

struct Interval {
    Real low, high;

    Real magnitude() const
    {
        return std::max(-low, high);
    }
    bool within(Interval outer) const
    {
        return outer.low <= low && high <= outer.high;
    }
    void intersect(Interval other)
    {
        low = std::max(low, other.low);
        high = std::min(high, other.high);
    }
    /* The integers of the interval, given that either end may be wrong by `error`. */
    Interval integers(Real error) const
    {
        error += magnitude() * ROUNDING;
        return {std::ceil(low - error), std::floor(high + error)};
    }
};

enum Operation { UNKNOWN, SUM, PRODUCT, FLOOR }; /* anything, a + b, a * b, floor(a / 2^shift) */

struct sym_node {
    Operation operation;
    sym_value a, b;
    int shift;
    Interval range;
    long age; /* greater than that of its operands */
};

/* A node's value as a combination of earlier nodes, plus something within `rest`. */
class AffineForm
{
    struct Term {
        const sym_node *node;
        Real weight, spread;
    };
    std::vector<Term> terms;
    Interval rest;
    Real error;

    void add_rest(Real low, Real high)
    {
        rest = {rest.low + low, rest.high + high};
        error += (rest.magnitude() + std::abs(low) + std::abs(high)) * ROUNDING;
    }
    void add(Real weight, sym_value value)
    {
        add_rest(weight * value.offset, weight * value.offset);
        if (!value.node)
            return;
        auto term = std::find_if(terms.begin(), terms.end(),
                                 [&](const Term &t) { return t.node == value.node; });
        if (term == terms.end())
            term = terms.insert(term, {value.node, 0, 0});
        Interval range = value.node->range;
        weight *= value.scale;
        error += (std::abs(term->weight) + std::abs(weight)) * range.magnitude() * ROUNDING;
        term->weight += weight;
        bool linear = value.node->operation == SUM || value.node->operation == FLOOR;
        term->spread = linear ? std::abs(term->weight) * (range.high - range.low) : 0;
    }
    void add_definition(Real weight, const sym_node *node)
    {
        if (node->operation == SUM) {
            add(weight, node->a);
            add(weight, node->b);
            return;
        }
        Real scaled = weight / Real(uint64_t(1) << node->shift), dropped = scaled - weight;
        add(scaled, node->a);
        add_rest(std::min<Real>(dropped, 0), std::max<Real>(dropped, 0));
    }

  public:
    void start(const sym_node *node)
    {
        terms.clear();
        rest = {0, 0};
        error = 0;
        add_definition(1, node);
    }

    /* Replaces one term by its definition: the youngest of the wide ones, since those are the two
     * halves of a Barrett product, which cancel. Any choice is sound. */
    bool substitute()
    {
        Real widest = 0;
        for (const Term &term : terms)
            widest = std::max(widest, term.spread);
        if (widest == 0)
            return false;
        Term *choice = nullptr;
        for (Term &term : terms)
            if (4 * term.spread >= widest && (!choice || term.node->age > choice->node->age))
                choice = &term;
        Term chosen = *choice;
        *choice = terms.back();
        terms.pop_back();
        add_definition(chosen.weight, chosen.node);
        return true;
    }

    Interval range() const
    {
        Interval sum = rest;
        Real size = rest.magnitude();
        for (const Term &term : terms) {
            Real x = term.weight * term.node->range.low, y = term.weight * term.node->range.high;
            Interval part = {std::min(x, y), std::max(x, y)};
            sum = {sum.low + part.low, sum.high + part.high};
            size += part.magnitude();
        }
        Real slack = error + size * ROUNDING * (terms.size() + 1);
        return {sum.low - slack, sum.high + slack};
    }
};

/* Narrows a node's range to the best that `steps` substitutions give. */
inline void tighten(sym_node *node, int steps)
{
    if (node->operation != SUM && node->operation != FLOOR)
        return;
    static AffineForm form;
    form.start(node);
    do
        node->range.intersect(form.range());
    while (steps-- > 0 && form.substitute());
    node->range = node->range.integers(0);
}

/* A function of one node as straight-line code. Each step is {operation, shift} followed by
 * {slot, scale, offset} for both operands. Slot 0 holds zero, 1 the argument, 2 + i step i. */
using Program = std::vector<std::array<int64_t, 8>>;

inline Program program_of(const sym_node *argument, const std::vector<const sym_node *> &steps)
{
    std::map<const sym_node *, int64_t> slot = {{nullptr, 0}, {argument, 1}};
    Program program;
    for (const sym_node *node : steps) {
        sym_value a = node->a, b = node->b;
        program.push_back({node->operation, node->shift, slot.at(a.node), a.scale, a.offset,
                           slot.at(b.node), b.scale, b.offset});
        slot[node] = program.size() + 1;
    }
    return program;
}

inline Interval image_of(const Program &program, int64_t low, int64_t high)
{
    std::vector<__int128> slots(program.size() + 2);
    __int128 least = 0, greatest = 0;
    for (int64_t x = low; x <= high; x++) {
        __int128 *last = &(slots[1] = x);
        for (const auto &step : program) {
            __int128 a = slots[step[2]] * step[3] + step[4], b = slots[step[5]] * step[6] + step[7];
            *++last = step[0] == SUM ? a + b : step[0] == PRODUCT ? a * b : a >> step[1];
        }
        least = x == low ? *last : std::min(least, *last);
        greatest = x == low ? *last : std::max(greatest, *last);
    }
    return {Real(least), Real(greatest)};
}

/* Evaluates every case, remembering whole blocks of arguments: all coefficients share a program. */
inline Interval cached_image_of(const Program &program, Interval argument)
{
    constexpr int64_t BLOCK = 64;
    static std::map<Program, std::map<std::pair<int64_t, int64_t>, Interval>> cache;
    auto &blocks = cache[program];
    Interval image = {INFINITY, -INFINITY};
    for (int64_t low = argument.low, high; low <= argument.high; low = high + 1) {
        high = std::min<int64_t>(low | (BLOCK - 1), argument.high);
        auto [block, fresh] = blocks.try_emplace({low, high});
        if (fresh)
            block->second = image_of(program, low, high);
        image = {std::min(image.low, block->second.low), std::max(image.high, block->second.high)};
    }
    return image;
}

/* Where a node is a short function of one narrow ancestor, tries every value of that ancestor. */
inline void tighten_exhaustively(sym_node *node, Interval goal)
{
    constexpr size_t MAX_STEPS = 48;
    std::map<long, const sym_node *> frontier = {{node->age, node}};
    std::vector<const sym_node *> steps;
    while (steps.size() < MAX_STEPS && !frontier.empty() && !node->range.within(goal)) {
        const sym_node *youngest = frontier.rbegin()->second;
        if (youngest->operation == UNKNOWN || youngest->range.magnitude() > 0x1p62L)
            return;
        frontier.erase(youngest->age);
        steps.insert(steps.begin(), youngest);
        for (const sym_node *operand : {youngest->a.node, youngest->b.node})
            if (operand)
                frontier[operand->age] = operand;
        if (frontier.size() != 1)
            continue;
        const sym_node *argument = frontier.begin()->second;
        if (argument->range.magnitude() <= 0x1p16L)
            node->range.intersect(cached_image_of(program_of(argument, steps), argument->range));
    }
}

#endif
