"""Feel your way through the fog, episode after episode."""

from dataclasses import replace

from rich.text import Text

from pancakes_tui.game.play.story import reviewed_routes, trail_of
from pancakes_tui.game.puzzles.fog import FogAttempt
from pancakes_tui.game.scene import Scene, picture_of
from pancakes_tui.notation import number, signed
from pancakes_tui.ui.board.painter import Easel, Spot
from pancakes_tui.ui.modes.contest import SWEEP_FRAMES, SWEEP_SECONDS
from pancakes_tui.ui.modes.puzzles import PuzzleMode
from pancakes_tui.ui.widgets.panel import figure


class FogMode(PuzzleMode[FogAttempt]):
    ATTEMPT, HINTS = FogAttempt, "←↑→↓ move"

    @property
    def focus_state(self) -> int:
        return self.attempt.episode.state if self.session.attempt else super().focus_state

    def hints(self) -> str:
        is_between = self.is_open and self.attempt.episode.is_over
        return f"{'Enter next episode|Space count it|' * is_between}{super().hints()}"

    def draw_puzzle(self) -> None:
        attempt, episode = self.attempt, self.attempt.episode
        count, robot = attempt.puzzle.episodes, episode.state
        scene = Scene(self.geometry, shown=robot, robot=robot, routes=[trail_of(episode.moves)])
        if self.shows_solver:
            picture = picture_of(attempt.optimum)
            picture = picture.swept(self.reel.share) if self.reel else picture
            scene = replace(scene, layout="values", picture=picture)
        else:
            unseen = set(range(self.geometry.n_places)) - attempt.seen
            tints = dict.fromkeys(unseen, ("paper", 0.8))
            scene = replace(scene, geometry=attempt.known(), tints=tints)
        if attempt.award and not self.reel:
            routes, notes = reviewed_routes(attempt.optimum, self.geometry, episode, None)
            scene = replace(scene, routes=routes, notes=notes)
        current = min(count, len(attempt.returns) + (not episode.is_over))
        self.show_scene(
            scene, f"episode {current} of {count}" + ", the one that counts" * (current == count)
        )
        self.show_task("Returns", self._race)

    def _race(self, easel: Easel) -> list[Text]:
        attempt, episode = self.attempt, self.attempt.episode
        yours = [*attempt.returns, *episode.returns[: not episode.is_over]]
        lines = [Text(f"{'episode':<8}{'you':>6}{'Q-learning':>12}", "dim")]
        for index, total in enumerate(yours):
            rival = number(attempt.rival[index], 0) if index < len(attempt.returns) else ""
            lines.append(
                Text(f"{index + 1:<8}{number(total):>6}{rival:>12}", "" if rival else "bold")
            )
        if self.is_open and episode.moves:
            last = episode.moves[-1]
            lines += [
                Text(),
                figure(f"{attempt.mdp.actions[last.action]} paid", signed(last.reward)),
            ]
        return lines[:1] + lines[1:][1 - easel.height :]

    def act(self, action: int) -> None:
        attempt = self.attempt
        if self.is_open and attempt.mdp.offered[attempt.episode.state, action]:
            attempt.take(action)
            self.board.act_out(attempt.episode.moves[-1])
            if attempt.award:
                self.run_reel(SWEEP_FRAMES, SWEEP_SECONDS)
        self.follow()
        self.draw()

    def action_move(self, name: str) -> None:
        if (action := self.geometry.action_for(name)) is not None and self.session.attempt:
            self.act(action)

    def pointed(self, spot: Spot, gesture: str) -> None:
        if self.is_open and gesture == "press":
            action = self.action_leading_to(self.attempt.episode.state, spot)
            if action is not None:
                self.act(action)

    def action_place(self) -> None:
        if self.is_open and self.attempt.episode.is_over:
            self.attempt.hand_in()
            self.run_reel(SWEEP_FRAMES, SWEEP_SECONDS)

    def submit(self) -> None:
        if self.attempt.episode.is_over:
            self.board.act_out(None)
            self.attempt.next_episode()
