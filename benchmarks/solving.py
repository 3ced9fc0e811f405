"""`solve` against the dedicated solvers, each in a forked process that can be stopped."""

import multiprocessing
import os
import tracemalloc
from contextlib import suppress
from dataclasses import replace
from functools import partial
from statistics import geometric_mean
from time import perf_counter
from typing import NamedTuple

import numpy as np

from benchmarks.models import CLASSICS, GRIDS, STEPS, Case, Classic
from benchmarks.peers import ACCURACY, PEERS, peers_for
from benchmarks.protocols import Question, sound_storm
from pancakes_tui import solve
from pancakes_tui.engine.errors import NoOptimumError
from pancakes_tui.engine.runtime.jit import COMPILES

STARTED = "started"


class Race(NamedTuple):
    case: str
    states: int
    ratio: float


def ours(mdp):
    fresh = replace(mdp)  # without anything cached

    def run():
        with suppress(NoOptimumError):
            solution = solve(fresh)
            return (solution.v, solution.policy)[0]

    return run


def warm_up():
    """Loads everybody's compiled code, for the forks to share."""
    COMPILES.set(True)
    for case in (
        Classic("forest", 300, 0.9),
        Classic("random", 300, 1),
        Case("field", 21, 0.2, 0.9),
    ):
        ours(case.mdp())()
    for steps in STEPS:
        ours(Case("meadow", 51, 0, 1, steps=steps).mdp())()
    for name in ("QuantEcon MPI", "QuantEcon VI", "QuantEcon PI"):
        PEERS[name](Classic("forest", 10, 0.9).mdp())()


def _child(prepare, pipe):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the peers chatter
    times = []
    while len(times) < 20 and (sum(times) < 0.3 or (len(times) < 4 and sum(times) < 3)):
        run = prepare()
        pipe.send(STARTED)
        began = perf_counter()
        v = run()
        times.append(perf_counter() - began)
        pipe.send((min(times), v))


def measure(prepare, cap):
    """(the least time, v), or None if the first run takes more than `cap` seconds."""
    context = multiprocessing.get_context("fork")
    pipe, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_child, args=(prepare, theirs))
    process.start()
    theirs.close()
    result = None
    try:
        while pipe.recv() == STARTED and pipe.poll(cap):
            result = pipe.recv()
    except EOFError:
        process.join()
        if process.exitcode:
            raise RuntimeError("a solver failed") from None
    process.kill()
    return result


def agree(mdp, ours, theirs):
    """Each may be 1e-6 from the truth."""
    ours, theirs = ours[mdp.has_actions], theirs[: mdp.n_states][mdp.has_actions]
    finite = np.isfinite(ours)
    error = np.abs(ours[finite] - theirs[finite]) / np.maximum(1, np.abs(ours[finite]))
    return error.max() <= 2 * ACCURACY and np.array_equal(ours[~finite], theirs[~finite])


def race(case, cap):
    """A peer is stopped once it cannot be the fastest."""
    mdp = case.mdp()
    seconds, v = measure(partial(ours, mdp), 600)
    if isinstance(case, Question):
        peers = {"Storm, sound": partial(sound_storm, case)}
    else:
        peers = {name: partial(PEERS[name], mdp) for name in peers_for(mdp)}
    best, winner, wrong = cap, None, []
    for name, prepare in peers.items():
        result = measure(prepare, min(cap, 1.3 * best + 0.05))
        if result and not agree(mdp, v, result[1]):
            wrong.append(name)
            continue
        if result and result[0] < best:
            best, winner = result[0], name
        if mdp.gamma == 1:
            break  # the other entries are Storm again, at a tighter precision
    assert wrong != list(peers), f"no peer agrees with us on {case}"
    over, note = "" if winner else "> ", f" ({', '.join(wrong)} off)" * bool(wrong)
    print(
        f"| {case} | {seconds * 1000:.2f} | {over}{best * 1000:.1f} {winner or 'all'}{note} | "
        f"{over}{best / seconds:.1f}× |",
        flush=True,
    )
    return Race(str(case), mdp.n_states, best / seconds)


def run(groups, cap):
    print("\n| MDP | ours, ms | fastest peer, ms | ratio |\n|---|--:|---|--:|")
    races = {name: [race(case, cap) for case in cases] for name, cases in groups.items() if cases}
    print("\n| family | cases | geometric mean | lowest | on |\n|---|--:|--:|--:|---|")
    everything = [one for some in races.values() for one in some]
    for name, some in (races | {"all": everything}).items():
        mean, worst = (
            geometric_mean(one.ratio for one in some),
            min(some, key=lambda one: one.ratio),
        )
        print(f"| {name} | {len(some)} | {mean:.1f}× | {worst.ratio:.1f}× | {worst.case} |")
    return races


def undiscounted(size, seed, cap):
    print(f"\n| {size}² where steps… | level | γ 0.99, s | γ 1, s | ratio |\n|---|---|--:|--:|--:|")
    for steps in STEPS:
        for kind, slip in GRIDS:
            mdp = Case(kind, size, slip, 0.99, seed, steps).mdp()
            usual, hard = (measure(partial(ours, replace(mdp, gamma=g)), cap) for g in (0.99, 1))
            over, seconds = ("", hard[0]) if hard else ("> ", cap)
            print(
                f"| {steps} | {kind}{', slip' * (slip > 0)} | {usual[0]:.2f} | "
                f"{over}{seconds:.2f} | {over}{seconds / usual[0]:.1f}× |",
                flush=True,
            )


def growth(seed):
    """Each pair differs about tenfold in outcomes."""
    pairs = [("river swim", 90_000, 900_000, 0.9999), ("random", 30_000, 300_000, 1)]
    pairs += [
        ("car rental", 324, 900, 0.9),
        ("savings", 1200, 3800, 0.95),
        ("inventory", 500, 5000, 0.95),
    ]
    pairs += [(kind, 100_000, 1_000_000, 0.99) for kind in list(CLASSICS)[3:]]
    print("\n| growth | states | outcomes | time | memory |\n|---|--:|--:|--:|--:|")
    for kind, small, large, gamma in pairs:
        figures = []
        for size in (small, large):
            mdp = Classic(kind, size, gamma, seed).mdp()
            tracemalloc.start()
            ours(mdp)()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            figures.append((len(mdp.probability), measure(partial(ours, mdp), 600)[0], peak))
        ratios = " | ".join(
            f"{after / before:.0f}×" for before, after in zip(*figures, strict=True)
        )
        print(f"| {kind}, γ {gamma:g} | {small:,} to {large:,} | {ratios} |", flush=True)


def plot(races, path):
    from matplotlib.figure import Figure

    figure = Figure((8, 0.32 * len(races) + 1.3), layout="constrained")
    axes = figure.subplots()
    for row, some in enumerate(races.values()):
        ratios, states = [one.ratio for one in some], [one.states for one in some]
        dots = axes.scatter(ratios, [row] * len(some), c=states, norm="log", vmin=400, vmax=1e6)
        axes.plot(geometric_mean(ratios), row, "|", color="crimson", markersize=18, mew=2)
    axes.axvline(1, color="black")
    axes.set_yticks(range(len(races)), list(races))
    axes.set(xscale="log", xlabel="times as fast as the fastest peer (red: geometric mean)")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.invert_yaxis()
    axes.grid(axis="x", alpha=0.3)
    figure.colorbar(dots, label="states")
    figure.savefig(path, dpi=110)
