"""`train` against the loop that a course would write with Gymnasium and NumPy."""

import os
from time import perf_counter

import gymnasium
import numpy as np

from benchmarks.families import built
from benchmarks.models import Case
from pancakes_tui import load_level, train
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.study.comparison import Entrant

ONE_STEP = ("q-learning", "sarsa", "expected-sarsa", "double-q", "td-prediction")


def best_rate(work, steps, repeats=5):
    """Steps a second, in the quickest of a few runs."""
    times = []
    for _ in range(repeats):
        began = perf_counter()
        work(steps)
        times.append(perf_counter() - began)
    return steps / min(times)


def course_loop(name, steps):
    env, rng = gymnasium.make(name), np.random.default_rng(0)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    state, _ = env.reset(seed=0)
    for _ in range(steps):
        action = rng.integers(4) if rng.random() < 0.1 else np.argmax(q[state])
        reached, reward, terminated, truncated, _ = env.step(action)
        ahead = 0 if terminated else np.max(q[reached])
        q[state, action] += 0.1 * (reward + ahead - q[state, action])
        state = env.reset()[0] if terminated or truncated else reached


def our_rate(mdp, name, steps=10_000_000):
    return best_rate(lambda count: train(mdp, name, steps=count), steps)


def run():
    print("\n| level | learner | million steps/s | × the Gymnasium loop |\n|---|---|--:|--:|")
    for level, theirs in (("cliff", "CliffWalking-v1"), ("frozen-lake", "FrozenLake-v1")):
        loop = best_rate(lambda steps, name=theirs: course_loop(name, steps), 50_000)
        print(f"| {level} | Gymnasium and NumPy | {loop / 1e6:.3f} | 1 |")
        for name in ONE_STEP:
            rate = our_rate(load_level(level).mdp(), name)
            print(f"| {level} | {name} | {rate / 1e6:.1f} | {rate / loop:.0f} |", flush=True)

    sizes = (31, 101, 301, 1001)
    print("\n| ns a step, slippery meadow |", " | ".join(f"{n}²" for n in sizes), "|")
    print("|---|" + "--:|" * len(sizes))
    models = [Case("meadow", size, 0.2, 0.99).mdp() for size in sizes]
    for name in ("q-learning", "sarsa-lambda", "dyna-q"):
        costs = (f"{1e9 / our_rate(mdp, name, 2_000_000):.0f}" for mdp in models)
        print(f"| {name} |", " | ".join(costs), "|", flush=True)

    cliff, entrant = load_level("cliff").mdp(), Entrant(LEARNERS["q-learning"], {})
    together = best_rate(lambda steps: entrant.compete(cliff, 8, None, 0, steps // 8), 80_000_000)
    gain = together / our_rate(cliff, "q-learning")
    print(f"\nEight runs on {os.cpu_count()} cores go {gain:.2f}× as fast as one run.")


def sampling():
    """Q-learning on 441 states and 11 actions, as car rental has, by the outcomes of each."""
    rng, rates = np.random.default_rng(0), {}
    for count in (3, 30, 441):
        state, action, _ = np.ogrid[:441, :11, :1]
        reached = rng.random((441, 11, 441)).argsort()[..., :count]
        chances = rng.dirichlet(np.ones(count), (441, 11))
        mdp = built(0.9, state, action, reached, chances, rng.random((441, 11, 1)))
        rates[count] = our_rate(mdp, "q-learning", 5_000_000)
    print("\n| outcomes of an action | ns a step | against three |\n|--:|--:|--:|")
    for count, rate in rates.items():
        print(f"| {count} | {1e9 / rate:.0f} | {rates[3] / rate:.1f}× |")
