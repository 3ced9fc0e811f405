"""Questions about models of the PRISM Benchmark Suite, as MDPs at γ = 1.

The models are by Kwiatkowska, Norman and Parker (QEST 2012), and are not shipped here.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pancakes_tui import MDP


class Question(NamedTuple):
    path: Path
    constants: str
    formula: str

    def __str__(self):
        return f"{self.path.stem} {self.constants} `{self.formula}`"

    def for_storm(self):
        import stormpy

        stormpy.set_loglevel_error()
        program = stormpy.parse_prism_program(str(self.path))
        given = stormpy.parse_constants_string(program.expression_manager, self.constants)
        program = program.define_constants(given)
        (asked,) = stormpy.parse_properties(self.formula, program)
        return stormpy.build_model(program, [asked]), asked

    @property
    def sign(self):
        return -1 if "min=?" in self.formula else 1

    def mdp(self):
        """An episode ends at the goal. A probability is a reward of 1 for getting there."""
        import stormpy

        model, asked = self.for_storm()
        goal = np.zeros(model.nr_states, dtype=bool)
        target = asked.raw_formula.subformula.subformula
        goal[list(stormpy.model_checking(model, target).get_truth_values())] = True
        matrix, firsts = model.transition_matrix, np.array(model.nondeterministic_choice_indices)
        entries = [(i, e.column, e.value()) for i in range(firsts[-1]) for e in matrix.get_row(i)]
        choice, reached, chance = map(np.array, zip(*entries, strict=True))
        state = np.searchsorted(firsts, choice, side="right") - 1
        reward = 1.0 * goal[reached] * self.formula.startswith("P")
        for paid in model.reward_models.values():
            if paid.has_state_rewards:
                reward += np.array(paid.state_rewards)[state]
            if paid.has_state_action_rewards:
                reward += np.array(paid.state_action_rewards)[choice]
        action, before = choice - firsts[state], ~goal[state]
        return MDP.from_outcomes(
            gamma=1,
            n_states=model.nr_states,
            actions=[f"a{a}" for a in range(action.max() + 1)],
            state=state[before],
            action=action[before],
            next_state=reached[before],
            probability=chance[before],
            reward=self.sign * reward[before],
            start=model.initial_states[0],
        )


QUESTIONS = [
    ("coin4", "K=4", 'R{"steps"}min=? [F "finished"]'),
    ("coin4", "K=2", 'Pmax=? [F "finished" & !"agree"]'),
    ("coin4", "K=2", 'R{"steps"}max=? [F "finished"]'),
    ("coin4", "K=3", 'Pmin=? [F "finished" & "all_coins_equal_1"]'),
    ("coin2", "K=16", 'R{"steps"}max=? [F "finished"]'),
    ("csma2_6", "", 'R{"time"}min=? [F "all_delivered"]'),
    ("csma2_6", "", 'R{"time"}max=? [F "all_delivered"]'),
    ("csma2_6", "", 'Pmax=? [F "collision_max_backoff"]'),
    ("wlan4", "COL=0", 'R{"cost"}min=? [F s1=12 & s2=12]'),
    ("wlan4", "COL=0", 'R{"time"}max=? [F s1=12 & s2=12]'),
    ("wlan4", "COL=4", "Pmax=? [F col=COL]"),
    ("firewire", "delay=12,fast=0.5", 'R{"time"}min=? [F "elected"]'),
    ("firewire", "delay=12,fast=0.5", 'R{"time"}max=? [F "elected"]'),
]


def questions(folder):
    """Those whose model is in the folder."""
    paths = {path.stem: path for path in Path(folder).rglob("*.nm")}
    return [Question(paths[name], *rest) for name, *rest in QUESTIONS if name in paths]


def sound_storm(question):
    import stormpy

    (model, asked), settings = question.for_storm(), stormpy.Environment()
    settings.solver_environment.set_force_sound()

    def solve():
        result = stormpy.model_checking(model, asked, environment=settings)
        return question.sign * np.array(result.get_values())

    return solve
