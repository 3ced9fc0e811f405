"""Brief animations of a step that has already been taken. They only dress up its scene."""

import random
from dataclasses import replace
from itertools import product

from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.scene import Note, Scene
from pancakes_tui.notation import signed
from pancakes_tui.world.directions import MOVES

FRAME_TIME = 1 / 30
TRAVEL, FLASH, FINALE = 4, 9, 16  # the frame at which each is over


def _is_bump(scene: Scene, step: Step) -> bool:
    is_move = scene.geometry.has_directions and any(MOVES.get(scene.actions[step.action], ()))
    return is_move and step.state == step.next_state and len(scene.geometry.crossing(step)) == 1


def _is_windfall(scene: Scene, step: Step) -> bool:
    geometry = scene.geometry
    has_picked_up = geometry.beside(step.state, step.next_state) != step.state
    return bool(has_picked_up or step.reward != geometry.usual_reward)


def frames_of(scene: Scene, step: Step) -> int:
    if step.ends:
        return FINALE
    if _is_bump(scene, step) or _is_windfall(scene, step) or scene.geometry.slip_of(step):
        return FLASH
    return TRAVEL


def staged(scene: Scene, step: Step, frame: int) -> Scene:
    """The scene as it is so many frames after the step."""
    geometry, here = scene.geometry, scene.robot
    if here is None:
        return scene
    tints, notes, badges = dict(scene.tints), dict(scene.notes), dict(scene.badges)
    is_good = step.reward > 0 or geometry.is_goal(here)
    if geometry.slip_of(step):
        tints[geometry.beside(step.state, here)] = "first", 0.6 * max(0, 1 - frame / FLASH)
    if _is_bump(scene, step):
        badges[here], tints[here] = "💥", ("mistake", 0.6 * max(0, 1 - frame / FLASH))
    if frame < TRAVEL - 1:
        travel = step, (frame + 1) / TRAVEL
        return replace(scene, travel=travel, tints=tints, badges=badges)
    fade = 1 - (frame - TRAVEL + 1) / (frames_of(scene, step) - TRAVEL + 1)
    if _is_windfall(scene, step) or step.ends:
        is_key = step.reward == geometry.usual_reward and not step.ends
        tints[here] = "goal" if is_good or is_key else "mistake", 0.7 * fade
        if not is_key:
            notes[here] = Note(signed(step.reward), "good" if is_good else "bad")
    if step.ends:
        ring = 1 + (frame - TRAVEL + 1) // 4
        around = [way for way in product(range(-ring, ring + 1), repeat=2) if ring in map(abs, way)]
        reached = sorted({geometry.neighbour(here, *way) for way in around} - {here})
        tints |= dict.fromkeys(reached, ("goal" if is_good else "mistake", 0.5 * fade))
        if is_good:
            badges |= dict.fromkeys(
                random.Random(frame // 2).sample(reached, len(reached) // 2), "✨"
            )
    return replace(scene, tints=tints, notes=notes, badges=badges)
