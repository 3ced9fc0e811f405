"""`solve`: several strategies behind one proof of accuracy. docs/solver.md says how they fit.

- `optimum` chooses among them, by what `structure` finds and by how the work goes.
- `ranked` orders the states as Dijkstra's algorithm would, and sweeps in that order.
- `rounds` is policy iteration with rough evaluations.
- `exact` is policy iteration with linear solves. It finishes whatever the others cannot.
- `free_loops` prepares for them an undiscounted MDP whose steps can be free.
- `units` makes their work the same at any scale of reward.
- `proof` accepts or refuses what they find.
"""
