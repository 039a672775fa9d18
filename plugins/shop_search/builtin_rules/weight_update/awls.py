def weight_update(weight, t, moved, makespan, previous_makespan, best_makespan):
    """The rule of AWLS, the NS4S group's earlier algorithm, with beta 500, gamma 40 and theta 5."""
    if makespan < best_makespan:
        return 0, 1e9, 40
    if moved and makespan >= previous_makespan:
        return (0 if t > 500 else weight + 1), (40 if t > 40 else t - 5), 40
    return weight, t, 40
