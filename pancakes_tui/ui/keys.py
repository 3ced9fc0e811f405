"""Every key, in one place. Bindings, the footer, help and the palette are all made from these."""

from typing import NamedTuple

from textual.binding import Binding, BindingType


class Key(NamedTuple):
    shown: str
    help: str
    actions: dict[str, str]  # by key, or several keys with commas between them


def bindings(*keys: Key) -> list[BindingType]:
    return [
        Binding(key, action, entry.help, show=False)
        for entry in keys
        for key, action in entry.actions.items()
    ]


def one(key: str, action: str, help: str, shown: str = "") -> Key:
    return Key(shown or key, help, {key: action})


def pair(less: str, more: str, action: str, help: str, shown: str) -> Key:
    return Key(shown, help, {less: f"{action}(-1)", more: f"{action}(1)"})


def each(action: str, arguments: dict[str, str], help: str, shown: str) -> Key:
    return Key(shown, help, {key: f"{action}('{word}')" for key, word in arguments.items()})


def moves(help: str) -> tuple[Key, Key]:
    straight = {"up,w": "north", "right,d": "east", "down,s": "south", "left,a": "west"}
    corners = ("northwest", "northeast", "southwest", "southeast")
    diagonal = dict(zip(("home", "pageup", "end", "pagedown"), corners, strict=True))
    return (
        each("move", straight, help, "←↑→↓ wasd"),
        each("move", diagonal, "the same, diagonally", "Home PgUp End PgDn"),
    )


LESS, MORE = "minus,subtract", "plus,equals_sign,add"  # the last of each is the keypad's
MODES = ("Play", "Watch", "Compare", "Edit", "Policy")
EVERYWHERE = (
    each("app.mode", {str(n): name for n, name in enumerate(MODES, 1)}, ", ".join(MODES), "1 … 5"),
    one("0", "app.map", "the map of the campaign"),
    one("o", "app.pick_level", "open a level"),
    one("N", "app.generate('')", "make a new maze or field"),
    pair("left_square_bracket", "right_square_bracket", "gamma", "lower or raise γ", "[ ]"),
    one("t", "app.switch_theme", "switch between the light and dark themes"),
    one("M", "app.switch_motion", "turn animations off or on"),
    one("escape", "escape", "stop long work, or put the cursor back", "Esc"),
    one("question_mark,f1", "app.help", "help", "?"),
    Key("Ctrl+P", "search all commands", {}),
    one("q,ctrl+c", "app.quit", "quit", "q"),
)
_STEPS = {"h": (-1, 0), "j": (0, 1), "k": (0, -1), "l": (1, 0)}
BOARD = (
    Key(
        "hjkl, mouse",
        "move the cursor; HJKL go ten cells",
        {key: f"cursor({x}, {y})" for key, (x, y) in _STEPS.items()}
        | {key.upper(): f"cursor({10 * x}, {10 * y})" for key, (x, y) in _STEPS.items()},
    ),
    pair("shift+tab", "tab", "choose", "choose an action (in Edit, a brush)", "Tab"),
    pair(
        "V", "v", "view", "change the view: values, Q, arrows, backup, plain, state numbers", "v V"
    ),
    one("z", "zoom", "zoom a map; draw any other level as a diagram or a table"),
    pair("comma", "full_stop", "memory", "show other items taken, or other slices of a map", ", ."),
    pair("less_than_sign", "greater_than_sign", "time", "show other time steps", "< >"),
)
FENCES = {"vertical_line": "east", "underscore": "south"}
UNDO_AND_SAVE = (
    one("u,ctrl+z", "back", "undo", "u"),
    one("U,ctrl+y", "redo", "redo", "U"),
    one("ctrl+s", "save", "save", "Ctrl+S"),
)
HINT = one("b", "hint", "a hint, which costs a star if the solver is hidden")
NEXT_LEVEL = one("n", "next", "go to the next level")
SOLVER = one("c", "solver", "show or hide the solver")
BY_MODE = {
    "Play": (
        *moves("move the robot"),
        one("enter", "take", "take the chosen action; at the end, go on", "Enter"),
        one("space", "wait", "stay, stop, or take the only action", "Space"),
        one("u", "back", "undo a move"),
        one("r", "restart", "restart"),
        one("g", "drop", "go from the cursor; in a review, retry from that move"),
        HINT,
        one("e", "review", "examine the episode move by move"),
        NEXT_LEVEL,
        SOLVER,
        one("ctrl+s", "save", "save the episode, for someone else to review", "Ctrl+S"),
    ),
    "Puzzles": (
        *moves("move, turn or choose, as the footer says"),
        one("enter", "take", "try your answer; at the end, go on", "Enter"),
        one("space", "place", "place a reward, or make an episode in fog count", "Space"),
        one("backspace,delete", "erase", "erase", "Del"),
        one("r", "restart", "restart"),
        HINT,
        NEXT_LEVEL,
        SOLVER,
    ),
    "Watch": (
        one("space", "run", "play or pause", "Space"),
        one("n", "next", "take the next step"),
        one("u", "back", "go back a step"),
        one("f", "skip", "skip forward to the next reward or ending"),
        one("x", "unit", "change the size of a step"),
        pair(LESS, MORE, "speed", "slower or faster", "- +"),
        one("r", "restart", "reset"),
        one("m", "method", "choose the method"),
        one("p", "parameters", "set the parameters"),
        one("g", "walk", "let the robot try the current policy"),
        *moves("take the wheel of a learner"),
        one("enter", "take", "make the learner take the chosen action", "Enter"),
    ),
    "Compare": (
        one("space", "run", "run or cancel", "Space"),
        one("p,m", "parameters", "choose the learners and their parameters", "p m"),
        pair("V", "v", "view", "plot returns, steps or error", "v V"),
    ),
    "Edit": (
        *moves("move the cursor"),
        one("space,enter", "paint", "paint; or drag the mouse", "Space"),
        one("backspace,delete", "erase", "erase", "Del"),
        each("fence", FENCES, "fence the east or south side", "| _"),
        one("p", "parameters", "set the size and the rules"),
        one("F", "flips", "find where the policy flips, as γ, the slip or the step reward changes"),
        one("T", "tile", "change the brush's tile"),
        one("A", "tile(True)", "add a new kind of tile"),
        pair(LESS, MORE, "step_reward", "lower or raise the step reward", "- +"),
        *UNDO_AND_SAVE,
        one("S", "save(True)", "save under another name"),
    ),
    "Policy": (
        *moves("set the arrow under the cursor"),
        one("enter,space", "take", "set the chosen action", "Enter"),
        one("backspace,delete", "erase", "make it blank", "Del"),
        one("i", "improve", "improve the policy by one greedy step"),
        one("m,r", "method", "start from a blank, random or optimal policy", "m r"),
        *UNDO_AND_SAVE,
    ),
}
