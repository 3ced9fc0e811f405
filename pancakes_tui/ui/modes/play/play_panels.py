"""The panels of Play: the episode so far, its review, and the lines under the board."""

from dataclasses import dataclass

from rich.text import Text

from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.play.review import Account, Judgement, judge
from pancakes_tui.game.session import Session
from pancakes_tui.notation import number, signed, term
from pancakes_tui.ui.board.looks import about_text
from pancakes_tui.ui.modes.play import words
from pancakes_tui.ui.widgets.panel import around, figure, spread


@dataclass(frozen=True)
class PlayPanels:
    session: Session
    account: Account | None
    reviewed: int | None
    is_hidden: bool

    def _judge(self, move: Step) -> Judgement | None:
        solution = self.session.solution
        return None if solution is None or self.is_hidden else judge(solution, move)

    def facts(self, width: int, height: int) -> list[Text]:
        episode, level = self.session.episode, self.session.level
        step = str(len(episode.moves))
        if level.horizon:
            step += f"/{level.horizon - episode.start_time}"
        last, reward = episode.moves[-1] if episode.moves else None, figure("reward", "·")
        if last:
            reward = figure("reward", signed(last.reward), words.tone(last.reward))
        state = figure("state ", level.geometry.label(episode.state))
        total = figure("return", number(episode.returns[0], 3))
        lines = [spread(state, figure("step", step), width), spread(reward, total, width)]
        if last:
            verdict = self._judge(last)
            said = words.verdict_words(episode.mdp, last, verdict) if verdict else Text()
            action = figure("last  ", episode.mdp.actions[last.action], "ink")
            lines.append(spread(action, said, width))
            lines.append(words.luck_words(level.geometry.slip_of(last), verdict))
        return lines

    def review(self, width: int, height: int) -> list[Text]:
        episode, returns = self.session.episode, self.session.episode.returns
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

    def story(self, is_hinting: bool, is_ascii: bool) -> list[Text]:
        session, episode, mdp = self.session, self.session.episode, self.session.episode.mdp
        if self.reviewed is not None:
            move = episode.moves[self.reviewed]
            verdict, (now, later) = self._judge(move), episode.returns[self.reviewed :][:2]
            what = f"Move {self.reviewed}: {mdp.actions[move.action]} from {mdp.name(move.state)}"
            said = [Text(what, "bold")]
            if verdict:
                said.append(words.verdict_words(mdp, move, verdict))
            if verdict and verdict.mistake:
                said[-1] += Text(f"; best was {words.best_words(mdp, verdict.best.tolist())}")
            said.append(words.luck_words(session.level.geometry.slip_of(move), verdict))
            t, ahead = self.reviewed, f"{number(mdp.gamma, 4)}·{term(later)}"
            sum_ = f"G{t} = R + γ·G{t + 1} = {number(move.reward)} + {ahead} = {number(now)}"
            return [Text("  ").join(said), Text(sum_)]
        if self.account:
            return words.account_words(self.account, mdp.gamma)
        if episode.is_over:
            over = (" Episode over ", "current"), f" The return is {number(episode.returns[0])}."
            return [Text.assemble(*over), Text(session.trouble, "dim")]
        if is_hinting and session.solution:
            best = session.solution.at(episode.time).best[episode.state]
            return [Text(f"💡 Best from here: {words.best_words(mdp, best.tolist())}.", "accent")]
        if session.trouble:
            return [Text(session.trouble, "bad")]
        if session.solution and session.solution.start_value == -float("inf"):
            hopeless = "From the start, no ending can be reached for certain, so its value is −∞."
            return [Text(hopeless, "bad")]
        return [Text(about_text(session.level, is_ascii), "dim")]
