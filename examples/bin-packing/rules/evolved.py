# Candidate 22 (crossover). Better than the starting rule: a gain of +3.42% (95% interval +3.35% to +3.50%) on 16 test instances; mean objective 2026.06 against 2097.88.
# Evolved from the replies of "Claude, answering from the prompts (manual)".
def bin_score(item, space, capacity):
    gap = space - item
    alike = len(space) - rank(space) - rank(-space)
    if gap <= len(space) * item / 400:
        return 200 - gap + 0.6 * alike
    if space == capacity:
        return 0
    return gap + 10 * alike if gap >= 26 - len(space) / 3 else -1
