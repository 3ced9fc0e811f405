"""Value iteration for large MDPs. It is the same backup, in a much better order.

1. `links` finds which states lead to which, and what each link is roughly worth.
2. `ordering` ranks the states from best to worst, as Dijkstra's algorithm would. Value flows down
   that ranking, and when nothing is random the ranking's estimates are already exact.
3. `wave` sweeps in that order, in place, behind a moving front, and skips whatever has settled.
4. `greedy` reads off q and the policy, and measures the residual that bounds the error.
5. `flats` breaks the policy's ties where the values give it nothing to go on.

`mixing` is a shortcut for MDPs that never end and soon forget where they began.
"""
