def tenure(random, flexibility):
    """From 6 to 12, and less where operations can change machine."""
    return (4 if flexibility > 1 else 6) + 7 * random
