"""Phrases about an episode: its path, the verdict on a move, and the final account."""

from rich.text import Text

from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import MOST_STARS, Account, Judgement
from pancakes_tui.notation import action_names, counted, number, signed, term
from pancakes_tui.ui.widgets.panel import figure
from pancakes_tui.world.geometry import Geometry

SLIPS = {"stay": "got stuck", "overshoot": "overshot"}


def stars(count: int) -> str:
    return "★" * count + "☆" * (MOST_STARS - count)


def tone(value: float) -> str:
    return "good" if value > 0 else "bad" if value < 0 else "ink"


def verdict_words(mdp: MDP, move: Step, verdict: Judgement) -> Text:
    if verdict.mistake == 0:
        return Text("✓ best move" if mdp.offered[move.state].sum() > 1 else "no choice", "good")
    return Text(f"✗ gave away {number(verdict.mistake)}", "bad")


def luck_words(slip: str | None, verdict: Judgement | None) -> Text:
    parts = [Text("💫 " + SLIPS.get(slip, f"slipped {slip}"), "accent")] if slip else []
    if verdict and verdict.luck:
        parts.append(figure("luck", signed(verdict.luck), tone(verdict.luck)))
    return Text(", ").join(parts)


def best_words(mdp: MDP, verdict_best: list[bool]) -> str:
    names = action_names(mdp.actions, verdict_best)
    return " or ".join(names[:4]) + (" …" if len(names) > 4 else "")


def trajectory(geometry: Geometry, episode: Episode, width: int, height: int) -> list[Text]:
    """S₀ A₀ R₁ S₁ …, as much of its end as fits."""
    mdp, moves = episode.mdp, episode.moves[-width * height // 6 - 1 :]
    lines = [Text(mdp.name(moves[0].state if moves else episode.start), "bold")]
    for move in moves:
        name = mdp.actions[move.action]
        step = Text.assemble(
            (f" {geometry.sign(name) or name} ", "accent"),
            (signed(move.reward) if move.reward else "+0", tone(move.reward)),
            (f" {mdp.name(move.next_state)}", "bold"),
        )
        if lines[-1].cell_len + step.cell_len > width and height > 1:
            lines.append(Text())
        lines[-1] = Text.assemble(lines[-1], step)
    if (excess := lines[-1].cell_len - width) > 0:
        lines[-1] = Text.assemble("…", lines[-1][excess + 1 :])
    return lines[-height:]


def account_words(account: Account, gamma: float) -> list[Text]:
    cheers = ("Ouch.", "There is a better way.", "Nearly!", "Perfect play!")
    verdict = counted(account.wrong_moves, "mistake") if account.wrong_moves else "no mistakes"
    if not account.wrong_moves and account.luck < 0:
        verdict += ", only bad luck"
    cheer = (f" {stars(account.stars)} {cheers[account.stars]} ", "current")
    headline = Text.assemble(cheer, f" Episode over: {verdict}.")
    if account.is_unaided:
        headline.append(" ◆ And without the solver!", "good")
    total = figure("return", number(account.total))
    if not all(abs(value) < float("inf") for value in account[:4]):
        return [headline, total.append("; on the way, an ending stopped being certain")]
    parts = (
        total,
        figure("= par", number(account.par)),
        figure("− mistakes", number(account.mistakes), tone(-account.mistakes)),
        figure("+ luck", term(account.luck), tone(account.luck)),
    )
    return [headline, Text(" ").join(parts).append(", all discounted" if gamma < 1 else "", "dim")]
