"""Classic MDPs that are not grids. Each takes a size and a generator that varies its figures."""

import numpy as np
from scipy.stats import binom, poisson

from pancakes_tui import MDP


def built(gamma, state, action, next_state, probability, reward, ends=False):
    """From arrays that broadcast together, with one entry for each outcome."""
    columns = np.broadcast_arrays(state, action, next_state, probability, reward, ends)
    possible = columns[3] > 0
    names = ("state", "action", "next_state", "probability", "reward", "ends")
    terms = {name: column[possible] for name, column in zip(names, columns, strict=True)}
    actions = [f"a{a}" for a in range(terms["action"].max() + 1)]
    return MDP.from_outcomes(gamma, n_states=terms["state"].max() + 1, actions=actions, **terms)


def capped_poisson(mean, most):
    return np.append(poisson.pmf(np.arange(most), mean), poisson.sf(most - 1, mean))


def car_rental(size, gamma, rng):
    """Sutton & Barto's example 4.2, with room for √size − 1 cars at each place."""
    most = round(size**0.5) - 1
    cars, moves = np.arange(most + 1), np.arange(-(most // 4), most // 4 + 1)

    def place(asked, returned):
        P, rented = np.zeros((most + 1, most + 1)), np.zeros(most + 1)
        for morning in cars:
            for out, chance in enumerate(capped_poisson(asked, morning)):
                P[morning, morning - out :] += chance * capped_poisson(
                    returned, most - morning + out
                )
                rented[morning] += chance * out
        return P, rented

    means = np.array([[3, 3], [4, 2]]) * most / 20 * rng.uniform(0.9, 1.1, (2, 2))
    (P1, rented1), (P2, rented2) = (place(*pair) for pair in means)
    a, b, move = (axis.ravel() for axis in np.meshgrid(cars, cars, moves, indexing="ij"))
    a, b, move = (axis[(a >= move) & (b >= -move)] for axis in (a, b, move))
    left, right = np.minimum(a - move, most), np.minimum(b + move, most)
    chances = (P1[left, :, None] * P2[right, None, :]).reshape(len(a), -1)
    reward = 10 * (rented1[left] + rented2[right]) - 2 * np.abs(move)
    state, action = a * (most + 1) + b, move - moves[0]
    reached = np.arange((most + 1) ** 2)
    return built(gamma, state[:, None], action[:, None], reached, chances, reward[:, None])


def inventory(size, gamma, rng):
    """Order up to 59 units at a fixed charge; demand is Poisson, and unmet demand is lost."""
    stock, order, demand = np.ogrid[:size, :60, :41]
    held = np.minimum(stock + order, size - 1)
    sold = np.minimum(held, demand)
    reward = 4.0 * sold - 2 * order - rng.uniform(5, 15) * (order > 0) - 0.05 * (held - sold)
    return built(gamma, stock, order, held - sold, capped_poisson(rng.uniform(12, 18), 40), reward)


def savings(size, gamma, rng):
    """Choose next year's assets, with a wage that is high or low, and logarithmic utility."""
    assets, wages = np.linspace(0, 20, size // 2), np.array([0.2, 1]) * rng.uniform(0.9, 1.1)
    now, wage, later, next_wage = np.ogrid[: size // 2, :2, : size // 2, :2]
    spent = 1.03 * assets[now] + wages[wage] - assets[later]
    chances = np.where(wage == next_wage, 0.9, 0.1) * (spent > 0)
    utility = np.log(np.maximum(spent, 1e-9))
    return built(gamma, 2 * now + wage, later, 2 * later + next_wage, chances, utility)


def queues(size, gamma, rng):
    """Two queues in tandem, each served slowly for nothing or quickly at a price."""
    side = round(size**0.5)
    a, b, action, event = np.ogrid[:side, :side, :4, :4]
    arrival = rng.uniform(0.2, 0.25)
    first, second = (np.where(fast, 0.35, 0.15) for fast in (action & 1, action & 2))
    chances = np.choose(event, [arrival, first, second, 1 - arrival - first - second])
    passes = (event == 1) & (a > 0) & (b < side - 1)
    next_a = a + ((event == 0) & (a < side - 1)) - passes
    next_b = b + passes - ((event == 2) & (b > 0))
    cost = a + 1.5 * b + 8 * (action & 1) + 4 * (action & 2)
    return built(gamma, a * side + b, action, next_a * side + next_b, chances, -cost)


def replacement(size, gamma, rng):
    """A machine wears by up to four grades a step and costs more to run, until it is replaced."""
    wear, replaces, step = np.ogrid[:size, :2, :5]
    reached = np.minimum(np.where(replaces, 0, wear) + step, size - 1)
    cost = np.where(replaces, rng.uniform(300, 500), 100 * wear / size)
    return built(gamma, wear, replaces, reached, binom.pmf(step, 4, rng.uniform(0.3, 0.5)), -cost)


def forest(size, gamma, rng):
    """Wait or cut, with a chance of fire, as in the MDP Toolbox's example."""
    age, cuts, burns = np.ogrid[:size, :2, :2]
    fire = np.where(cuts, 1, rng.uniform(0.05, 0.15))
    reward = np.where(age == size - 1, np.where(cuts, 2, 4), cuts * (age > 0))
    reached = np.where(burns, 0, np.minimum(age + 1, size - 1))
    return built(gamma, age, cuts, reached, np.where(burns, fire, 1 - fire), reward)


def river_swim(size, gamma, rng):
    """Strehl & Littman's chain: a little pay downstream, and much more against the current."""
    place, swims, move = np.ogrid[:size, :2, :3]
    gains = rng.uniform(0.3, 0.4)
    chances = np.where(swims, np.choose(move, [0.05, 0.95 - gains, gains]), move == 0)
    reward = np.where(swims, place == size - 1, 0.005 * (place == 0))
    return built(gamma, place, swims, np.clip(place + move - 1, 0, size - 1), chances, reward)


def random(size, gamma, rng):
    """Four actions that each lead to five states. At γ = 1 they cost, and a few outcomes end."""
    state, action, _ = np.ogrid[:size, :4, :1]
    reached = rng.integers(size, size=(size, 4, 5))
    chances = rng.dirichlet(np.ones(5), (size, 4))
    if gamma < 1:
        return built(gamma, state, action, reached, chances, rng.random((size, 4, 1)))
    reward = rng.normal(-3, 1, (size, 4, 1))
    return built(gamma, state, action, reached, chances, reward, reached < size // 100)


FAMILIES = {
    family.__name__.replace("_", " "): family
    for family in (car_rental, inventory, savings, queues, replacement, forest, river_swim, random)
}
