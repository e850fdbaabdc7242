"""The learnt planner: it proposes clauses, computes their features, and scores them with fitted weights."""
