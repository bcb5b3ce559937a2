"""A widget in which the reader is PAGNet's agent."""

import copy
from collections.abc import Sequence
from functools import partial

import ipywidgets

from wsgic_lib.data.photos import Photo, open_photo, shrunk
from wsgic_lib.grounding.boxes import from_shares
from wsgic_lib.pagnet.env import BoxSearchEnv
from wsgic_lib.pagnet.mdp import ACTIONS
from wsgic_lib.viz.colours import word_colour
from wsgic_lib.viz.viewer import data_url, place


class AgentWidget(ipywidgets.VBox):
    """A button for each action. `word` numbers a query about `photo`. A `truth` window is drawn in green."""

    def __init__(self, env: BoxSearchEnv, photo: Photo, word: int = 0, truth: Sequence[float] | None = None) -> None:
        image = shrunk(open_photo(photo), 480)
        self.env = copy.copy(env)  # other cells may play in the original
        self.word, self.size, self.picture = word, image.size, data_url(image, "jpeg")
        self.target = "" if truth is None else self._frame(truth, word_colour(2))
        self.view, self.record = ipywidgets.HTML(), ipywidgets.HTML()
        self.buttons = {name: ipywidgets.Button(description=name) for name in ACTIONS}
        for action, button in enumerate(self.buttons.values()):
            button.on_click(partial(self._act, action))
        self.again = ipywidgets.Button(description="start again", button_style="info")
        self.again.on_click(self._start)
        keys = ipywidgets.Box([*self.buttons.values(), self.again], layout={"flex_flow": "row wrap"})
        super().__init__([self.view, keys, self.record])
        self._start()

    def _start(self, button: object = None) -> None:
        _, info = self.env.reset(options={"word": self.word})
        self.rewards: list[float] = []
        self.lines = [f"start: τ = {info['tau']:.2f}"]
        self._show(info, ended=False)

    def _act(self, action: int, button: ipywidgets.Button) -> None:
        if button.disabled:  # a click that was already on its way
            return
        _, reward, ended, _, info = self.env.step(action)
        self.rewards.append(reward)
        name = "trigger, as the steps have run out" if ended and button.description != "trigger" else button.description
        self.lines.append(f"{len(self.rewards)}. {name}: τ = {info['tau']:.2f}, <b>reward {reward:+.3g}</b>")
        self.lines += [f"<b>The episode is over. You earned {sum(self.rewards):+.3g}.</b>"] * ended
        self._show(info, ended)

    def _frame(self, window: Sequence[float], colour: str) -> str:
        where = place(from_shares(window, self.size), self.size)
        return f'<div style="position:absolute;box-sizing:border-box;border:3px solid {colour};{where}"></div>'

    def _show(self, info: dict, ended: bool) -> None:
        window = self._frame(info["window"], word_colour(0))
        self.view.value = (
            '<div style="position:relative;width:min(100%,21rem);line-height:0">'
            f'<img alt="The photo to search" style="width:100%" src="{self.picture}">'
            f"{self.target}{window}</div>"
        )
        self.record.value = "<br>".join(reversed(self.lines))
        for button in self.buttons.values():
            button.disabled = ended
