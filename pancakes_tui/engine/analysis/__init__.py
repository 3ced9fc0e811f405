"""What can be worked out exactly: Markov chains, reachability, and γ = 1."""
