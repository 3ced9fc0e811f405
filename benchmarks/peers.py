"""Each peer as a function from an MDP to a `solve()` that gives v.

Converting the model happens before `solve()` is returned, so a peer is not timed on it.
"""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

ACCURACY = 1e-6


def with_sink(mdp):
    """(state of each pair, r, P), with every ending sent to one last state that pays nothing."""
    offered = mdp.offered.copy()
    offered[~mdp.has_actions, 0] = True
    pairs = np.flatnonzero(offered)
    rows = mdp.probability * ~mdp.ends, mdp.next_state, mdp.offsets
    continuing = csr_array(rows, shape=(offered.size, mdp.n_states), copy=True)
    continuing.sum_duplicates()
    continuing.eliminate_zeros()
    ending = np.where(mdp.offered, mdp.end_chance, 1).reshape(-1, 1)
    P = hstack([continuing, csr_array(ending)], format="csr")[pairs]
    state, r = pairs // mdp.n_actions, mdp.r.ravel()[pairs]
    if not P[:, [-1]].nnz:
        return state, r, P[:, :-1]
    stay = csr_array(([1.0], ([0], [mdp.n_states])), shape=(1, mdp.n_states + 1))
    return np.append(state, mdp.n_states), np.append(r, 0), vstack([P, stay], format="csr")


def quantecon(method):
    def prepare(mdp):
        from quantecon.markov import DiscreteDP, backward_induction

        state, r, P = with_sink(mdp)
        P.indices, P.indptr = P.indices.astype(np.int32), P.indptr.astype(np.int32)
        action = np.arange(len(state)) - np.searchsorted(state, state)
        model = DiscreteDP(r, P, mdp.gamma, state, action)
        if mdp.horizon:
            return lambda: backward_induction(model, mdp.horizon)[0][0]
        # Its v is within epsilon / 2 of the truth.
        return lambda: model.solve(method, epsilon=2 * ACCURACY, max_iter=10**7).v

    return prepare


def mdpsolver(mdp):
    import mdpsolver

    state, r, P = with_sink(mdp)
    firsts = np.searchsorted(state, np.arange(P.shape[1] + 1)).tolist()

    def split(items, bounds):
        return [items[low:high] for low, high in pairwise(bounds)]

    bounds = P.indptr.tolist()
    model = mdpsolver.model()
    model.mdp(
        discount=mdp.gamma,
        rewards=split(r.tolist(), firsts),
        tranMatProbs=split(split(P.data.tolist(), bounds), firsts),
        tranMatColumns=split(split(P.indices.tolist(), bounds), firsts),
    )

    def solve():
        model.solve(tolerance=ACCURACY)
        return np.array(model.getValueVector())

    return solve


def storm(precision):
    def prepare(mdp):
        import stormpy

        state, r, P = with_sink(mdp)
        sink = mdp.n_states
        # Storm minimises costs, which must not be negative. Every episode ends once, so a fee for
        # ending shifts all values alike.
        fee = max(0.0, mdp.reward.max())
        costs = np.where(state == sink, 0, np.maximum(0, fee * P[:, [sink]].toarray().ravel() - r))
        builder = stormpy.SparseMatrixBuilder(
            0, 0, 0, force_dimensions=False, has_custom_row_grouping=True, row_groups=0
        )
        P.sort_indices()
        entries, firsts = P.tocoo(), np.searchsorted(state, np.arange(sink + 1))
        builder.add_next_values(
            entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), firsts.tolist()
        )
        labels = stormpy.storage.StateLabeling(sink + 1)
        for label, labelled in (("init", int(mdp.starts[0])), ("end", sink)):
            labels.add_label(label)
            labels.add_label_to_state(label, labelled)
        rewards = {
            "": stormpy.SparseRewardModel(optional_state_action_reward_vector=costs.tolist())
        }
        model = stormpy.storage.SparseMdp(
            stormpy.SparseModelComponents(builder.build(), labels, rewards)
        )
        query = stormpy.parse_properties('Rmin=? [F "end"]')[0]
        settings = stormpy.Environment()
        settings.solver_environment.minmax_solver_environment.precision = stormpy.Rational(
            precision
        )

        def solve():
            result = stormpy.model_checking(model, query, environment=settings)
            return fee - np.array(result.get_values())

        return solve

    return prepare


PEERS = {
    "QuantEcon MPI": quantecon("mpi"),
    "QuantEcon VI": quantecon("vi"),
    "QuantEcon PI": quantecon("pi"),
    "mdpsolver": mdpsolver,
    **{f"Storm 1e-{digits}": storm(10.0**-digits) for digits in (6, 8, 10, 12)},
}


def peers_for(mdp):
    if mdp.horizon:
        return ["QuantEcon VI"]
    return [name for name in PEERS if name.startswith("Storm") == (mdp.gamma == 1)]
