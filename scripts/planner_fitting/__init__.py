"""The parts of scripts.fit_planner."""
