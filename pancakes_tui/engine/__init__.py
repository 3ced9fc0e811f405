"""Finite MDPs: the model, sampling, evaluation, planning and learning. No grid, no I/O."""
