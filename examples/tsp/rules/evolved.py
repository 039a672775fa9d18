# Candidate 26 (crossover). Better than the starting rule: a gain of +10.98% (95% interval +9.72% to +12.24%) on 128 test instances; mean objective 6.1986 against 6.99418.
# Evolved from the replies of "Claude, answering from the prompts (manual)".
def city_score(distance, distance_home, x, y):
    d = hypot(x - others(x), y - others(y))
    first = min(d)
    second = min(d[d > first])
    third = min(d[d > second])
    late = 1 / (1 + len(x) / 12)
    isolation = (0.45 * second + 0.3 * third - 0.1 * first) / (1 + 5 * distance)
    return distance - isolation - 0.45 * mean(d) - (0.15 + 0.55 * late) * distance_home
