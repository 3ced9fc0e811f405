"""An algorithm on show: what it takes to move one along, and a still frame of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple

from pancakes_tui.display.charts import Chart
from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution, Values
from pancakes_tui.engine.parameters import Settings
from pancakes_tui.game.scene import Picture, Pulls
from pancakes_tui.game.watch.timeline import P, Timeline


class CodeLine(NamedTuple):
    code: str
    numbers: str
    is_current: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Frame:
    """Holds only copies, so it can be drawn while the algorithm runs on."""

    mdp: MDP
    settings: Settings
    status: str
    detail: str
    code: list[CodeLine]
    charts: Mapping[str, Chart]
    picture: Picture
    other_views: Mapping[str, Picture | None]  # None unless it is the one in view
    time: int  # the time step that the pictures show
    focus: int  # the state that was last updated
    action: int | None = None
    robot: int | None = None
    changed: Bools | None = None
    policy: Floats | None = None  # the one being followed, where that is not the greedy one
    seen_from: Callable[[int], Floats] | None = None  # for a planner: what a backup read
    truth: Values | None = None  # for a learner: what its table should become
    done: bool = False
    trail: Sequence[Step] = ()  # the last steps of this episode, as far as they were seen
    steps: int = 0  # of a learner, so far
    pulls: Pulls | None = None
    opens_on: str = "values"  # the view that shows the algorithm's idea


class Demo(ABC, Generic[P]):
    units: tuple[str, ...]  # the sizes of step, smallest first
    usual_speed: int  # steps a second
    timeline: Timeline[P]
    can_rewind = True

    @property
    def mdp(self) -> MDP:
        return self.timeline.now.mdp

    @abstractmethod
    def forward(self, unit: str, seconds: float) -> None:
        """One unit on, or as much of an endless episode as the time allows."""

    @abstractmethod
    def back(self, unit: str) -> None: ...

    @abstractmethod
    def hurry(self, seconds: float, is_wanted: Callable[[], bool] = lambda: False) -> None:
        """As far as it can go in the time, or until it `is_wanted` for something else."""

    def skip(self, usual_reward: float, seconds: float) -> None:
        """To the next reward that is out of the ordinary, or to an ending."""
        self.hurry(seconds)

    @abstractmethod
    def frame(self, optimum: Solution | None, view: str, time: int | None) -> Frame:
        """With a horizon, `time` asks for another time step than the current one.

        An empty `view` asks for the one that it opens on.
        """

    @abstractmethod
    def walking_policy(self) -> Floats:
        """For the robot to try out, by row."""
