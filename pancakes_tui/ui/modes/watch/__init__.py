"""Watch: an algorithm at work, at any speed, forwards and backwards."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from rich.text import Text
from textual.widget import Widget

from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.parameters import Parameter
from pancakes_tui.game.play.story import trail_of
from pancakes_tui.game.scene import Scene
from pancakes_tui.game.session import Method, Session
from pancakes_tui.game.watch.demo import Demo, Frame
from pancakes_tui.game.watch.learner_demo import LearnerDemo
from pancakes_tui.game.watch.methods import Algorithm, menu
from pancakes_tui.notation import counted
from pancakes_tui.ui import keys
from pancakes_tui.ui.board.glyphs import about_text
from pancakes_tui.ui.board.painter import Spot
from pancakes_tui.ui.modes.board_mode import BoardMode
from pancakes_tui.ui.modes.watch import watch_panels
from pancakes_tui.ui.modes.watch.projector import FLAT_OUT, SPEEDS, WALKING_SPEED, Projector
from pancakes_tui.ui.widgets.dialogs import Form, Menu
from pancakes_tui.ui.widgets.panel import Panel, cycled
from pancakes_tui.world.directions import MOVES

OWN_AGENT = "An agent of your own…"
SKIP_SECONDS = 3  # at most, where nothing ever happens
FOLLOWABLE = 15  # steps a second; any faster, and the cursor rests on the start


class Watch(BoardMode):
    NAME = "Watch"
    BINDINGS = keys.bindings(*keys.BY_MODE[NAME])

    def __init__(self, session: Session) -> None:
        super().__init__(session, prefers_overview=True)
        self.code, self.charts = Panel("code"), (Panel("chart"), Panel("second-chart"))
        self.projector = Projector(self)  # until it is mounted
        self._charted: object = None
        self._acted = 0  # the number of the last step that the board has shown

    def body(self) -> Iterable[Widget]:
        return self.framed_by(self.inspector, *self.charts, under=self.code)

    @property
    def height_under(self) -> int:
        return len(self.frame.code) + 2 if self.frame and not self.projector.trouble else 6

    def leave(self) -> None:
        super().leave()
        self.projector.is_playing = False  # the run is kept for when the user comes back

    def level_changed(self) -> None:
        if (parked := self.game.projector) and parked.level is self.session.level:
            self.projector, parked.viewer = parked, self
            parked.queue()
            self.draw()
            return
        if self.frame and any(line.numbers for line in self.frame.code):
            self.complain("Another γ is another problem, so the run starts again.")
        self.action_restart()

    def solution_changed(self) -> None:
        self.projector.queue()

    @property
    def frame(self) -> Frame | None:
        return self.projector.frame

    @property
    def focus_state(self) -> int:
        projector = self.projector
        if projector.walk:
            return projector.walk.episode.state
        is_a_blur = projector.is_playing and not FLAT_OUT < projector.speed <= FOLLOWABLE
        return super().focus_state if self.frame is None or is_a_blur else self.frame.focus

    @property
    def time(self) -> int:
        return self.frame.time if self.frame else 0

    @property
    def horizon(self) -> int:
        return (self.frame.mdp.horizon or 1) if self.frame else 1

    @property
    def views(self) -> tuple[str, ...]:
        usual = super().views
        return (*usual[:3], *(self.frame.other_views if self.frame else ()), *usual[3:])

    @property
    def view(self) -> str:
        frame, chosen = self.frame, self.projector.view
        if chosen in self.views or frame is None:
            return chosen or "values"
        is_cramped = frame.opens_on == "q" and not self.has_room_for(
            Scene(self.geometry, "q", frame.picture)
        )
        return "values" if is_cramped else frame.opens_on

    def hints(self) -> str:
        play = "pause" if self.projector.is_playing else "play"
        wheel = "←↑→↓ take the wheel|" if isinstance(self.projector.demo, LearnerDemo) else ""
        common = "n step|f skip|u back|+- speed|m method|v view|x size|p set|g walk|r reset"
        return f"Space {play}|{common}|{wheel}hjkl inspect"

    def draw_body(self) -> None:
        projector, frame = self.projector, self.frame
        title = projector.algorithm.title if projector.algorithm else "Watch"
        self.code.styles.height = self.height_under
        if frame is None or projector.trouble:
            advice = "m chooses a method; r starts again." if projector.trouble else ""
            self.code.show_text(Text(projector.trouble, "bad"), advice, title=title)
        elif projector.walk:
            watch_panels.draw_walk(self.code, title, self.geometry, projector.walk, self._pace())
        else:
            watch_panels.draw_code(self.code, title, frame, self._pace())
        if frame is None:
            self.draw_board(None, None)
            for panel in (self.inspector, *self.charts):
                panel.show_text()
        else:
            self._draw_frame(frame)
        self.lesson.display = self.is_towering
        if self.is_towering:
            self.tell("Lesson", about_text(self.session.level, self.game.is_ascii))

    def _pace(self) -> Text:
        projector = self.projector
        speed = f"{counted(projector.speed, projector.unit)}/s"
        if projector.speed == FLAT_OUT:
            speed = f"flat out, n: one {projector.unit}"
        return Text.assemble(("▶ " if projector.is_playing else "paused · ", "key"), (speed, "ink"))

    def _draw_frame(self, frame: Frame) -> None:
        level, projector, walk = self.session.level, self.projector, self.projector.walk
        inspection, name, summary = watch_panels.inspection(level, frame, self.cursor)
        is_on_step = self.cursor == frame.focus and frame.action is not None
        preferred = frame.action if is_on_step else inspection.best
        action = self.action_in(frame.mdp, self.cursor, preferred)
        self.inspect(replace(inspection, action=action), name, summary)
        picture = frame.other_views.get(self.view) or frame.picture
        robot = walk.episode.state if walk else frame.robot
        trail, count = (
            (walk.episode.moves, len(walk.episode.moves)) if walk else (frame.trail, frame.steps)
        )
        is_slow = not projector.is_playing or walk or FLAT_OUT < projector.speed <= WALKING_SPEED
        if count != self._acted:
            self.board.act_out(trail[-1] if trail and is_slow and count > self._acted else None)
        self._acted = count
        story = watch_panels.glow_story(picture) | {
            "routes": [trail_of(trail)],
            "truth": frame.truth,
        }
        if not projector.is_playing and (self.pinned, self.chosen) != (None, None):
            story["chances"] = self.chances(frame.mdp, action)
        if frame.pulls:
            story |= {"pulls": frame.pulls, "last_pull": trail[-1] if trail else None}
        self.draw_board(
            picture, action, robot=robot, marked=None if walk else frame.changed, **story
        )
        if self._charted != (charted := (frame, self.app.size, self.app.theme)):
            self._charted = charted
            watch_panels.draw_charts(self.charts, frame.charts)

    def action_restart(self) -> None:
        self.follow()
        last = self.game.projector or self.projector
        self.projector = Projector(self, last.unit, last.speed)
        self.projector.view = last.view if last.method.name == self.session.method.name else ""
        self.game.project(self.projector)
        self.projector.queue()
        self.draw()

    def action_run(self) -> None:
        projector = self.projector
        projector.is_playing = not (projector.is_playing or projector.trouble)
        if projector.is_playing and projector.walk and projector.walk.is_over:
            projector.walk = None
        projector.queue()

    def action_next(self) -> None:
        projector = self.projector
        projector.is_playing = False
        if projector.walk:
            projector.walk_on(projector.walk)
            projector.queue()
        elif self.frame and self.frame.done:
            projector.begin_walk()
        else:
            projector.forward()

    def action_skip(self) -> None:
        projector, usual = self.projector, self.geometry.usual_reward
        projector.is_playing = False
        if projector.walk:
            projector.walk.skip(usual)
            projector.queue()
        else:
            projector.queue(lambda demo: demo.skip(usual, SKIP_SECONDS))

    def action_back(self) -> None:
        projector, walk = self.projector, self.projector.walk
        projector.is_playing = False
        if walk is None:
            projector.queue(lambda demo: demo.back(projector.unit))
            return
        projector.walk = walk if walk.episode.moves else None
        walk.episode.undo()
        projector.queue()

    def action_unit(self) -> None:
        if demo := self.projector.demo:
            self.projector.unit = demo.units[demo.units.index(self.projector.unit) - 1]
            self.draw()

    def action_speed(self, direction: int) -> None:
        index = SPEEDS.index(self.projector.speed) + direction
        self.projector.speed = SPEEDS[max(0, min(index, len(SPEEDS) - 1))]
        self.projector.queue()

    def action_walk(self) -> None:
        self.follow()
        projector = self.projector
        projector.is_playing, projector.walk = projector.walk is None, None
        if projector.is_playing:
            projector.begin_walk()
        else:
            projector.queue()

    def action_view(self, direction: int) -> None:
        self.projector.view = cycled(self.views, self.view, direction)
        self.projector.queue()
        self.draw()

    def action_time(self, direction: int) -> None:
        super().action_time(direction)
        self.projector.queue()

    def action_escape(self) -> None:
        """A run is only paused, so nothing that it has learned is lost."""
        if self.busy and self.frame is None:
            self.game.project(None)
            self.projector.trouble = "Stopped."
        if self.busy or self.pinned is None:
            self.projector.is_playing = False
        super().action_escape()
        self.projector.queue()

    def _steer(self, action: int | None) -> None:
        def steer(demo: Demo[Any]) -> None:
            if not isinstance(demo, LearnerDemo):
                raise InputError("only a learner can be steered; m chooses one")
            if action is None:
                raise InputError("this level has no such move")
            demo.steer(action)

        self.follow()
        self.projector.is_playing, self.projector.walk = False, None
        self.projector.queue(steer)

    def action_move(self, name: str) -> None:
        if self.geometry.has_directions:
            self._steer(self.geometry.action_for(name))
        else:
            self.action_choose(MOVES[name][0] or -MOVES[name][1])

    def action_take(self) -> None:
        self._steer(self.board.scene.action if self.board.scene else None)

    def act(self, action: int) -> None:
        frame = self.frame
        if frame and frame.robot is not None and (frame.robot == self.cursor or frame.pulls):
            self._steer(action)
        else:
            super().act(action)

    def pointed(self, spot: Spot, gesture: str) -> None:
        robot = self.frame.robot if self.frame and gesture == "press" else None
        if robot is not None and (action := self.action_leading_to(robot, spot)) is not None:
            self._steer(action)
        else:
            super().pointed(spot, gesture)

    def _use(self, method: Method | None) -> None:
        if method:
            self.session.method = method
            self.action_restart()

    def action_method(self) -> None:
        methods, algorithm = menu(self.session.level), self.projector.algorithm

        def own(texts: dict[str, str]) -> Method:
            return Method(Algorithm(texts["name"].strip()).name)

        def chosen(title: str | None) -> None:
            if title == OWN_AGENT:
                form = Form(title, {"name": Parameter("", "FILE.py:Class")}, own)
                self.app.push_screen(form, self._use)
            else:
                method = methods.get(title or "")
                is_preset = method is None or method.settings
                self._use(method if is_preset else self.session.tuned.get(title or "", method))

        current = algorithm.title if algorithm else ""
        self.app.push_screen(Menu("Method", [*methods, OWN_AGENT], at=current), chosen)

    def action_parameters(self) -> None:
        algorithm, demo, old = self.projector.algorithm, self.projector.demo, self.session.method
        if algorithm is None:
            return
        settings = self.frame.settings if self.frame else algorithm.settings(old.settings)

        def apply(new: Method | None) -> None:
            if new is None or (new.settings, new.policy) == (settings, old.policy):
                return
            self.session.tuned[algorithm.title] = new
            fixed = {p.name for p in algorithm.parameters if not p.live}
            changed = {name for name, _ in new.settings.items() ^ settings.items()}
            is_live = new.policy == old.policy and not changed & fixed
            if is_live and isinstance(demo, LearnerDemo) and demo.can_rewind:
                self.session.method = new
                self.projector.queue(lambda _: demo.retune(new.settings))
            else:
                self._use(new)

        self.app.push_screen(watch_panels.parameter_form(algorithm, settings, old.policy), apply)
