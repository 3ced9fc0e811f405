"""Phrases about an episode: its path, the verdict on a move, and the final account."""

from math import isfinite

from rich.text import Text

from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import Account, Judgement
from pancakes_tui.game.stars import MOST_STARS, Award
from pancakes_tui.notation import action_names, counted, number, signed, term
from pancakes_tui.ui.widgets.panel import figure
from pancakes_tui.world.geometry import Geometry

SLIPS = {"stay": "got stuck", "overshoot": "overshot"}


def tone(value: float) -> str:
    return "good" if value > 0 else "bad" if value < 0 else "ink"


def verdict_words(mdp: MDP, move: Step, verdict: Judgement) -> Text:
    if verdict.is_idle:
        return Text("≈ no progress", "dim")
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


def award_for(account: Account, episode: Episode, knows_par: bool) -> Award:
    said = [
        f"{counted(account.wrong_moves, 'mistake')}." if account.wrong_moves else "No mistakes."
    ]
    if account.wrong_moves and account.stars == MOST_STARS:
        said = ["Only a trifle given away."]
    elif not account.wrong_moves and account.luck < 0:
        said = ["No mistakes, only bad luck."]
    if episode.is_out_of_time:
        said.insert(0, f"Time ran out after {counted(len(episode.moves), 'step')}.")
    if account.idle_moves:
        said.append(f"{counted(account.idle_moves, 'move')} went nowhere.")
    if episode.hints:
        said.append(f"{counted(len(episode.hints), 'hint')}.")
    detail = f"Return {number(account.total)}"
    if not knows_par:
        detail += f", and the best is {number(account.par)}"
    elif all(map(isfinite, account[:4])):
        detail += f" = par {number(account.par)} − mistakes {number(account.mistakes)}"
        detail += f" + luck {term(account.luck)}" * bool(account.luck or not episode.mdp.is_certain)
    else:
        detail += "; on the way, an ending stopped being certain"
    is_flawless = not (account.wrong_moves or account.idle_moves or episode.hints)
    return Award(account.stars, " ".join(said), f"{detail}.", is_flawless, account.is_unaided)
