def bin_score(item, space):
    """The heuristic for Weibull items of Romera-Paredes et al. (Nature 625, 2024)."""
    size = square(space - max(space)) / item + square(space) / item**2 + square(space) / item**3
    signed = -size if space > item else size
    return signed - shift(signed)
