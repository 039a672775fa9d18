def city_score(distance):
    return distance
