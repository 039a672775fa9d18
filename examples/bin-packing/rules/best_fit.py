def bin_score(item, space):
    return item - space
