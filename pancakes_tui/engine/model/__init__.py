"""The MDP, its builders, its steps, policies and values."""
