"""The panels of Play: the episode so far, its review, and the lines under the board."""

from dataclasses import dataclass

from rich.text import Text

from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import Account, Verdict, judge
from pancakes_tui.game.session import Session
from pancakes_tui.notation import number, signed, term
from pancakes_tui.ui.board.looks import about_text
from pancakes_tui.ui.modes.play import words
from pancakes_tui.ui.widgets.panel import around, spread


@dataclass(frozen=True, kw_only=True)
class PlayPanels:
    session: Session
    episode: Episode
    account: Account | None
    reviewed: int | None
    is_hidden: bool
    is_hinting: bool
    is_unaided: bool
    is_ascii: bool

    def _judge(self, move: Step) -> Verdict | None:
        solution = self.session.solution
        return None if solution is None or self.is_hidden else judge(solution, move)

    def facts(self, width: int, height: int) -> list[Text]:
        episode, level = self.episode, self.session.level
        step = f"{len(episode.moves)}" + f"/{(level.horizon or 0) - episode.start_time}" * bool(
            level.horizon
        )
        last = episode.moves[-1] if episode.moves else None
        reward = (
            words.figure("reward", signed(last.reward), words.tone(last.reward))
            if last
            else words.figure("reward", "·")
        )
        lines = [
            spread(
                words.figure("state ", level.geometry.label(episode.state)),
                words.figure("step", step),
                width,
            ),
            spread(reward, words.figure("return", number(episode.returns[0], 3)), width),
        ]
        if last:
            verdict = self._judge(last)
            said = words.verdict_words(episode.mdp, last, verdict) if verdict else Text()
            lines.append(
                spread(words.figure("last  ", episode.mdp.actions[last.action], "ink"), said, width)
            )
            lines.append(words.luck_words(level.geometry.slip_of(last), verdict))
        return lines

    def review(self, width: int, height: int) -> list[Text]:
        episode, returns = self.episode, self.episode.returns
        lines = [spread(Text("  t  S A", "dim"), Text(f"{'R':>7}{'G = R+γG′':>11}", "dim"), width)]
        for t in around(self.reviewed or 0, len(episode.moves), height - 1):
            move = episode.moves[t]
            verdict = self._judge(move)
            sign = ("✓" if verdict else " ", "good")
            if verdict and verdict.mistake:
                sign = ("✗", "bad")
            name = episode.mdp.actions[move.action]
            name = self.session.level.geometry.sign(name) or name
            left = Text.assemble(sign, f"{t:>2}  {episode.mdp.name(move.state)} {name}")
            right = Text(f"{signed(move.reward):>7}{number(returns[t]):>11}")
            left.truncate(max(4, width - right.cell_len - 1), overflow="ellipsis")
            lines.append(spread(left, right, width))
            lines[-1].stylize("reverse" if t == self.reviewed else "")
        return lines

    def story(self, move: Step | None) -> list[Text]:
        session, episode, mdp = self.session, self.episode, self.episode.mdp
        if move is not None and self.reviewed is not None:
            verdict, (now, later) = self._judge(move), episode.returns[self.reviewed :][:2]
            said = [
                Text(
                    f"Move {self.reviewed}: {mdp.actions[move.action]} from {mdp.name(move.state)}",
                    "bold",
                )
            ]
            if verdict:
                better = Text(
                    f"; best was {words.best_words(mdp, verdict.best.tolist())}"
                    * (verdict.mistake != 0)
                )
                said.append(words.verdict_words(mdp, move, verdict) + better)
            said.append(words.luck_words(session.level.geometry.slip_of(move), verdict))
            t, ahead = self.reviewed, f"{number(mdp.gamma, 4)}·{term(later)}"
            sum_ = f"G{t} = R + γ·G{t + 1} = {number(move.reward)} + {ahead} = {number(now)}"
            return [Text("  ").join(said), Text(sum_)]
        if self.account:
            return words.account_words(self.account, self.is_unaided, mdp.gamma)
        if episode.is_over:
            return [
                Text.assemble(
                    (" Episode over ", "current"), f" The return is {number(episode.returns[0])}."
                ),
                Text(session.trouble, "dim"),
            ]
        if self.is_hinting and session.solution:
            best = session.solution.at(episode.time).best[episode.state]
            return [Text(f"💡 Best from here: {words.best_words(mdp, best.tolist())}.", "accent")]
        if session.trouble:
            return [Text(session.trouble, "bad")]
        if session.solution and session.solution.start_value == -float("inf"):
            return [
                Text(
                    "From the start, no ending can be reached for certain, so its value is −∞.",
                    "bad",
                )
            ]
        return [Text(about_text(session.level, self.is_ascii), "dim")]
