"""The panels of Play: the episode so far, its review, and the lines under the board."""

from dataclasses import dataclass

from rich.text import Text

from pancakes_tui.display.printing import aligned
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.play.review import Judgement, advised, judge
from pancakes_tui.game.session import Session
from pancakes_tui.notation import counted, discounted, number, signed, term
from pancakes_tui.ui.board.glyphs import about_text
from pancakes_tui.ui.modes.play import words
from pancakes_tui.ui.widgets.panel import around, figure, spread


@dataclass(frozen=True)
class PlayPanels:
    session: Session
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
        mdp, geometry = episode.mdp, self.session.level.geometry
        if self.session.knows("G"):
            titles = ("t", "S", "A", "R", "G")
        else:
            titles = ("", "state", "", "paid", "from here")
        rows = [["", *titles]]
        shown = around(self.reviewed or 0, len(episode.moves), height - 1)
        for t in shown:
            move, name = episode.moves[t], mdp.actions[episode.moves[t].action]
            verdict = self._judge(move)
            if verdict is None:
                sign = " "
            elif verdict.mistake:
                sign = "✗"
            elif verdict.is_idle:
                sign = "≈"
            else:
                sign = "✓"
            numbers = signed(move.reward), number(returns[t])
            rows.append([sign, str(t), mdp.name(move.state), geometry.sign(name) or name, *numbers])
        # The names come first: where they need the room, the reward goes, and then the state.
        for dropped in ((), (4,), (2, 4)):
            kept = [
                [f"{row[0]:1}{row[1]}", *(row[i] for i in range(2, 6) if i not in dropped)]
                for row in rows
            ]
            lines = [
                Text(line)
                for line in aligned(kept, left=range(3 - (2 in dropped)), gap=1 + (width > 40))
            ]
            if max(line.cell_len for line in lines) <= width:
                break
        lines[0].stylize("dim")
        for t, line in zip(shown, lines[1:], strict=True):
            line.stylize("bad" if line.plain[0] == "✗" else "good", 0, 1)
            line.pad_right(width - line.cell_len)
            line.stylize("reverse" if t == self.reviewed else "")
        return lines

    def move_story(self, t: int) -> list[Text]:
        """The verdict on a move under review."""
        session, episode, mdp = self.session, self.session.episode, self.session.episode.mdp
        move, verdict = episode.moves[t], self._judge(episode.moves[t])
        said = [Text(f"Move {t}: {mdp.actions[move.action]} from {mdp.name(move.state)}", "bold")]
        if verdict:
            said.append(words.verdict_words(mdp, move, verdict))
        if verdict and verdict.mistake:
            said[-1] += Text(f"; best was {words.best_words(mdp, verdict.best.tolist())}")
        said.append(words.luck_words(session.level.geometry.slip_of(move), verdict))
        (now, later), reward = episode.returns[t:][:2], number(move.reward)
        total = f"From here on, you collected {number(now)}."
        if session.knows("G"):
            ahead = discounted(term(later), mdp.gamma)
            total = f"G{t} = R + γ·G{t + 1} = {reward} + {ahead} = {number(now)}"
        keys = ("g", "key"), (" retry from here  ", "dim"), ("←→", "key"), (" other moves", "dim")
        return [Text("  ").join(said), Text(total), Text.assemble(*keys)]

    def story(self, is_hinting: bool, is_ascii: bool) -> list[Text]:
        session, episode, solution = self.session, self.session.episode, self.session.solution
        about = Text(about_text(session.level, is_ascii))
        if is_hinting and solution:
            best = advised(solution.at(episode.time))[episode.state]
            price = " That costs a star." if self.is_hidden else ""
            return [
                Text(
                    f"💡 Best from here: {words.best_words(episode.mdp, best.tolist())}.{price}",
                    "accent",
                )
            ]
        if pulls := session.pulls:
            paid = sum(pull.reward for pull in pulls)
            tally = f"{counted(len(pulls), 'pull')} paid {number(paid)}"
            return [Text(f"{tally}, a mean of {number(paid / len(pulls))}.", "bold"), about]
        if episode.is_over and not solution:
            over = (" Episode over ", "current"), f" The return is {number(episode.returns[0])}."
            return [Text.assemble(*over), Text(session.trouble, "dim")]
        if session.trouble:
            return [Text(session.trouble, "bad")]
        if solution and solution.start_value == -float("inf"):
            hopeless = "From the start, no ending can be reached for certain, so its value is −∞."
            return [Text(hopeless, "bad")]
        if session.level.puzzle and not (episode.mdp.horizon or episode.mdp.ends.any()):
            return [Text("puzzle: it cannot be won, as no episode ever ends", "bad")]
        return [about]
