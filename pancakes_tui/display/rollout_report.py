"""What `rollout` prints."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pancakes_tui.display.printing import CsvRows, Report
from pancakes_tui.engine.model.trajectories import Trajectory, returns
from pancakes_tui.formats.recorded import STEP_COLUMNS, episode_rows
from pancakes_tui.notation import counted, number, signed

SHOWN_EPISODES, SHOWN_STEPS = 20, 40


@dataclass(frozen=True, eq=False)
class RolloutReport(Report):
    episodes: list[Trajectory]
    max_steps: int

    @property
    def cut(self) -> int:
        return sum(not e.terminated and len(e.actions) == self.max_steps for e in self.episodes)

    def _return(self, episode: Trajectory) -> float:
        return returns(episode.rewards, self.level.gamma)[0]

    def json(self) -> dict[str, Any]:
        names = self.level.mdp().actions
        records = [
            e._asdict() | {"actions": [names[a] for a in e.actions], "return": self._return(e)}
            for e in self.episodes
        ]
        return {"episodes": records, "cut": self.cut}

    def csv(self) -> CsvRows:
        return STEP_COLUMNS, episode_rows(self.level.mdp(), self.episodes)

    def text(self) -> list[str]:
        lines = [line for episode in self.episodes[:SHOWN_EPISODES] for line in self._told(episode)]
        if (count := len(self.episodes)) > 1:
            mean = fmean(map(self._return, self.episodes))
            lines += ["", f"Mean return of {count:,} episodes: {number(mean, 4)}"]
        if self.cut:
            lines.append(f"{counted(self.cut, 'episode')} cut at {self.max_steps:,} steps.")
        return lines

    def _told(self, episode: Trajectory) -> list[str]:
        mdp, (states, actions, rewards, terminated) = self.level.mdp(), episode
        steps = zip(actions[:SHOWN_STEPS], rewards, states[1:], strict=False)
        path = [f"{mdp.actions[a]} {signed(reward)} {mdp.name(s)}" for a, reward, s in steps]
        if len(actions) > SHOWN_STEPS:
            path.append("…")
        total = f"Return {number(self._return(episode), 4)} in {counted(len(actions), 'step')}"
        ending = "episode over" if terminated else "not over"
        return ["", "  ".join([mdp.name(states[0]), *path]), f"{total}, {ending}"]
