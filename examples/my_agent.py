"""Q-learning in a few lines. Copy this file, change it, and watch it learn:

pancakes-tui watch cliff --agent my_agent.py:Agent
"""

import numpy as np


class Agent:
    def __init__(self, task):
        # task has: states, actions (two counts), gamma, alpha, epsilon and a seeded rng.
        self.task = task
        # Optional: a table called q is drawn on the board and measured against q*.
        self.q = np.zeros((task.states, task.actions))

    def act(self, state, actions):
        """Returns one of `actions`, the numbers of those that this state offers."""
        if self.task.rng.random() >= self.task.epsilon:
            best = self.q[state, actions].max()
            actions = [action for action in actions if self.q[state, action] == best]
        return self.task.rng.choice(actions)

    def learn(self, step):
        """Called after each step. When the episode has ended there is no future to add."""
        ahead = 0 if step.terminated else self.q[step.next_state, step.next_actions].max()
        error = step.reward + self.task.gamma * ahead - self.q[step.state, step.action]
        self.q[step.state, step.action] += self.task.alpha * error
