"""Schedules to start a tabu search from, whatever the objective."""
