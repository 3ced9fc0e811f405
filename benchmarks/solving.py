"""`solve` against the dedicated solvers, each in a process of its own."""

import multiprocessing
import os
from dataclasses import fields, replace
from statistics import geometric_mean
from time import perf_counter

import numpy as np

from benchmarks.peers import ACCURACY, PEERS, peers_for
from pancakes_tui import solve

STARTED = "started"


def ours(mdp):
    fresh = replace(mdp)  # without anything cached
    assert vars(fresh).keys() == {field.name for field in fields(mdp)}

    def run():
        solution = solve(fresh)
        return (solution.v, solution.q, solution.policy)[0]

    return run


def _child(name, case, pipe):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the peers chatter
    prepare = PEERS.get(name, ours)
    if name.startswith("QuantEcon"):
        prepare(case._replace(size=11).mdp())()  # it compiles, too
    mdp, times = case.mdp(), []
    while len(times) < 2 + (name not in PEERS) * 3 and sum(times[name not in PEERS :]) < 2:
        run = prepare(mdp)
        pipe.send(STARTED)
        began = perf_counter()
        v = run()
        times.append(perf_counter() - began)
        pipe.send((times, np.where(mdp.has_actions, v[: mdp.n_states], 0)))


def measure(name, case, cap):
    """(the time of each run, v), or None if the first run takes more than `cap` seconds."""
    context = multiprocessing.get_context("spawn")
    pipe, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_child, args=(name, case, theirs))
    process.start()
    theirs.close()
    result = None
    try:
        while pipe.recv() == STARTED and pipe.poll(cap):
            result = pipe.recv()
    except EOFError:
        process.join()
        if process.exitcode:
            raise RuntimeError(f"{name} failed on {case}") from None
    process.kill()
    return result


def agree(ours, theirs):
    """Each may be 1e-6 from the truth."""
    finite = np.isfinite(ours)
    error = np.abs(ours[finite] - theirs[finite]) / np.maximum(1, np.abs(ours[finite]))
    return error.max() <= 2 * ACCURACY and np.array_equal(ours[~finite], theirs[~finite])


def fastest_peer(case, v, cap):
    """(seconds, name). A peer is stopped once it cannot be the fastest."""
    best, winner, wrong = cap, None, []
    for name in peers_for(case):
        result = measure(name, case, min(cap, 1.2 * best + 0.1))
        if result and not agree(v, result[1]):
            wrong.append(name)
            continue
        if result and min(result[0]) < best:
            best, winner = min(result[0]), name
        if case.gamma == 1:
            break  # the other entries are Storm again, at a tighter precision
    if wrong == peers_for(case):
        raise AssertionError(f"no peer agrees with us on {case}")
    return best, winner, wrong


def run(group, cases, cap):
    print(
        f"\n| {group} | ours, s | first call, s | fastest peer, s | ratio |\n|---|--:|--:|---|--:|"
    )
    ratios = []
    for case in cases:
        times, v = measure("ours", case, 600)
        seconds, peer, wrong = fastest_peer(case, v, cap)
        ratios.append(seconds / min(times[1:]))
        over = "" if peer else "> "
        note = f" ({', '.join(wrong)} off)" if wrong and case.gamma < 1 else ""
        print(
            f"| {case} | {min(times[1:]):.4f} | {times[0]:.2f} | "
            f"{over}{seconds:.3f} {peer or 'all'}{note} | {over}{ratios[-1]:.1f}× |",
            flush=True,
        )
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}×, lowest {min(ratios):.1f}×")
