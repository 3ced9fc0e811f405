"""The list of planners. Commands, menus and help all read it."""

from pancakes_tui.engine.planning.planner import Planner
from pancakes_tui.engine.planning.policy_evaluation import PolicyEvaluation
from pancakes_tui.engine.planning.policy_iteration import PolicyIteration
from pancakes_tui.engine.planning.value_iteration import BackwardInduction, ValueIteration

PLANNERS: dict[str, type[Planner]] = {
    planner.name: planner
    for planner in (ValueIteration, PolicyIteration, BackwardInduction, PolicyEvaluation)
}
