"""Tabu search for shops with due dates, calendars, assemblies, workers or pins."""
